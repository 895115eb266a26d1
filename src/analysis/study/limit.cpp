#include "analysis/study/limit.h"

#include <fmt/core.h>

#include "core/text.h"
#include "model/fabric/naming.h"

namespace railfab {

Limit describe_limit(const Fabric& fabric, const Trials& trials) {
  const Outcome& outcome = trials.median();
  const Bottleneck& at = outcome.bottleneck;
  if (at.kind == Bottleneck::Kind::stream_rate) {
    return {"channels", "what NCCL's channels can copy, each with one thread block"};
  }
  if (at.kind == Bottleneck::Kind::scale_up) {
    return {"scale_up",
            fmt::format("the scale-up link of GPU {} in {}", index_of(at.gpu) % fabric.servers.gpus,
                        fabric.devices[fabric.server_of(at.gpu)].name)};
  }
  const std::string& server = fabric.devices[fabric.server_of(at.gpu)].name;
  if (at.kind == Bottleneck::Kind::pcie) {
    return {"pcie",
            fmt::format("a PCIe {} x16 link in {}", fabric.servers.host.pcie_generation, server)};
  }
  if (at.kind == Bottleneck::Kind::numa) {
    return {"numa", fmt::format("the link between the CPU sockets of {}", server)};
  }
  if (at.kind == Bottleneck::Kind::host_memory) {
    return {"host_memory",
            fmt::format("the memory of {}, where data waits for want of GPUDirect RDMA", server)};
  }
  const DeviceId from = fabric.tail(at.arc).device;
  const DeviceId to = fabric.head(at.arc).device;
  const std::string speed = to_text(fabric.speed(at.arc));
  const std::string users =
      at.transfers > 0 ? counted(at.transfers, "queue pair") : "the most for its speed";
  if (at.kind == Bottleneck::Kind::nic) {
    const bool sending = fabric.is_host(from);
    return {"nic",
            fmt::format("the {} link {} the NIC at {}, which carries {}", speed,
                        sending ? "from" : "to",
                        device_and_port(fabric, sending ? at.arc : reversed(at.arc)), users)};
  }
  if (at.kind == Bottleneck::Kind::fabric_bundle) {
    return {"fabric",
            fmt::format("the {} x {} from {} to {}, as from {} to {}, which carry {}", at.links,
                        speed, fabric.devices[from].role, fabric.devices[to].role,
                        fabric.devices[fabric.chassis(from)].name,
                        fabric.devices[fabric.chassis(to)].name, users)};
  }
  // In a Clos, the choice of paths is to blame for what the bound does not explain. Elsewhere
  // routes differ.
  constexpr double kNoticeable = 1.01;
  const bool collision =
      fabric.networks[fabric.network_of(link_of(at.arc))].routing == RoutingRule::up_down &&
      load_balancer(trials.load_balancing).can_collide() &&
      outcome.finish > trials.least_time * kNoticeable;
  return {collision ? "collision" : "fabric",
          fmt::format("{}the {} link from {} to {}, which carries {}",
                      collision ? "a collision on " : "", speed, device_and_port(fabric, at.arc),
                      device_and_port(fabric, reversed(at.arc)), users)};
}

Limit describe_limit(const Job& job, Choice choice, const Pace& pace, Seconds links,
                     Limit on_links) {
  links *= pace.link_factor;
  const Seconds transfer = std::max(links, pace.least_transfer());
  if (pace.latency > transfer && pace.laps >= 2) {
    return {"latency", fmt::format("the latency of the ring's {}, paid {:.0f} times over, as each "
                                   "lap carries no more than NCCL's buffers hold",
                                   counted(pace.local_hops + pace.network_hops, "hop"), pace.laps)};
  }
  if (pace.latency > transfer) {
    return {"latency",
            fmt::format("the latency of the launch and of {} in a row, {} of them on the network",
                        counted(pace.local_hops + pace.network_hops, "hop"),
                        with_commas(pace.network_hops))};
  }
  if (pace.window_time == transfer) {
    return {"distance", fmt::format("the round trip of {:.0f} us between zones or sites, in which "
                                    "a connection sends no more than its buffer",
                                    Microseconds{2 * job.delays.longest_distance}.count())};
  }
  if (pace.kernel_time > links) {
    return {
        "channels",
        fmt::format("the rate at which NCCL can copy on {}, with one thread block a channel; the "
                    "busiest{} link is {:.0f}% full",
                    counted(static_cast<int>(pace.channels), "channel"),
                    on_links.kind == "scale_up" ? " scale-up" : "", 100 * links / transfer)};
  }
  if (kPayloadShare[choice.protocol] < 1) {
    on_links.description +=
        fmt::format(", at the {:.0f}% efficiency of the low-latency protocol {}",
                    100 * kPayloadShare[choice.protocol], row_of(kProtocols, choice.protocol).name);
  }
  return on_links;
}

}  // namespace railfab
