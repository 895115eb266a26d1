#include "analysis/study/fault_symmetry.h"

#include <map>
#include <unordered_map>

#include "core/random.h"

namespace railfab {

// Colour refinement: each round, a device takes in its neighbours' colours. It starts from what the
// figures depend on besides the cabling: who is in the job, and on which side of the bisection.
FaultSymmetry::FaultSymmetry(const Fabric& fabric, const std::vector<DeviceId>& job)
    : fabric_(fabric), colours_(fabric.devices.size()) {
  for (const DeviceId id : fabric.devices.ids()) {
    const Device& device = fabric.devices[id];
    colours_[id] = draw(hash_name(device.role), device.network,
                        static_cast<int>(index_of(id)) < fabric.servers.count / 2);
  }
  for (const DeviceId server : job) {
    colours_[server] = mix(colours_[server]);
  }
  // Enough to cross any Clos. A long ring would go on splitting for as many rounds as it has hops.
  constexpr int kRounds = 2 * kMostTiers;
  for (int round = 0; round < kRounds; ++round) {
    IdVector<DeviceId, std::uint64_t> next(colours_.size());
    for (const DeviceId id : fabric.devices.ids()) {
      next[id] = mix(colours_[id]);
      for (const ArcId arc : fabric.arcs_from(id)) {
        next[id] += colour_of(arc);
      }
    }
    colours_ = std::move(next);
  }
}

std::uint64_t FaultSymmetry::colour_of(ArcId arc) const {
  return draw(colours_[fabric_.head(arc).device], fabric_.speed(arc).bits_per_second);
}

// Goes by what each device loses, since two links of one server are worse than one each of two.
std::uint64_t FaultSymmetry::signature(const Fault& fault) const {
  std::vector<std::pair<DeviceId, std::uint64_t>> losses;
  for (const LinkId link : fault.all_links(fabric_)) {
    for (const ArcId arc : {upward(link), downward(link)}) {
      losses.emplace_back(fabric_.tail(arc).device, colour_of(arc));
    }
  }
  for (const GpuId gpu : fault.gpus) {
    losses.emplace_back(fabric_.server_of(gpu), 1);
  }
  std::ranges::sort(losses);
  std::uint64_t total = 0;
  for (auto loss = losses.begin(); loss != losses.end();) {
    const DeviceId device = loss->first;
    std::uint64_t lost = 0;
    for (; loss != losses.end() && loss->first == device; ++loss) {
      lost += loss->second;
    }
    total += draw(colours_[device], lost);
  }
  return total;
}

double FaultSymmetry::suspicion(const Fault& fault) const {
  std::map<std::pair<DeviceId, int>, BitRate> lost_towards_tier;
  const auto tier_ahead = [&](ArcId arc) { return fabric_.devices[fabric_.head(arc).device].tier; };
  for (const LinkId link : fault.all_links(fabric_)) {
    lost_towards_tier[{fabric_.links[link].a.device, tier_ahead(upward(link))}] +=
        fabric_.links[link].speed;
  }
  auto total = static_cast<double>(fault.gpus.size());
  for (const auto& [where, lost] : lost_towards_tier) {
    BitRate all;
    for (const ArcId arc : fabric_.arcs_from(where.first)) {
      all += tier_ahead(arc) == where.second ? fabric_.speed(arc) : BitRate{};
    }
    total += lost / all;
  }
  return total;
}

std::vector<FaultClass> FaultSymmetry::classes(const FaultKind& kind, Progress& progress) const {
  std::vector<FaultClass> found;
  std::unordered_map<std::uint64_t, std::size_t> known;
  for (std::size_t index = 0; index < kind.count; ++index) {
    progress.check();
    const Fault fault = kind.fault_of(index);
    const auto [entry, fresh] = known.try_emplace(signature(fault), found.size());
    if (fresh) {
      found.push_back({index, 0, suspicion(fault)});
    }
    ++found[entry->second].count;
  }
  return found;
}

}  // namespace railfab
