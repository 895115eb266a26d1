#include "sim/packet/recorder.h"

namespace railfab {
namespace {

constexpr std::size_t kMostSamples = 2048;
constexpr std::size_t kLeastSamples = 32;
// About 100 MB.
constexpr std::size_t kMostValuesInSeries = 1 << 23;
// Of more, an even selection.
constexpr std::size_t kMostTransferSeries = 256;

template <class T>
void keep_every_other(std::vector<T>& values) {
  for (std::size_t i = 0; 2 * i < values.size(); ++i) {
    values[i] = values[2 * i];
  }
  values.resize((values.size() + 1) / 2);
}

}  // namespace

SeriesRecorder::SeriesRecorder(const PacketWorld& world, const NodePool& nodes)
    : world_(world),
      nodes_(nodes),
      period_(world.wiring.lookahead()),
      next_sample_(world.scenario.packets->options.records ? 0 : kNeverTick) {
  const std::size_t all = world.traffic.transfers.size();
  const std::size_t kept = next_sample_ == 0 ? std::min(all, kMostTransferSeries) : 0;
  for (std::size_t i = 0; i < kept; ++i) {
    transfers_.push_back({static_cast<std::uint32_t>(i * all / kept)});
  }
}

Bytes SeriesRecorder::memory_for(std::size_t ports, std::size_t packets_of_nic) {
  // A step lasts about as long as six packets.
  const std::size_t samples = std::clamp(packets_of_nic / 6, kLeastSamples, kMostSamples);
  const std::size_t values =
      std::min(2 * ports * samples, std::max(kMostValuesInSeries, 2 * ports * kLeastSamples));
  // Measured: a row of text, of which there are up to a million.
  using Row = std::array<char, 100>;
  return total_of({room_for<std::int64_t>(2 * values),
                   room_for<Row>(std::min<std::size_t>(values / 2, 1'000'000))});
}

void SeriesRecorder::sample(Tick now) {
  for (const NodeId id : nodes_.ids()) {
    const PacketNode* node = nodes_.find(id);
    for (std::size_t port = 0; node != nullptr && port < node->ports().size(); ++port) {
      const PortBacklog& link = node->backlogs()[port];
      if (node->ports()[port].bytes > 0 || link.deepest_queue() > Bytes{}) {
        PortSeries& series = ports_.try_emplace(link.arc, PortSeries{link.arc}).first->second;
        series.queued_bytes.resize(times_.size());
        series.sent_bytes.resize(times_.size());
        series.queued_bytes.push_back(link.queued_bytes());
        series.sent_bytes.push_back(node->ports()[port].bytes);
      }
    }
  }
  for (TransferSeries& series : transfers_) {
    series.delivered_bytes.push_back(
        nodes_.delivered(world_.traffic.transfers[series.transfer]).count);
  }
  times_.emplace_back(now);
  next_sample_ = now + period_;
  if (times_.size() >
      std::clamp(kMostValuesInSeries / (2 * ports_.size() + 1), kLeastSamples, kMostSamples)) {
    thin_out();
  }
}

void SeriesRecorder::thin_out() {
  period_ *= 2;
  keep_every_other(times_);
  for (auto& [arc, series] : ports_) {
    keep_every_other(series.queued_bytes);
    keep_every_other(series.sent_bytes);
  }
  for (TransferSeries& series : transfers_) {
    keep_every_other(series.delivered_bytes);
  }
}

void SeriesRecorder::finish(Tick now, PacketReport& report) {
  if (next_sample_ == kNeverTick) {
    return;
  }
  while (times_.empty() || times_.back() < Duration{now}) {
    sample(now);
  }
  report.sample_times = std::move(times_);
  report.transfer_series = std::move(transfers_);
  for (auto& [arc, series] : ports_) {
    report.port_series.push_back(std::move(series));
  }
}

}  // namespace railfab
