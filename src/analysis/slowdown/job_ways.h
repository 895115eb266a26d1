// Where a job's traffic can go, and what the model says that a fault there costs it.
#pragma once
#include "analysis/diagnose/finding.h"
#include "analysis/evidence/sacct_reader.h"
#include "analysis/slowdown/changes.h"
#include "analysis/study/prediction.h"

namespace railfab {

using Neighbors = std::vector<const AccountedJob*>;

class JobWays {
 public:
  JobWays(const Cluster& cluster, const Collective& collective, Progress& progress);

  const Collective& collective() const { return collective_; }
  /// Its NICs' links, and those of every route between their leaves. Sorted.
  const std::vector<LinkId>& links(const AccountedJob& job);
  std::size_t shared_links(const AccountedJob& job, const AccountedJob& other);
  /// The leaves that it is under.
  std::vector<DeviceId> leaves(const AccountedJob& job) const;

  // Each of these is absent if the model cannot tell.
  std::optional<BandwidthCost> cost_of(const AccountedJob& job, const WatchedChange& change);
  std::optional<BandwidthCost> cost_of_move(const AccountedJob& earlier,
                                            const Neighbors& earlier_neighbors,
                                            const AccountedJob& job, const Neighbors& neighbors);
  std::optional<BandwidthCost> cost_of_neighbor(const AccountedJob& job, const AccountedJob& other);

 private:
  std::vector<DeviceId> servers(const AccountedJob& job) const;
  /// What a change leaves of its link's speed.
  std::optional<double> share_left(const WatchedChange& change) const;
  std::optional<double> busbw(const AccountedJob& job, const Conditions& conditions);
  std::optional<double> healthy_busbw(const AccountedJob& job);
  std::optional<double> busbw_beside(const AccountedJob& job, const Neighbors& neighbors);

  const Cluster& cluster_;
  const Fabric& fabric_;
  const Collective& collective_;
  CancelOnly progress_;
  const Forwarding forwarding_;
  const DeviceNames names_;
  std::map<std::vector<std::string>, std::vector<LinkId>> links_;
  std::map<std::vector<std::string>, std::optional<double>> healthy_;
};

}  // namespace railfab
