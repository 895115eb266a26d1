#pragma once
#include <array>
#include <cstddef>
#include <vector>

namespace railfab {

/// Less is better in each.
using Objectives = std::array<double, 4>;

/// The indices of the points that no other beats, in rising order of their objectives. Of equal
/// points, the first.
std::vector<std::size_t> pareto_front(const std::vector<Objectives>& points);

}  // namespace railfab
