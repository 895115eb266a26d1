#pragma once
#include <cstdint>
#include <vector>

namespace railfab {

/// Dinic's algorithm on an undirected graph.
class MaxFlow {
 public:
  explicit MaxFlow(std::size_t vertices) : first_(vertices, kEnd) {}

  void add_edge(std::uint32_t a, std::uint32_t b, std::int64_t capacity);
  std::int64_t solve(std::uint32_t source, std::uint32_t sink);

 private:
  static constexpr std::uint32_t kEnd = UINT32_MAX;

  /// Arcs 2i and 2i + 1 are the two directions of one edge.
  struct Arc {
    std::uint32_t head;
    std::uint32_t next;
    std::int64_t spare;
  };

  bool find_levels(std::uint32_t source, std::uint32_t sink);
  std::int64_t saturate(std::uint32_t source, std::uint32_t sink);

  std::vector<std::uint32_t> first_;
  std::vector<Arc> arcs_;
  std::vector<int> levels_;
};

}  // namespace railfab
