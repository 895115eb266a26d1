// What the processes of one comparison hand each other, as raw arrays in the scratch folder.
#pragma once
#include <array>
#include <filesystem>
#include <fstream>
#include <type_traits>
#include <vector>

#include "model/fabric/fabric.h"

namespace railfab::bench {

template <class Item>
  requires std::is_trivially_copyable_v<Item>
struct ArrayFile {
  const char* path;

  void write(const std::vector<Item>& items) const {
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open(path, std::ios::binary);
    file.write(reinterpret_cast<const char*>(items.data()), size_of(items));
    file.close();
  }

  std::vector<Item> read() const {
    std::vector<Item> items(std::filesystem::file_size(path) / sizeof(Item));
    std::ifstream file(path, std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.read(reinterpret_cast<char*>(items.data()), size_of(items));
    return items;
  }

 private:
  static std::streamsize size_of(const std::vector<Item>& items) {
    return static_cast<std::streamsize>(items.size() * sizeof(Item));
  }
};

struct RoutedFlow {
  Seconds start{};
  Bytes on_wire;
  /// From host to host, over up to three tiers.
  std::array<ArcId, 6> arcs{};
  std::size_t hops = 0;

  void append(ArcId arc) { arcs.at(hops++) = arc; }
};

struct Phases {
  Seconds set_up{};
  Seconds run{};
};

/// SimGrid's input: each arc's speed, and the flows in order of start.
constexpr ArrayFile<BitRate> kArcSpeedsFile{"arc-speeds"};
constexpr ArrayFile<RoutedFlow> kRoutedFlowsFile{"routed-flows"};
/// Either side's output: one entry, and one for each flow.
constexpr ArrayFile<Phases> kPhasesFile{"phases"};
constexpr ArrayFile<Seconds> kFinishesFile{"finishes"};

}  // namespace railfab::bench
