#include "sim/capacity_bound.h"

#include "model/fabric/cuts.h"
#include "sim/framing.h"

namespace railfab {
namespace {

// Of the streams' earliest finishes. Forgetting some only makes the bound lower.
constexpr std::size_t kMostRemembered = 1 << 22;

struct Crossing {
  double out = 0;
  double in = 0;

  double seconds_at(double bytes_per_second) const {
    return out + in == 0 ? 0 : std::max(out, in) / bytes_per_second;
  }
};

}  // namespace

Bytes memory_for_least_time(const Fabric& fabric, const Schedule& schedule) {
  return total_of(
      {room_for<Crossing>(fabric.gpu_count() + fabric.links.size()),
       room_for<Connection>(schedule.connections / std::max<std::size_t>(schedule.streams, 1)),
       room_for<double>(std::min(schedule.streams, kMostRemembered))});
}

Seconds least_time(const Forwarding& forwarding, const Schedule& schedule, Progress& progress) {
  const Fabric& fabric = forwarding.fabric;
  const CutTree tree = find_cuts(fabric, forwarding.network, forwarding.conditions);
  const double framing = Framing(fabric.networks[forwarding.network]).bare();
  IdVector<GpuId, Crossing> at_gpu(fabric.gpu_count());
  IdVector<LinkId, Crossing> at_link(fabric.links.size());
  IdVector<CutId, Crossing> at_cut(tree.cuts.size());

  const double scale_up_rate =
      fabric.servers.scale_up.bandwidth.bytes_per_second() * fabric.servers.scale_up.efficiency;
  double seconds = 0;

  std::vector<double> earliest;
  earliest.reserve(std::min(schedule.streams, kMostRemembered));

  schedule.for_each(progress, [&](const Stream& stream) {
    // A late stream still needs the time that it would take alone.
    double alone = stream.bytes / stream.most_rate;
    const auto takes_alone = [&](double bytes, double rate) {
      alone = std::max(alone, bytes / rate);
    };
    for (const ScaleUpCopy& copy : stream.copies) {
      takes_alone(stream.bytes * copy.load, scale_up_rate);
      at_gpu[copy.from].out += stream.bytes * copy.load;
      at_gpu[copy.to].in += stream.bytes * copy.load;
    }
    for (const Connection& connection : stream.connections) {
      const double bytes = stream.bytes * connection.load * framing;
      takes_alone(bytes, fabric.links[connection.from].speed.bytes_per_second());
      at_link[connection.from].out += bytes;
      at_link[connection.to].in += bytes;
      tree.for_each_crossed(
          fabric.links[connection.from].b.device, fabric.links[connection.to].b.device,
          [&](CutId cut, bool outward) { (outward ? at_cut[cut].out : at_cut[cut].in) += bytes; });
    }
    double ready = stream.start.count();
    for (const std::uint32_t earlier : stream.after) {
      ready = std::max(ready, earlier < earliest.size() ? earliest[earlier] : 0);
    }
    const double finish = ready + stream.delay.count() + alone;
    seconds = std::max(seconds, finish);
    if (earliest.size() < kMostRemembered) {
      earliest.push_back(finish);
    }
  });

  for (const Crossing& gpu : at_gpu) {
    seconds = std::max(seconds, gpu.seconds_at(scale_up_rate));
  }
  for (const LinkId link : at_link.ids()) {
    seconds = std::max(seconds, at_link[link].seconds_at(forwarding.rate(link).bytes_per_second()));
  }
  for (const CutId cut : at_cut.ids()) {
    seconds = std::max(seconds, at_cut[cut].seconds_at(tree.cuts[cut].capacity.bytes_per_second()));
  }
  return Seconds{seconds};
}

}  // namespace railfab
