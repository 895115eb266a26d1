#include "analysis/study/pareto.h"

#include <algorithm>
#include <numeric>

namespace railfab {

// In sorted order only an earlier point can beat a later one, and then one on the front does too.
std::vector<std::size_t> pareto_front(const std::vector<Objectives>& points) {
  std::vector<std::size_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return points[index]; });
  std::vector<std::size_t> front;
  for (const std::size_t index : order) {
    if (std::ranges::none_of(front, [&](std::size_t kept) {
          return std::ranges::equal(points[kept], points[index], std::less_equal{});
        })) {
      front.push_back(index);
    }
  }
  return front;
}

}  // namespace railfab
