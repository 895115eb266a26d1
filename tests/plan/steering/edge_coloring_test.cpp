#include "plan/steering/edge_coloring.h"

#include <gtest/gtest.h>

#include <map>

#include "core/units.h"
#include "support/dice.h"

namespace railfab {
namespace {

TEST(EdgeColoring, NoVertexHasMoreOfAColourThanItMust) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const int colors = dice.between(1, 24);
    const int side = dice.between(1, 12);
    // Unions of permutations leave no slack, and defeat greedy colouring.
    std::vector<BipartiteEdge> edges;
    for (int round = dice.pick({colors, 2 * colors, dice.between(0, 40)}); round > 0; --round) {
      std::vector<std::uint32_t> right;
      for (int i = 0; i < side; ++i) {
        right.insert(right.begin() + dice.between(0, i), i);
      }
      for (int i = 0; i < side; ++i) {
        const BipartiteEdge edge{
            static_cast<std::uint32_t>(seed % 3 == 0 ? dice.between(0, side) : i), right[i]};
        edges.insert(edges.begin() + dice.between(0, static_cast<int>(edges.size())), edge);
      }
    }
    const auto color_of = color_edges(edges, colors);
    std::map<std::uint32_t, int> degree;
    std::map<std::pair<std::uint32_t, int>, int> of_one_color;
    for (std::size_t i = 0; i < edges.size(); ++i) {
      ASSERT_TRUE(color_of[i] >= 0 && color_of[i] < colors);
      for (const std::uint32_t vertex : {edges[i].left, 1000 + edges[i].right}) {
        ++degree[vertex];
        ++of_one_color[{vertex, color_of[i]}];
      }
    }
    for (const auto& [key, count] : of_one_color) {
      ASSERT_LE(count, divide_up(degree[key.first], colors));
    }
  }
}

}  // namespace
}  // namespace railfab
