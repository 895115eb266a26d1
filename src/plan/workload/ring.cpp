// NCCL's rings (src/graph/search.cc, connect.cc). A ring enters each node by a NIC, visits all
// its GPUs and leaves by a NIC. There is one ring for each NIC, and each is run twice over as two
// channels, with equal shares of the data. A channel is one stream: its slowest hop sets its pace.
#include <algorithm>

#include "plan/workload/collective.h"

namespace railfab {
namespace {

constexpr int kChannelsPerRing = 2;
// ALLREDUCE_CHUNKSTEPS / ALLREDUCE_SLICESTEPS in src/include/collectives.h.
constexpr int kSlicesPerChunk = 2;

/// A NIC with the first and last of the node's GPUs that are nearest to it.
struct Gate {
  NicId nic;
  std::size_t first_gpu;
  std::size_t last_gpu;
  /// The gate in the same place on the neighbouring GPU, if there is one.
  std::optional<std::size_t> partner;
};

std::vector<Gate> gates_of(const Fabric& fabric, const Node& node) {
  std::vector<Gate> gates;
  for (std::size_t i = 0; i < node.size(); ++i) {
    for (const NicId nic : fabric.nics_of(node[i])) {
      if (gates.empty() || gates.back().nic != nic) {
        gates.push_back({nic, i, i});
      }
      gates.back().last_gpu = i;
    }
  }
  for (std::size_t i = 0; i < gates.size(); ++i) {
    const auto own = std::ranges::equal_range(gates, gates[i].first_gpu, {}, &Gate::first_gpu);
    const auto other =
        std::ranges::equal_range(gates, gates[i].first_gpu ^ 1, {}, &Gate::first_gpu);
    const std::size_t place = i - (own.begin() - gates.begin());
    if (place < other.size() && other.front().first_gpu == other.front().last_gpu) {
      gates[i].partner = other.begin() - gates.begin() + place;
    }
  }
  return gates;
}

class Rings {
 public:
  explicit Rings(const Job& job) : job_(job) {
    for (const Node& node : job.nodes) {
      gates_.push_back(gates_of(job.forwarding.fabric, node));
    }
  }

  std::size_t channels() const {
    return kChannelsPerRing * std::ranges::min(gates_, {}, &std::vector<Gate>::size).size();
  }

  void fill(std::size_t channel, Stream& stream) const {
    const std::size_t ring = channel / kChannelsPerRing;
    const int qps = job_.nccl.qps;
    for (std::size_t node = 0; node < gates_.size(); ++node) {
      const auto [in, out] = passage(node, ring);
      visit_gpus(job_.nodes[node], in.first_gpu, out.last_gpu, stream);
      const NicId next = passage((node + 1) % gates_.size(), ring).first.nic;
      for (int qp = 0; qp < qps; ++qp) {
        connect(job_.forwarding, out.nic, next, static_cast<std::uint32_t>(channel * qps + qp),
                stream);
      }
    }
  }

 private:
  // The gates by which a ring enters and leaves a node.
  std::pair<Gate, Gate> passage(std::size_t node, std::size_t ring) const {
    const auto& gates = gates_[node];
    const std::size_t gpus = job_.nodes[node].size();
    const Gate& own = gates[ring];
    if (own.first_gpu != own.last_gpu || gpus == 1) {
      return {own, own};
    }
    // Where rails are apart, nccl.env sets NCCL_CROSS_NIC=0, which rules out alternating.
    const bool may_alternate =
        !job_.nccl.pxn ||
        job_.forwarding.fabric.networks[kBackend].cross_rail == CrossRail::allowed;
    if (own.partner && may_alternate) {
      // In by one GPU's NIC and out by its neighbour's. Odd nodes reverse, to stay on the rail.
      const Gate& other = gates[*own.partner];
      return node % 2 == 0 ? std::pair{own, other} : std::pair{other, own};
    }
    // Only PXN takes the data back to the NIC that it came in by.
    return {own,
            job_.nccl.pxn ? own : gates[(ring + divide_up(gates.size(), gpus)) % gates.size()]};
  }

  void visit_gpus(const Node& gpus, std::size_t entry, std::size_t exit, Stream& stream) const {
    std::size_t at = entry;
    const auto hop_to = [&](std::size_t next) {
      if (next != at) {
        stream.copies.push_back({gpus[at], gpus[next], static_cast<double>(job_.nccl.qps), true});
      }
      at = next;
    };
    for (std::size_t next = 0; next < gpus.size(); ++next) {
      hop_to(next == entry || next == exit ? at : next);
    }
    hop_to(exit);
  }

  const Job& job_;
  std::vector<std::vector<Gate>> gates_;
};

Schedule ring_within_a_node(const Node& gpus, double bus_bytes) {
  return {.streams = 1, .fill = [&gpus, bus_bytes](std::size_t /*index*/, Stream& stream) {
            stream.bytes = bus_bytes;
            for (std::size_t i = 0; i < gpus.size(); ++i) {
              stream.copies.push_back({gpus[i], gpus[(i + 1) % gpus.size()], 1, true});
            }
          }};
}

Schedule rings_between_nodes(const Job& job, double bus_bytes) {
  Rings rings(job);
  const std::size_t channels = rings.channels();
  const double bytes = bus_bytes / static_cast<double>(channels) / job.nccl.qps;
  const int links_per_nic = job.forwarding.fabric.networks[job.forwarding.network].links_per_nic;
  return {channels,
          std::ssize(job.nodes) * static_cast<int>(channels) * job.nccl.qps * links_per_nic,
          [rings = std::move(rings), bytes](std::size_t channel, Stream& stream) {
            stream.bytes = bytes;
            rings.fill(channel, stream);
          }};
}

}  // namespace

Traffic ring_traffic(const Job& job, int passes) {
  const auto nodes = static_cast<int>(job.nodes.size());
  const double bus_bytes = passes * (job.ranks - 1.0) / job.ranks;
  Traffic traffic{nodes == 1 ? ring_within_a_node(job.nodes.front(), bus_bytes)
                             : rings_between_nodes(job, bus_bytes),
                  {.local_hops = std::int64_t{passes} * (job.ranks - nodes),
                   .network_hops = std::int64_t{passes} * (nodes - 1),
                   .slices = kSlicesPerChunk,
                   .nodes = nodes}};
  Pipeline& pipeline = traffic.pipeline;
  pipeline.window = {job.nccl.buffer.count * static_cast<std::int64_t>(traffic.schedule.streams)};
  for (int node = 0; node < nodes; ++node) {
    const Seconds delay = job.distance_delay(job.nodes[node], job.nodes[(node + 1) % nodes]);
    pipeline.propagation += passes * delay;
    pipeline.round_trip = std::max(pipeline.round_trip, 2 * delay);
  }
  return traffic;
}

}  // namespace railfab
