#pragma once
#include <atomic>
#include <mutex>

#include "plan/routing/next_hop_rule.h"

namespace railfab {

/// Every class's next hops towards one set of destinations.
class NextHopTable {
 public:
  /// `keep(bundle)` says whether the bundle is a next hop of the class that it leaves.
  template <class Keep>
  static NextHopTable where(const BundleGraph& graph, Keep keep) {
    NextHopTable table;
    for (const SwitchClass& at : graph.classes) {
      for (const BundleId id : at.bundles) {
        if (keep(graph.bundles[id])) {
          table.bundles_.push_back(id);
        }
      }
      table.ends_.push_back(static_cast<std::uint32_t>(table.bundles_.size()));
    }
    return table;
  }

  std::span<const BundleId> operator[](ClassId at) const {
    return {bundles_.data() + ends_[index_of(at)], bundles_.data() + ends_[index_of(at) + 1]};
  }

 private:
  std::vector<std::uint32_t> ends_{0};
  std::vector<BundleId> bundles_;
};

/// Tables that are each computed on first use.
class LazyTables {
 public:
  explicit LazyTables(std::size_t count = 0) : entries_(count) {}

  template <class Compute>
  const NextHopTable& get(std::size_t index, Compute compute) const {
    Entry& entry = entries_[index];
    if (!entry.ready.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(entry.mutex);
      if (!entry.ready) {
        entry.table = compute();
        entry.ready = true;
      }
    }
    return entry.table;
  }

 private:
  struct Entry {
    std::atomic<bool> ready = false;
    std::mutex mutex;
    NextHopTable table;
  };
  mutable std::vector<Entry> entries_;
};

}  // namespace railfab
