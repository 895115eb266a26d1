// A healthy network is one or more islands of switches: its planes, or the rails of a rail-only
// fabric. Failures break an island into fragments. The fragment with most hosts is its main part,
// as is any other with the very same hosts, and whoever is in none of those is cut off.
#include "analysis/study/failure_damage.h"

#include <map>
#include <tuple>

#include "core/random.h"

namespace railfab {
namespace {

IdVector<DeviceId, DeviceId> switch_islands(const Fabric& fabric, const Network& network,
                                            const Conditions& conditions) {
  IdVector<DeviceId, DeviceId> island(fabric.devices.size(), kNoId<DeviceId>);
  std::vector<DeviceId> pending;
  for (const DeviceId seed : network.switches) {
    if (island[seed] == kNoId<DeviceId>) {
      island[seed] = seed;
      pending.push_back(seed);
    }
    while (!pending.empty()) {
      const DeviceId at = pending.back();
      pending.pop_back();
      for (const ArcId arc : fabric.arcs_from(at)) {
        const DeviceId peer = fabric.head(arc).device;
        if (island[peer] == kNoId<DeviceId> && !fabric.is_host(peer) &&
            conditions.is_up(link_of(arc))) {
          island[peer] = seed;
          pending.push_back(peer);
        }
      }
    }
  }
  return island;
}

/// Distinct ids that arrive in order, kept as a count and a digest.
struct MemberDigest {
  int count = 0;
  std::uint64_t digest = 0;
  std::uint32_t last = UINT32_MAX;

  void add(std::uint32_t id) {
    if (std::exchange(last, id) != id) {
      ++count;
      digest += draw(id);
    }
  }
};

struct Fragment {
  MemberDigest hosts;
  MemberDigest nics;
  bool is_main = false;
};

class Fragments {
 public:
  Fragments(const Fabric& fabric, const Network& network, const Conditions& conditions,
            const IdVector<DeviceId, DeviceId>& healthy_islands)
      : fabric_(fabric),
        conditions_(conditions),
        fragment_of_(switch_islands(fabric, network, conditions)),
        fragments_(fabric.devices.size()) {
    for (const NicId nic : network.nics) {
      for (const LinkId link : fabric.nics[nic].links) {
        if (conditions.is_up(link)) {
          Fragment& fragment = fragments_[fragment_of_[fabric.links[link].b.device]];
          fragment.hosts.add(index_of(fabric.nics[nic].host));
          fragment.nics.add(index_of(nic));
        }
      }
    }
    std::map<DeviceId, std::vector<DeviceId>> by_island;
    for (const DeviceId id : network.switches) {
      if (fragments_[id].hosts.count > 0) {
        by_island[healthy_islands[id]].push_back(id);
      }
    }
    are_rails_apart = !by_island.empty();
    for (const auto& [island, parts] : by_island) {
      is_split = is_split || parts.size() > 1;
      are_rails_apart = mark_main_parts(parts) && are_rails_apart;
    }
  }

  /// Of the NIC's links that lead into a main part.
  BitRate live_rate(NicId nic) const {
    BitRate rate;
    for (const LinkId link : fabric_.nics[nic].links) {
      if (fragments_[fragment_of_[fabric_.links[link].b.device]].is_main) {
        rate += conditions_.rate(fabric_, link);
      }
    }
    return rate;
  }

  bool is_split = false;
  /// Whether hosts still reach each other, but no longer from every NIC to every NIC.
  bool are_rails_apart = false;

 private:
  // Returns whether they differ in their NICs.
  bool mark_main_parts(const std::vector<DeviceId>& parts) {
    const Fragment largest = fragments_[*std::ranges::max_element(
        parts, {}, [&](DeviceId id) { return fragments_[id].hosts.count; })];
    bool differ = false;
    for (const DeviceId id : parts) {
      Fragment& part = fragments_[id];
      // A host that only reaches itself is in no main part.
      part.is_main = part.hosts.digest == largest.hosts.digest &&
                     (largest.hosts.count > 1 || parts.size() == 1);
      differ = differ || (part.is_main && part.nics.digest != largest.nics.digest);
    }
    return differ;
  }

