#include "series/story.h"

#include <fmt/format.h>

#include <map>

#include "model/spec/spec_reader.h"

namespace railfab::series {
namespace {

using Servers = std::vector<DeviceId>;

std::string drawn_spec(const CaseOptions& options, Dice dice) {
  const int gpus = options.gpus.value_or(dice.pick({2, 2, 2, 4}));
  const int gbps = dice.pick({200, 400});
  const bool is_fat_tree = dice.one_in(2);
  const int under_leaf = is_fat_tree ? 4 : std::min(32, options.servers / 2);
  const int downlinks = is_fat_tree ? under_leaf * gpus : under_leaf;
  const int uplinks = std::max(2, downlinks / dice.pick({1, 2, 2, 4}) / 2 * 2);
  std::string text = fmt::format(
      "version: 1\nname: c{0}\nservers: {{count: {1}, gpus: {2}, nics: {2}, nic_speed: {3}G}}\n"
      "backend:\n  topology: {4}\n  switch: {{ports: 64, speed: {3}G}}\n  tiers: 2\n"
      "  servers_per_leaf: {5}\n  uplinks: {6}\n",
      options.seed, options.servers, gpus, gbps, is_fat_tree ? "fat-tree" : "rail-optimized",
      under_leaf, uplinks);
  if (dice.one_in(3)) {
    text += "  technology: infiniband\n";
  } else {
    text += fmt::format("  os: {}\n", dice.pick({"sonic", "sonic", "sonic", "linux"}));
    text += fmt::format("  load_balancing: {}\n", dice.pick({"ecmp", "ecmp", "adaptive", "spray"}));
  }
  if (dice.one_in(2)) {
    text += fmt::format(
        "hosts:\n  rdma_devices: \"mlx5_[2-{0}]\"\n  interfaces: \"ens[2-{0}]np0\"\n", gpus + 1);
  }
  return text + fmt::format("monitoring:\n  match: {{cluster: c{}}}\n", options.seed);
}

template <class T>
T one_of(Dice& dice, const std::vector<T>& choices) {
  return choices[dice.between(0, static_cast<int>(choices.size()) - 1)];
}

// Moves that many out of `free`: neighbours in rank, or any.
Servers take_servers(Servers& free, int count, bool is_packed, Dice& dice) {
  Servers taken;
  int place = dice.between(0, static_cast<int>(free.size()) - count);
  for (int left = count; left > 0; --left) {
    place = is_packed ? place : dice.between(0, static_cast<int>(free.size()) - 1);
    taken.push_back(free[place]);
    free.erase(free.begin() + place);
  }
  std::ranges::sort(taken);
  return taken;
}

Time time_within(const CaseOptions& options, Dice& dice, double least, double most) {
  return options.start +
         static_cast<Time>(dice.real(least, most) * static_cast<double>(options.span));
}

// Slurm starts it again within a minute or so.
void restart_on(Story& story, const Servers& servers, Time time, Dice& dice) {
  Run& last = story.runs.back();
  last.end = time - dice.between(5, 60);
  last.state = dice.pick<std::string_view>({"TIMEOUT", "COMPLETED", "CANCELLED by 1000"});
  story.runs.push_back({std::string(kWatchedJob), servers, time});
}

void add_watched_runs(Story& story, Servers& free) {
  Dice dice = story.dice("watched");
  const FaultKind kind = story.fault.kind;
  const int count = dice.between(story.options.servers * 3 / 8, story.options.servers / 2);
  const Time start = story.options.start - dice.between(600, 86'400);
  const bool is_packed = kind == FaultKind::scattered_placement || dice.one_in(2);
  const Servers servers = take_servers(free, count, is_packed, dice);
  story.runs.push_back({std::string(kWatchedJob), servers, start});
  if (kind == FaultKind::scattered_placement) {
    Servers all(free);
    all.insert(all.end(), servers.begin(), servers.end());
    const Servers moved = take_servers(all, count, false, dice);
    std::erase_if(free, [&](DeviceId id) { return std::ranges::binary_search(moved, id); });
    restart_on(story, moved, story.fault.onset, dice);
  } else if (dice.one_in(4)) {
    restart_on(story, servers, time_within(story.options, dice, 0.28, 0.34), dice);
  }
  if (kind == FaultKind::new_neighbor) {
    story.runs.push_back({std::string(kNeighborJob),
                          take_servers(free, dice.between(2, count), false, dice),
                          story.fault.onset});
  }
}

// One after another, with idle times between. Some models run more than once.
void add_passing_runs(Story& story, const Servers& servers) {
  Dice dice = story.dice("passing", index_of(servers[0]));
  const CaseOptions& options = story.options;
  const auto some_time = [&](double least, double most) {
    return time_within(options, dice, least, most) - options.start;
  };
  for (Time time = options.start - some_time(0, 0.2); time < options.start + options.span;) {
    const Time end = time + some_time(0.15, 0.6);
    story.runs.push_back({fmt::format("sweep-{}-{}", index_of(servers[0]), dice.between(1, 3)),
                          servers, time, end,
                          dice.pick<std::string_view>({"COMPLETED", "COMPLETED", "FAILED"})});
    time = end + some_time(0.01, 0.25);
  }
}

// Jobs that come and go stay under their own leaves, since on the uplinks each would be a new
// neighbour. One that runs throughout may go anywhere.
void add_other_runs(Story& story, Servers& free) {
  Dice dice = story.dice("others");
  if (free.size() >= 2 && dice.one_in(3)) {
    const int count = dice.between(2, std::max(2, static_cast<int>(free.size()) / 2));
    story.runs.push_back({"steady", take_servers(free, count, false, dice),
                          story.options.start - dice.between(600, 86'400)});
  }
  std::map<DeviceId, Servers> by_leaf;
  for (const DeviceId server : free) {
    by_leaf[story.fabric.head(story.fabric.arcs_from(server)[0]).device].push_back(server);
  }
  for (auto& [leaf, servers] : by_leaf) {
    while (!servers.empty()) {
      const int most = std::min(8, static_cast<int>(servers.size()));
      add_passing_runs(story,
                       take_servers(servers, dice.between(std::min(2, most), most), true, dice));
    }
  }
}

std::vector<ArcId> uplinks_of(const Fabric& fabric, DeviceId device) {
  std::vector<ArcId> uplinks;
  std::ranges::copy_if(fabric.arcs_from(device), std::back_inserter(uplinks),
                       [&](ArcId arc) { return fabric.rises(arc); });
  return uplinks;
}

// At one of the server's NICs or GPUs, or if `may_be_above` at an uplink of that NIC's leaf.
void place_fault(Fault& fault, const Fabric& fabric, DeviceId server, bool may_be_above,
                 Dice& dice) {
  const ArcId nic = one_of(dice, uplinks_of(fabric, server));
  std::vector<ArcId> uplinks = uplinks_of(fabric, fabric.head(nic).device);
  const ArcId link = may_be_above && dice.one_in(2) ? one_of(dice, uplinks) : nic;
  fault.share = dice.real(0.3, 0.7);
  fault.errors_per_second = dice.pick({20.0, 100.0, 1000.0}) * dice.real(1, 3);
  switch (fault.kind) {
    case FaultKind::link_speed:
      fault.share = dice.pick({0.5, 0.5, 0.25});
      [[fallthrough]];
    case FaultKind::link_errors:
      fault.ports = {dice.one_in(2) ? link : reversed(link)};
      break;
    case FaultKind::pauses:
      fault.ports = {nic};
      break;
    case FaultKind::lost_uplinks:
      fault.share = 0;
      for (int left = dice.between(1, static_cast<int>(uplinks.size()) * 3 / 4); left > 0; --left) {
        fault.ports.push_back(one_of(dice, uplinks));
        std::erase(uplinks, fault.ports.back());
      }
      break;
    case FaultKind::gpu_xid:
      // Those that a job outlives: remapped rows, many corrected errors, and a contained one.
      fault.xid = dice.pick({63, 92, 94});
      [[fallthrough]];
    case FaultKind::gpu_throttle:
    case FaultKind::nvlink_errors:
      fault.gpu = fabric.gpus_of(server)[dice.between(0, fabric.servers.gpus - 1)];
      break;
    default:
      break;
  }
}

void add_harmless_faults(Story& story, Servers& free) {
  Dice dice = story.dice("harmless");
  const int count = std::min(static_cast<int>(free.size()), story.options.servers / 32 + 1);
  for (const DeviceId server : take_servers(free, count, false, dice)) {
    Fault fault{.kind = dice.pick({FaultKind::none, FaultKind::link_errors, FaultKind::link_errors,
                                   FaultKind::link_speed, FaultKind::gpu_throttle,
                                   FaultKind::gpu_xid, FaultKind::nvlink_errors}),
                .onset = story.fault.kind == FaultKind::none
                             ? story.options.start - 86'400
                             : time_within(story.options, dice, 0.3, 0.7)};
    place_fault(fault, story.fabric, server, false, dice);
    story.harmless_faults.push_back(fault);
  }
}

}  // namespace

Story::Story(const CaseOptions& wanted, int attempt)
    : options(wanted),
      seed(draw(wanted.seed, attempt)),
      spec(drawn_spec(options, dice("spec"))),
      cluster(read_spec({"spec.yaml", spec}, {}), warnings),
      fabric(cluster.fabric) {
  Dice chance = dice("fault");
  fault.kind =
      options.kind.value_or(kFaultKinds[1 + options.seed % (kFaultKinds.size() - 1)].value);
  fault.onset = fault.kind == FaultKind::none ? kNever : time_within(options, chance, 0.42, 0.62);
  Servers free;
  for (const DeviceId server : fabric.server_ids()) {
    free.push_back(server);
  }
  add_watched_runs(*this, free);
  place_fault(fault, fabric, one_of(chance, runs[0].servers), true, chance);
  add_harmless_faults(*this, free);
  add_other_runs(*this, free);
}

std::size_t Story::watched_run(Time time) const {
  return runs.size() > 1 && runs[1].name == kWatchedJob && time >= runs[1].start ? 1 : 0;
}

std::vector<std::string> Story::names_of(const std::vector<DeviceId>& devices) const {
  std::vector<std::string> names;
  names.reserve(devices.size());
  for (const DeviceId device : devices) {
    names.push_back(fabric.devices[device].name);
  }
  return names;
}

}  // namespace railfab::series
