// Every rank sends one Nth of its buffer to every other, all at once. With PXN a node gathers what
// it has for a remote rank on the GPU of that rank's rail, and sends it over one connection
// (src/transport/net.cc). PXN has no receiving side.
#include "plan/workload/collective.h"

namespace railfab {
namespace {

class AllToAll {
 public:
  explicit AllToAll(const Job& job)
      : job_(job), part_(1.0 / job.ranks), gathers_(job.nccl.pxn && job.nccl.pxn_for_send_receive) {
    for (std::uint32_t node = 0; node < job.nodes.size(); ++node) {
      for (std::uint32_t index = 0; index < job.nodes[node].size(); ++index) {
        ranks_.push_back({node, index});
      }
    }
  }

  bool gathers() const { return gathers_; }
  std::size_t streams() const {
    return (gathers_ ? job_.nodes.size() : ranks_.size()) * ranks_.size();
  }

  void fill(std::size_t index, Stream& stream) const {
    const Rank to = ranks_[index % ranks_.size()];
    if (gathers_) {
      fill_from_node(index / ranks_.size(), to, stream);
    } else {
      fill_from_rank(ranks_[index / ranks_.size()], to, stream);
    }
  }

 private:
  struct Rank {
    std::uint32_t node;
    std::uint32_t index;
  };

  GpuId gpu(Rank rank) const { return job_.nodes[rank.node][rank.index]; }

  void fill_from_rank(Rank from, Rank to, Stream& stream) const {
    stream.bytes = part_;
    if (from.node != to.node) {
      stream.bytes /= open_queue_pairs(gpu(from), gpu(to), stream);
    } else if (from.index != to.index) {
      stream.copies.push_back({gpu(from), gpu(to)});
    }
  }

  void fill_from_node(std::size_t node, Rank to, Stream& stream) const {
    const Node& senders = job_.nodes[node];
    const GpuId gatherer = senders[to.index % senders.size()];
    stream.bytes = part_;
    if (node != to.node) {
      stream.bytes *=
          static_cast<double>(senders.size()) / open_queue_pairs(gatherer, gpu(to), stream);
    }
    for (const GpuId sender : senders) {
      if (sender != gatherer) {
        stream.copies.push_back({sender, gatherer, part_ / stream.bytes});
      }
    }
  }

  // Over every NIC that the sender has. Returns how many there are.
  int open_queue_pairs(GpuId from, GpuId to, Stream& stream) const {
    const Fabric& fabric = job_.forwarding.fabric;
    const auto sending = fabric.nics_of(from);
    const auto receiving = fabric.nics_of(to);
    const int qps = job_.nccl.qps;
    // GPUs that share a NIC still have queue pairs of their own.
    const std::uint32_t gpus = fabric.servers.gpus;
    const auto first = (index_of(from) % gpus * gpus + index_of(to) % gpus) * qps;
    for (std::size_t i = 0; i < sending.size(); ++i) {
      for (int qp = 0; qp < qps; ++qp) {
        connect(job_.forwarding, sending[i], receiving[i % receiving.size()], first + qp, stream);
      }
    }
    return static_cast<int>(sending.size()) * qps;
  }

  const Job& job_;
  double part_;
  bool gathers_;
  std::vector<Rank> ranks_;
};

}  // namespace

Traffic alltoall_traffic(const Job& job, int /*passes*/) {
  AllToAll pattern(job);
  const Fabric& fabric = job.forwarding.fabric;
  const Network& network = fabric.networks[job.forwarding.network];
  const auto nodes = static_cast<int>(job.nodes.size());
  const bool copies = nodes == 1 || (pattern.gathers() && job.ranks > nodes);
  const std::size_t streams = pattern.streams();
  const int per_stream =
      job.nccl.qps * network.planes * divide_up(network.nics_per_server, fabric.servers.gpus);
  return {{streams, static_cast<std::int64_t>(streams) * per_stream,
           [pattern = std::move(pattern)](std::size_t index, Stream& stream) {
             pattern.fill(index, stream);
           }},
          {.local_hops = copies ? 1 : 0,
           .network_hops = nodes > 1 ? 1 : 0,
           .has_ll128 = false,
           .nodes = nodes}};
}

}  // namespace railfab
