// The designs that `explore` tries. Each is spec text, and is measured by reading that text back,
// so what a user builds from it cannot differ.
#pragma once
#include <string>
#include <vector>

#include "model/spec/keys.h"

namespace railfab {

struct Candidate {
  /// For people: "rail-optimized, 3:1".
  std::string label;
  std::string switch_model;
  std::string spec;
};

struct SwitchChoice {
  std::string name;
  bool is_infiniband = false;
};

/// The catalogue's switches, with those that a spec's own `catalog` adds.
std::vector<SwitchChoice> known_switches(const YamlNode& base, const Loader& load);

/// `base` is a spec whose `backend`, if any, holds the keys that every design must have. Some of
/// the candidates may be infeasible.
std::vector<Candidate> list_candidates(const YamlNode& base, int nics,
                                       const std::vector<SwitchChoice>& switches);

}  // namespace railfab
