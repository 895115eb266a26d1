// What is left of a cluster under some conditions, from the cabling alone: no simulation.
#pragma once
#include <cstdint>
#include <vector>

#include "model/fabric/capacity.h"

namespace railfab {

struct NetworkDamage {
  /// Hosts, dead ones included, with no way into the main part of the network.
  int servers_cut_off = 0;
  int nodes_cut_off = 0;
  /// Likewise NICs. One that keeps any port is not cut off.
  int nics_cut_off = 0;
  /// Whether some leaves with live hosts have lost every path to each other.
  bool is_split = false;
  /// Capacity bounds, as shares of the healthy network's.
  double injection = 1;
  double bisection = 1;
  /// The least share of its bandwidth to other switches, not counting those below it, that a
  /// working leaf or spine keeps.
  double uplinks = 1;
};

/// Why a running job stops; the first that applies.
enum class JobLoss { none, gpu, nic, path };

struct Damage {
  IdVector<NetworkId, NetworkDamage> networks;
  /// Dead, or with no way into the backend.
  int gpus_cut_off = 0;
  /// The servers that have such a GPU.
  std::vector<DeviceId> servers_hit;
  JobLoss job_loss = JobLoss::none;
  /// Those of the job's servers that a restart can use, in the job's order.
  std::vector<DeviceId> restart_servers;
};

/// Orders by what a restart loses, then by whether the job stops, then by who is cut off, and
/// last by capacity.
bool is_worse(const Damage& a, const Damage& b);

class DamageGauge {
 public:
  /// `job` lists its servers.
  DamageGauge(const Fabric& fabric, std::vector<DeviceId> job);

  /// Any thread may call it.
  Damage measure(const Conditions& conditions) const;

 private:
  struct Baseline {
    NetworkCapacity capacity;
    /// For each switch, one that stands for all that it is cabled to, however indirectly.
    IdVector<DeviceId, DeviceId> islands;
  };

  void judge_job(const Conditions& conditions, const IdVector<NicId, char>& is_reachable,
                 bool are_rails_apart, Damage& damage) const;

  const Fabric& fabric_;
  std::vector<DeviceId> job_;
  bool job_needs_network_ = false;
  IdVector<NetworkId, Baseline> healthy_;
};

}  // namespace railfab
