#pragma once
#include <string>
#include <vector>

#include "model/fabric/fabric.h"

namespace railfab {

/// The backend, with devices merged until each tier is few enough to draw.
struct Drawing {
  struct Node {
    std::string label;
    int tier = 0;
    std::string role;
    int count = 0;
    int rail = kNoLabel;
  };
  struct Edge {
    int a = 0;
    int b = 0;
    int links = 0;
    int rail = kNoLabel;
  };

  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

Drawing draw_backend(const Fabric& fabric);

}  // namespace railfab
