#pragma once
#include <algorithm>
#include <vector>

#include "core/ids.h"
#include "core/memory_budget.h"

namespace railfab {

/// A min-heap of ids whose keys can change. A small change moves an entry only a little.
template <class Id>
class IndexedHeap {
 public:
  explicit IndexedHeap(std::size_t ids) : place_(ids, kAbsent) {}

  static Bytes memory_for(std::int64_t ids) {
    return total_of({room_for<std::uint32_t>(ids), room_to_grow<Entry>(ids)});
  }

  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }
  Id top() const { return entries_.front().id; }
  double top_key() const { return entries_.front().key; }
  /// It looks at every entry.
  double largest_key() const { return std::ranges::max(entries_, {}, &Entry::key).key; }

  void set(Id id, double key) {
    if (place_[id] == kAbsent) {
      entries_.emplace_back();
      sift_up(entries_.size() - 1, {key, id});
    } else if (key < entries_[place_[id]].key) {
      sift_up(place_[id], {key, id});
    } else {
      sift_down(place_[id], {key, id});
    }
  }

  void pop() {
    place_[top()] = kAbsent;
    const Entry last = entries_.back();
    entries_.pop_back();
    if (!entries_.empty()) {
      sift_down(0, last);
    }
  }

 private:
  static constexpr std::uint32_t kAbsent = UINT32_MAX;
  static constexpr std::size_t kArity = 4;

  struct Entry {
    double key;
    Id id;
  };

  void put(std::size_t place, Entry entry) {
    entries_[place] = entry;
    place_[entry.id] = static_cast<std::uint32_t>(place);
  }

  void sift_up(std::size_t place, Entry entry) {
    for (; place > 0 && entry.key < entries_[(place - 1) / kArity].key;
         place = (place - 1) / kArity) {
      put(place, entries_[(place - 1) / kArity]);
    }
    put(place, entry);
  }

  void sift_down(std::size_t place, Entry entry) {
    for (std::size_t first = place * kArity + 1; first < entries_.size();
         first = place * kArity + 1) {
      std::size_t least = first;
      for (auto child = first + 1; child < std::min(first + kArity, entries_.size()); ++child) {
        least = entries_[child].key < entries_[least].key ? child : least;
      }
      if (entries_[least].key >= entry.key) {
        break;
      }
      put(place, entries_[least]);
      place = least;
    }
    put(place, entry);
  }

  std::vector<Entry> entries_;
  IdVector<Id, std::uint32_t> place_;
};

}  // namespace railfab
