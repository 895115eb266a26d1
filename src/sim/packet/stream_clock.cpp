#include "sim/packet/stream_clock.h"

#include <cmath>

#include "sim/flow/flow_engine.h"

namespace railfab {
namespace {

// A Tick holds 106 days.
constexpr std::chrono::days kLatestBegin{30};

double seconds_of(Tick time) { return Seconds{Duration{time}}.count(); }

Outcome without_network(Scenario scenario, Progress& progress) {
  scenario.scope = Scenario::Scope::insides;
  CancelOnly quiet(progress);
  return run_flow_engine(scenario, quiet);
}

}  // namespace

StreamClock::StreamClock(const Scenario& scenario, const PacketTraffic& traffic, Progress& progress)
    : scenario_(scenario), traffic_(traffic), inside_(without_network(scenario, progress)) {
  timetable_.reserve(scenario.schedule.streams);
  streams_.reserve(scenario.schedule.streams);
  scenario.schedule.for_each(progress, [&](const Stream& stream) {
    timetable_.add({stream.start, stream.bytes, stream.delay}, stream.after);
    streams_.add({});
  });
  timetable_.open();
  transfers_.reserve(traffic.transfers.size());
  for (const PacketTransfer& transfer : traffic.transfers) {
    if (StreamState& stream = streams_[FlowId{transfer.stream}]; stream.undelivered++ == 0) {
      stream.first_transfer = static_cast<std::uint32_t>(transfers_.size());
    }
    const WayEnds& ends = traffic.ends[transfer.first_way];
    transfers_.push_back({transfer.stream, ends.from, ends.to, {transfer.bytes}});
  }
}

Tick StreamClock::next_begin() const {
  const Seconds begin{timetable_.next_begin()};
  if (begin.count() == Timetable::kNever) {
    return kNeverTick;
  }
  if (begin > kLatestBegin) {
    throw InputError(
        {.code = "limit",
         .cause = "this workload lasts over 30 days, which is the packet engine's limit",
         .fix = "start it sooner, or use --engine flow"});
  }
  return std::chrono::round<Duration>(begin).count();
}

void StreamClock::begin_streams(Tick start, Tick end, NodePool& nodes) {
  for (Tick begin = next_begin(); begin < end; begin = next_begin()) {
    const FlowId flow = timetable_.take_next();
    StreamState& stream = streams_[flow];
    stream.finish = timetable_.begin(flow).count();
    if (!inside_.stream_finish.empty()) {
      stream.finish +=
          (inside_.stream_finish[index_of(flow)] - inside_.stream_begin[index_of(flow)]).count();
    }
    const Tick at = std::max(begin, start);
    for (std::uint32_t i = 0; i < stream.undelivered; ++i) {
      const PacketTransfer& transfer = traffic_.transfers[stream.first_transfer + i];
      nodes.rouse_nic(transfer.sending_nic, at)->start(transfer, at);
    }
    under_way_ += stream.undelivered;
    if (stream.undelivered == 0) {
      end_stream(flow);
    }
  }
}

void StreamClock::note(const TransferEvent& event) {
  TransferReport& report = transfers_[event.transfer];
  const Duration at{event.at};
  if (event.kind == TransferEvent::Kind::started) {
    report.start = at;
  } else if (event.kind == TransferEvent::Kind::acknowledged) {
    report.acknowledged = at;
    --under_way_;
  } else if (event.kind == TransferEvent::Kind::gave_up) {
    report.end = TransferEnd::gave_up;
    report.finish = at;
    --under_way_;
  } else if (report.end != TransferEnd::gave_up) {
    report.end = TransferEnd::delivered;
    report.finish = at;
    const bool counts_latency = scenario_.times_each_stream && scenario_.adds_path_latency;
    StreamState& stream = streams_[FlowId{report.stream}];
    stream.finish = std::max(
        stream.finish,
        seconds_of(event.at - (counts_latency ? 0 : traffic_.transfers[event.transfer].latency)));
    if (--stream.undelivered == 0) {
      end_stream(FlowId{report.stream});
    }
  }
}

void StreamClock::end_stream(FlowId flow) {
  streams_[flow].has_ended = true;
  timetable_.end(flow, streams_[flow].finish);
}

Outcome StreamClock::outcome(Tick now) const {
  Outcome outcome{.finish = inside_.finish, .bottleneck = inside_.bottleneck};
  for (const FlowId flow : streams_.ids()) {
    const Seconds finish{streams_[flow].has_ended ? streams_[flow].finish : seconds_of(now)};
    outcome.finish = std::max(outcome.finish, finish);
    if (scenario_.times_each_stream) {
      outcome.stream_begin.push_back(timetable_.begin(flow));
      outcome.stream_finish.push_back(streams_[flow].has_ended ? finish
                                                               : Seconds{Timetable::kNever});
    }
  }
  return outcome;
}

std::vector<TransferReport> StreamClock::take_transfers(const NodePool& nodes) {
  for (std::size_t index = 0; index < transfers_.size(); ++index) {
    transfers_[index].delivered = nodes.delivered(traffic_.transfers[index]);
  }
  return std::move(transfers_);
}

}  // namespace railfab
