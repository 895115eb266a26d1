// Every rank sends one Nth of its buffer to every other. NCCL goes through its peers in rounds, so
// all pairs advance in step. With PXN a server gathers what it has for a remote rank on the GPU of
// that rank's rail, and sends it over one connection (src/transport/net.cc). PXN has no receiving
// side.
#include <algorithm>

#include "plan/workload/collective.h"

namespace railfab {
namespace {

// NCCL_STEPS chunks of NCCL_P2P_NET_CHUNKSIZE.
constexpr Bytes kSendReceiveWindow{8 << 17};

class AllToAll {
 public:
  AllToAll(const Job& job, bool gathers) : job_(job), fabric_(job.forwarding.fabric) {
    const std::size_t width = gathers ? fabric_.gpus_sharing_nics() : 1;
    for (const Node& node : job.nodes) {
      ranks_.insert(ranks_.end(), node.begin(), node.end());
      for (std::size_t first = 0; first < node.size(); first += width) {
        senders_.push_back(std::span(node).subspan(first, width));
      }
    }
  }

  std::size_t streams() const { return senders_.size() * ranks_.size(); }

  void fill(std::size_t index, Stream& stream) const {
    const auto senders = senders_[index / ranks_.size()];
    const GpuId receiver = ranks_[index % ranks_.size()];
    stream.bytes = 1.0 / job_.ranks;
    GpuId gatherer = receiver;
    if (fabric_.scale_up_domain(senders.front()) != fabric_.scale_up_domain(receiver)) {
      gatherer = senders[index_of(receiver) % senders.size()];
      open_queue_pairs(gatherer, receiver, static_cast<double>(senders.size()), stream);
    }
    for (const GpuId sender : senders) {
      if (sender != gatherer) {
        stream.copies.push_back({sender, gatherer});
      }
    }
  }

 private:
  // Over every NIC that the sender has.
  void open_queue_pairs(GpuId from, GpuId to, double load, Stream& stream) const {
    const auto sending = fabric_.nics_of(from);
    const auto receiving = fabric_.nics_of(to);
    const int qps = job_.nccl.qps;
    // GPUs that share a NIC still have queue pairs of their own.
    const std::uint32_t gpus = fabric_.servers.gpus;
    const auto first = (index_of(from) % gpus * gpus + index_of(to) % gpus) * qps;
    for (std::size_t i = 0; i < sending.size(); ++i) {
      for (int qp = 0; qp < qps; ++qp) {
        connect(job_.forwarding, sending[i], receiving[i % receiving.size()], first + qp, stream,
                load / static_cast<double>(sending.size() * qps));
      }
    }
  }

  const Job& job_;
  const Fabric& fabric_;
  std::vector<GpuId> ranks_;
  /// The GPUs that share their connections.
  std::vector<std::span<const GpuId>> senders_;
};

}  // namespace

Traffic alltoall_traffic(const Job& job, int /*passes*/) {
  const Fabric& fabric = job.forwarding.fabric;
  const Network& network = fabric.networks[job.forwarding.network];
  const bool gathers =
      job.nccl.pxn && job.nccl.pxn_for_send_receive && fabric.gpus_sharing_nics() > 1;
  const auto nodes = static_cast<int>(job.nodes.size());
  Seconds farthest{};
  for (const Node& node : job.nodes) {
    farthest = std::max(farthest, job.distance_delay(job.nodes.front(), node));
  }
  AllToAll pattern(job, gathers);
  const std::size_t streams = pattern.streams();
  const int per_stream = job.nccl.qps * network.links_per_nic *
                         divide_up(network.nics_per_server, fabric.servers.gpus);
  return {{streams, static_cast<std::int64_t>(streams) * per_stream,
           [pattern = std::move(pattern)](std::size_t index, Stream& stream) {
             pattern.fill(index, stream);
           }},
          {.local_hops = nodes == 1 || gathers ? 1 : 0,
           .network_hops = nodes > 1 ? 1 : 0,
           .has_ll128 = false,
           .nodes = nodes,
           .propagation = farthest,
           .round_trip = 2 * farthest,
           .window = {kSendReceiveWindow.count * (job.ranks - 1)}}};
}

}  // namespace railfab
