#pragma once
#include <numeric>
#include <span>
#include <vector>

#include "core/ids.h"

namespace railfab {

/// Lists of `Item`, one for each `Id`, in two flat arrays.
template <class Id, class Item>
struct Groups {
  std::vector<std::uint32_t> starts{0};
  std::vector<Item> items;

  std::span<const Item> operator[](Id id) const {
    return {items.data() + starts[index_of(id)], items.data() + starts[index_of(id) + 1]};
  }
  /// Ends the list that `items` has been growing by.
  void close() { starts.push_back(static_cast<std::uint32_t>(items.size())); }
};

/// Sorts the ids of `group_of` into `count` groups, keeping their order and leaving out kNoId.
template <class Id, class Item>
Groups<Id, Item> invert(const IdVector<Item, Id>& group_of, std::size_t count) {
  Groups<Id, Item> groups;
  groups.starts.assign(count + 1, 0);
  for (const Id group : group_of) {
    if (group != kNoId<Id>) {
      ++groups.starts[index_of(group) + 1];
    }
  }
  std::partial_sum(groups.starts.begin(), groups.starts.end(), groups.starts.begin());
  groups.items.resize(groups.starts.back());
  std::vector<std::uint32_t> next = groups.starts;
  for (const Item item : group_of.ids()) {
    if (group_of[item] != kNoId<Id>) {
      groups.items[next[index_of(group_of[item])]++] = item;
    }
  }
  return groups;
}

}  // namespace railfab