  const Fabric& fabric_;
  const Conditions& conditions_;
  IdVector<DeviceId, DeviceId> fragment_of_;
  IdVector<DeviceId, Fragment> fragments_;
};

bool any_reachable(IdRange<NicId> nics, const IdVector<NicId, char>& is_reachable) {
  for (const NicId nic : nics) {
    if (is_reachable[nic] != 0) {
      return true;
    }
  }
  return false;
}

void count_cut_off(const Fabric& fabric, const Network& network,
                   const IdVector<NicId, char>& is_reachable, NetworkDamage& damage) {
  for (NicId first = network.nics.first; first != network.nics.last;) {
    const DeviceId host = fabric.nics[first].host;
    IdRange<NicId> own{first, first};
    for (; own.last != network.nics.last && fabric.nics[own.last].host == host;
         own.last = own[own.size() + 1]) {
      damage.nics_cut_off += is_reachable[own.last] == 0 ? 1 : 0;
    }
    if (!any_reachable(own, is_reachable)) {
      ++(fabric.server_ids().contains(host) ? damage.servers_cut_off : damage.nodes_cut_off);
    }
    first = own.last;
  }
}

double least_uplink_share(const Fabric& fabric, const Network& network,
                          const Conditions& conditions) {
  double least = 1;
  for (const DeviceId id : network.switches) {
    BitRate cabled;
    BitRate left;
    bool serves_anyone = false;
    for (const ArcId arc : fabric.arcs_from(id)) {
      if (fabric.rises(reversed(arc))) {
        serves_anyone = serves_anyone || conditions.is_up(link_of(arc));
      } else {
        cabled += fabric.speed(arc);
        left += conditions.rate(fabric, link_of(arc));
      }
    }
    if (serves_anyone && cabled != BitRate{}) {
      least = std::min(least, left / cabled);
    }
  }
  return least;
}

bool is_untouched(const Fabric& fabric, const Network& network, const Conditions& conditions) {
  for (const LinkId link : network.links) {
    if (conditions.rate(fabric, link) != fabric.links[link].speed) {
      return false;
    }
  }
  return true;
}

double share_left(BitRate left, BitRate healthy) {
  return healthy == BitRate{} ? 1 : left / healthy;
}

// A GPU gets out by any NIC of its server that the scale-up link takes it to.
bool has_way_out(const Fabric& fabric, GpuId gpu, const IdVector<NicId, char>& is_reachable) {
  for (const GpuId neighbor : fabric.gpus_of(fabric.server_of(gpu))) {
    if (fabric.scale_up_domain(neighbor) == fabric.scale_up_domain(gpu) &&
        any_reachable(fabric.nics_of(neighbor), is_reachable)) {
      return true;
    }
  }
  return false;
}

auto severity_of(const Damage& damage) {
  int hosts = 0;
  int nics = 0;
  double side_capacity = 0;
  for (const NetworkDamage& network : damage.networks) {
    hosts += network.servers_cut_off + network.nodes_cut_off;
    nics += network.nics_cut_off;
    side_capacity += network.injection + network.bisection + network.uplinks;
  }
  const NetworkDamage& backend = damage.networks[kBackend];
  return std::tuple{-std::ssize(damage.restart_servers),
                    damage.job_loss != JobLoss::none,
                    damage.gpus_cut_off,
                    hosts,
                    backend.nics_cut_off,
                    -std::min(backend.injection, backend.bisection),
                    -backend.uplinks,
                    nics,
                    -side_capacity};
}

}  // namespace

bool is_worse(const Damage& a, const Damage& b) { return severity_of(a) > severity_of(b); }

DamageGauge::DamageGauge(const Fabric& fabric, std::vector<DeviceId> job)
    : fabric_(fabric), job_(std::move(job)) {
  for (const DeviceId server : job_) {
    for (const GpuId gpu : fabric.gpus_of(server)) {
      job_needs_network_ =
          job_needs_network_ ||
          fabric.scale_up_domain(gpu) != fabric.scale_up_domain(fabric.gpus_of(job_[0])[0]);
    }
  }
  for (const NetworkId id : fabric.networks.ids()) {
    healthy_.add({network_capacity(fabric, id), switch_islands(fabric, fabric.networks[id], {})});
  }
}

Damage DamageGauge::measure(const Conditions& conditions) const {
  Damage damage;
  IdVector<NicId, char> is_reachable(fabric_.nics.size());
  bool are_rails_apart = false;
  for (const NetworkId id : fabric_.networks.ids()) {
    const Network& network = fabric_.networks[id];
    const Fragments fragments(fabric_, network, conditions, healthy_[id].islands);
    BitRate injection;
    for (const NicId nic : network.nics) {
      const BitRate rate = fragments.live_rate(nic);
      is_reachable[nic] = rate > BitRate{} ? 1 : 0;
      injection += fabric_.server_ids().contains(fabric_.nics[nic].host) ? rate : BitRate{};
    }
    const auto capacity = is_untouched(fabric_, network, conditions)
                              ? healthy_[id].capacity
                              : network_capacity(fabric_, id, conditions);
    NetworkDamage own{.is_split = fragments.is_split,
                      .injection = share_left(injection, healthy_[id].capacity.injection),
                      .bisection = share_left(capacity.bisection, healthy_[id].capacity.bisection),
                      .uplinks = least_uplink_share(fabric_, network, conditions)};
    count_cut_off(fabric_, network, is_reachable, own);
    damage.networks.add(own);
    are_rails_apart = id == kBackend ? fragments.are_rails_apart : are_rails_apart;
  }
  for (const DeviceId server : fabric_.server_ids()) {
    const int before = damage.gpus_cut_off;
    for (const GpuId gpu : fabric_.gpus_of(server)) {
      damage.gpus_cut_off +=
          conditions.is_up(gpu) && has_way_out(fabric_, gpu, is_reachable) ? 0 : 1;
    }
    if (damage.gpus_cut_off > before) {
      damage.servers_hit.push_back(server);
    }
  }
  judge_job(conditions, is_reachable, are_rails_apart, damage);
  return damage;
}

void DamageGauge::judge_job(const Conditions& conditions, const IdVector<NicId, char>& is_reachable,
                            bool are_rails_apart, Damage& damage) const {
  const CrossRail cross_rail = fabric_.networks[kBackend].cross_rail;
  bool job_lost_gpu = false;
  bool job_lost_nic = false;
  for (const DeviceId server : job_) {
    bool lost_gpu = false;
    bool lost_nic = false;
    for (const GpuId gpu : fabric_.gpus_of(server)) {
      lost_gpu = lost_gpu || !conditions.is_up(gpu);
    }
    for (const NicId nic : fabric_.nics_of(server, kBackend)) {
      lost_nic = lost_nic || (job_needs_network_ && is_reachable[nic] == 0);
    }
    // Without a way between rails, no other NIC can stand in for a lost one.
    const bool is_stranded = lost_nic && (cross_rail == CrossRail::impossible ||
                                          std::ranges::binary_search(damage.servers_hit, server));
    if (!lost_gpu && !is_stranded) {
      damage.restart_servers.push_back(server);
    }
    job_lost_gpu = job_lost_gpu || lost_gpu;
    job_lost_nic = job_lost_nic || lost_nic;
  }
  if (job_lost_gpu) {
    damage.job_loss = JobLoss::gpu;
  } else if (job_lost_nic) {
    damage.job_loss = JobLoss::nic;
  } else if (job_needs_network_ && are_rails_apart && cross_rail == CrossRail::allowed) {
    damage.job_loss = JobLoss::path;
  }
}

}  // namespace railfab
