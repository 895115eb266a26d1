// What an engine takes and gives. A Scenario is one launch of one workload.
#pragma once
#include <memory>
#include <vector>

#include "core/memory_budget.h"
#include "plan/addressing/address_plan.h"
#include "plan/routing/headroom.h"
#include "plan/routing/load_balancer.h"
#include "plan/steering/planner.h"
#include "plan/workload/schedule.h"

namespace railfab {

struct PacketSetup;
struct PacketReport;

/// The fix of a simulation that has no room.
constexpr std::string_view kSimulateLess = "simulate fewer servers (--hosts), flows or --qps";

struct Scenario {
  /// What the flow engine times: the servers' insides and scale-up, their NICs' links too, or all.
  enum class Scope { insides, ends, all };

  const Forwarding& forwarding;
  const AddressPlan& addresses;
  const Schedule& schedule;
  const LoadBalancer& balancer;
  /// Needed when the balancer's choice is planned.
  const PlannedPaths* paths = nullptr;
  /// Decides the source ports.
  std::uint64_t launch = 0;
  /// Without it, only the last finish is wanted.
  bool times_each_stream = false;
  /// Whether a timed stream finishes only after the delay of its switches and cables. NCCL's own
  /// hop latencies include theirs.
  bool adds_path_latency = true;
  /// For a balancer that sees queues.
  const BackOff* back_off = nullptr;
  /// `paths` has so many for each connection. Its source port picks one, unless it sprays.
  int paths_per_connection = 1;
  bool sprays_over_paths = false;
  Scope scope = Scope::all;
  /// Needed by the packet engine.
  const PacketSetup* packets = nullptr;
  /// An engine that would need more throws OutOfMemory before it starts.
  MemoryBudget memory;
};

/// Of what the last stream to finish crosses, the part that was busy longest.
struct Bottleneck {
  enum class Kind {
    nic,
    fabric_link,
    fabric_bundle,
    scale_up,
    pcie,
    numa,
    host_memory,
    stream_rate
  };

  Kind kind = Kind::nic;
  /// The link, or one link of the bundle.
  ArcId arc{};
  /// For a part of a server, any of its GPUs.
  GpuId gpu{};
  int links = 1;
  /// Queue pairs, or copies, that use it; 0 if not known.
  std::int64_t transfers = 0;
};

struct Outcome {
  Seconds finish{};
  /// In the schedule's order, if asked for.
  std::vector<Seconds> stream_begin;
  std::vector<Seconds> stream_finish;
  Bottleneck bottleneck;
  /// Null from the flow engine.
  std::shared_ptr<const PacketReport> packets;
};

}  // namespace railfab
