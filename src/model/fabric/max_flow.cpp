#include "model/fabric/max_flow.h"

#include <algorithm>
#include <utility>

namespace railfab {

void MaxFlow::add_edge(std::uint32_t a, std::uint32_t b, std::int64_t capacity) {
  for (const auto& [tail, head] : {std::pair{a, b}, std::pair{b, a}}) {
    arcs_.push_back(
        {head, std::exchange(first_[tail], static_cast<std::uint32_t>(arcs_.size())), capacity});
  }
}

bool MaxFlow::find_levels(std::uint32_t source, std::uint32_t sink) {
  levels_.assign(first_.size(), -1);
  levels_[source] = 0;
  std::vector<std::uint32_t> queue{source};
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (auto arc = first_[queue[i]]; arc != kEnd; arc = arcs_[arc].next) {
      if (arcs_[arc].spare > 0 && levels_[arcs_[arc].head] < 0) {
        levels_[arcs_[arc].head] = levels_[queue[i]] + 1;
        queue.push_back(arcs_[arc].head);
      }
    }
  }
  return levels_[sink] >= 0;
}

// Without recursion, since a ring's paths are as long as the ring.
std::int64_t MaxFlow::saturate(std::uint32_t source, std::uint32_t sink) {
  std::int64_t total = 0;
  std::vector<std::uint32_t> untried = first_;
  std::vector<std::uint32_t> path;
  for (std::uint32_t at = source; untried[source] != kEnd;
       at = path.empty() ? source : arcs_[path.back()].head) {
    if (at == sink) {
      const auto spare = [&](std::uint32_t arc) { return arcs_[arc].spare; };
      const auto tightest = std::ranges::min_element(path, {}, spare);
      const std::int64_t more = spare(*tightest);
      for (const std::uint32_t arc : path) {
        arcs_[arc].spare -= more;
        arcs_[arc ^ 1].spare += more;
      }
      total += more;
      path.erase(tightest, path.end());
    } else if (const std::uint32_t arc = untried[at]; arc == kEnd) {
      levels_[at] = -1;
      path.pop_back();
    } else if (arcs_[arc].spare > 0 && levels_[arcs_[arc].head] == levels_[at] + 1) {
      path.push_back(arc);
    } else {
      untried[at] = arcs_[arc].next;
    }
  }
  return total;
}

std::int64_t MaxFlow::solve(std::uint32_t source, std::uint32_t sink) {
  std::int64_t total = 0;
  while (find_levels(source, sink)) {
    total += saturate(source, sink);
  }
  return total;
}

}  // namespace railfab
