#include "plan/steering/edge_coloring.h"

#include <algorithm>
#include <array>
#include <utility>

namespace railfab {
namespace {

constexpr std::uint32_t kNone = UINT32_MAX;

/// Renumbers one side's vertices from 0, starting a new copy of a vertex after `most` edges.
std::vector<std::uint32_t> split_vertices(std::span<const BipartiteEdge> edges,
                                          std::uint32_t BipartiteEdge::* side, int most,
                                          std::uint32_t& next_copy) {
  struct Open {
    std::uint32_t copy = 0;
    int room = 0;
  };
  std::vector<Open> open(std::ranges::max(edges, {}, side).*side + 1);
  std::vector<std::uint32_t> copies;
  copies.reserve(edges.size());
  for (const BipartiteEdge& edge : edges) {
    Open& vertex = open[edge.*side];
    if (vertex.room-- == 0) {
      vertex = {next_copy++, most - 1};
    }
    copies.push_back(vertex.copy);
  }
  return copies;
}

/// König's method, on copies of the vertices that have at most `colors` edges each.
class ProperColoring {
 public:
  ProperColoring(std::span<const BipartiteEdge> edges, int colors)
      : colors_(colors), color_of_(edges.size()) {
    std::uint32_t vertices = 0;
    ends_ = {split_vertices(edges, &BipartiteEdge::left, colors, vertices),
             split_vertices(edges, &BipartiteEdge::right, colors, vertices)};
    edge_at_.assign(std::size_t{vertices} * colors, kNone);
    for (std::uint32_t edge = 0; edge < edges.size(); ++edge) {
      add(edge);
    }
  }

  std::vector<int> take() { return std::move(color_of_); }

 private:
  std::uint32_t& slot(std::uint32_t vertex, int color) {
    return edge_at_[std::size_t{vertex} * colors_ + color];
  }

  // Starting from a different colour each time spreads sparse graphs over all of them.
  int free_color(std::uint32_t vertex, std::uint32_t edge) {
    auto color = static_cast<int>(edge % colors_);
    while (slot(vertex, color) != kNone) {
      color = (color + 1) % colors_;
    }
    return color;
  }

  void add(std::uint32_t edge) {
    const int color = free_color(ends_[0][edge], edge);
    if (slot(ends_[1][edge], color) != kNone) {
      swap_along_path(ends_[1][edge], color, free_color(ends_[1][edge], edge));
    }
    slot(ends_[0][edge], color) = slot(ends_[1][edge], color) = edge;
    color_of_[edge] = color;
  }

  // The path of alternating colours from a right vertex cannot reach the new edge's left one.
  void swap_along_path(std::uint32_t vertex, int taken, int free) {
    for (std::size_t side = 0;; side ^= 1) {
      const std::uint32_t edge = slot(vertex, taken);
      std::swap(slot(vertex, taken), slot(vertex, free));
      if (edge == kNone) {
        return;
      }
      color_of_[edge] = free;
      vertex = ends_[side][edge];
      std::swap(taken, free);
    }
  }

  int colors_;
  std::vector<int> color_of_;
  std::array<std::vector<std::uint32_t>, 2> ends_;
  std::vector<std::uint32_t> edge_at_;
};

/// Euler's split, in linear time: pairs the edges at each vertex, and alternates along the paths
/// and even cycles that the pairs form. Gives each edge 0 or 1.
std::vector<int> halve(std::span<const BipartiteEdge> edges) {
  std::array<std::vector<std::uint32_t>, 2> partner;
  for (std::size_t side = 0; side < 2; ++side) {
    const auto end = side == 0 ? &BipartiteEdge::left : &BipartiteEdge::right;
    partner[side].assign(edges.size(), kNone);
    std::vector<std::uint32_t> waiting(std::ranges::max(edges, {}, end).*end + 1, kNone);
    for (std::uint32_t edge = 0; edge < edges.size(); ++edge) {
      if (const auto other = std::exchange(waiting[edges[edge].*end], edge); other != kNone) {
        partner[side][edge] = other;
        partner[side][other] = edge;
        waiting[edges[edge].*end] = kNone;
      }
    }
  }
  std::vector<int> half(edges.size(), -1);
  std::array<std::size_t, 2> sizes{};
  for (std::uint32_t start = 0; start < edges.size(); ++start) {
    if (half[start] >= 0) {
      continue;
    }
    ++sizes[half[start] = sizes[1] < sizes[0] ? 1 : 0];
    for (const std::size_t first_side : {0, 1}) {
      std::uint32_t edge = start;
      for (auto side = first_side; partner[side][edge] != kNone && half[partner[side][edge]] < 0;
           side ^= 1) {
        ++sizes[half[partner[side][edge]] = 1 - half[edge]];
        edge = partner[side][edge];
      }
    }
  }
  return half;
}

}  // namespace

std::vector<int> color_edges(std::span<const BipartiteEdge> edges, int colors) {
  if (edges.empty() || colors == 1) {
    std::vector<int> all_zero(edges.size());
    return all_zero;
  }
  if (colors % 2 != 0) {
    return ProperColoring(edges, colors).take();
  }
  std::vector<int> result = halve(edges);
  std::array<std::vector<int>, 2> colors_within;
  for (const int half : {0, 1}) {
    std::vector<BipartiteEdge> part;
    for (std::size_t edge = 0; edge < edges.size(); ++edge) {
      if (result[edge] == half) {
        part.push_back(edges[edge]);
      }
    }
    colors_within[half] = color_edges(part, colors / 2);
  }
  std::array<std::size_t, 2> next{};
  for (int& color : result) {
    color = color * (colors / 2) + colors_within[color][next[color]++];
  }
  return result;
}

}  // namespace railfab
