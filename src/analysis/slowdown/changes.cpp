#include "analysis/slowdown/changes.h"

#include <numeric>

#include "core/parallel.h"
#include "model/fabric/naming.h"
#include "plan/config/fault_limits.h"

namespace railfab {
namespace {

constexpr double kLeastSpeedLoss = 1 - kSlowLinkShare;
// A busy GPU's clock wanders by a few per cent with its power.
constexpr double kLeastClockLoss = 0.08;
constexpr double kLeastTimeShare = 0.01;
// A second. At 400G, so many of the longest pauses are under 1% of the time.
constexpr double kFewestPauseFrames = 100;
// As `acceptance.link_errors`.
constexpr double kFewestEvents = 10;
constexpr double kFewestFlaps = 3;
constexpr float kIdleShare = 0.05F;

bool is_application_xid(double xid) { return std::ranges::count(kApplicationXids, xid) > 0; }

int last_known_cell(std::span<const Track> tracks) {
  int last = 0;
  for (const Track& track : tracks) {
    for (auto cell = static_cast<int>(track.levels.size()) - 1; cell > last; --cell) {
      last = std::isnan(track.levels[cell]) ? last : cell;
    }
  }
  return last;
}

/// A server whose series all stop, while others go on.
std::optional<WatchedChange> silence_of(std::span<const Track> own, int last_of_any,
                                        const Timeline& timeline) {
  const Track& first = own.front();
  const int last = last_known_cell(own);
  const bool is_server =
      first.row->reporter <= Reporter::host_interface || first.row->reporter == Reporter::gpu;
  if (!is_server || (last_of_any - last) * timeline.step() <= 2 * timeline.blur() ||
      !timeline.is_between(last + 1)) {
    return std::nullopt;
  }
  return WatchedChange{ChangeKind::server_silent, &first, {first.part.device}, {last + 1}};
}

/// Looks at one track.
class ChangeFinder {
 public:
  ChangeFinder(const Recording& recording, const Timeline& timeline, const Fabric* fabric,
               const Track& track)
      : recording_(recording),
        timeline_(timeline),
        fabric_(track.part.arc == kNoId<ArcId> ? nullptr : fabric),
        track_(track),
        levels_(track.levels) {}

  std::optional<WatchedChange> find() const {
    switch (track_.row->measure) {
      case Measure::link_state:
        return outage(ChangeKind::link_down);
      case Measure::session_state:
        return outage(ChangeKind::session_down);
      case Measure::speed:
        return lost_speed();
      case Measure::flaps:
        return flaps();
      case Measure::errors:
        return events(ChangeKind::link_errors, while_busy(incoming_traffic()), true);
      case Measure::nvlink_errors:
        return events(ChangeKind::nvlink_errors, while_busy(utilization()), true);
      case Measure::class_drops:
        return events(ChangeKind::lossless_drops, levels_, false);
      case Measure::retransmits:
        return events(ChangeKind::sequence_errors, levels_, false);
      case Measure::pausing_time:
      case Measure::paused_time:
      case Measure::pauses_sent:
      case Measure::pauses_received:
      case Measure::waited_bytes:
        return pauses();
      case Measure::clock:
        return change(ChangeKind::gpu_throttle,
                      lasting_fall(while_busy(utilization()), timeline_, kLeastClockLoss), false);
      case Measure::clock_reasons:
        return throttling(1, true);
      case Measure::throttled_time:
        return throttling(kLeastClockLoss, track_.row->value == Signal::gpu_thermal_time);
      case Measure::xid:
        return new_xid();
      default:
        return std::nullopt;
    }
  }

 private:
  std::optional<WatchedChange> change(ChangeKind kind, std::optional<LevelStep> step,
                                      bool is_fault = true) const {
    if (!step) {
      return std::nullopt;
    }
    return WatchedChange{
        .kind = kind, .track = &track_, .part = track_.part, .step = *step, .is_fault = is_fault};
  }

  std::optional<WatchedChange> standing(ChangeKind kind, bool holds, double should_be,
                                        const Levels& levels) const {
    if (!holds) {
      return std::nullopt;
    }
    return WatchedChange{kind, &track_, track_.part, {0, should_be, last_level(levels)},
                         true, true};
  }

  WatchedPart far_end() const {
    return fabric_ == nullptr ? track_.part : part_at(*fabric_, reversed(track_.part.arc));
  }
  double planned_speed() const {
    return fabric_ == nullptr ? 0 : fabric_->speed(track_.part.arc).bytes_per_second();
  }
  const Track* utilization() const { return recording_.find(track_.part, Measure::utilization); }
  const Track* incoming_traffic() const {
    const Track* sent = recording_.find(far_end(), Measure::sent_bytes);
    return sent != nullptr ? sent : recording_.find(track_.part, Measure::sent_bytes);
  }

  /// An idle part has few errors and a low clock, whatever its health.
  Levels while_busy(const Track* load) const {
    Levels levels = levels_;
    if (load != nullptr) {
      const float peak = std::accumulate(load->levels.begin(), load->levels.end(), 0.0F,
                                         [](float a, float b) { return std::fmax(a, b); });
      for (std::size_t cell = 0; cell < levels.size(); ++cell) {
        levels[cell] = load->levels[cell] < kIdleShare * peak ? kNoLevel : levels[cell];
      }
    }
    return levels;
  }

  std::optional<WatchedChange> outage(ChangeKind kind) const {
    const auto fall = change(kind, lasting_fall(levels_, timeline_, 1));
    return fall ? fall : standing(kind, fabric_ != nullptr && last_level(levels_) == 0, 1, levels_);
  }

  std::optional<WatchedChange> lost_speed() const {
    const auto kind_at = [](double speed) {
      return speed > 0 ? ChangeKind::link_speed : ChangeKind::link_down;
    };
    if (const auto fall = lasting_fall(levels_, timeline_, kLeastSpeedLoss)) {
      return change(kind_at(fall->after), fall);
    }
    const double planned = planned_speed();
    const double speed = last_level(levels_);
    return standing(kind_at(speed), speed < (1 - kLeastSpeedLoss) * planned, planned, levels_);
  }

  double events_from(const Levels& levels, int first, int end) const {
    return timeline_.step().count() *
           std::accumulate(levels.begin() + first, levels.begin() + end, 0.0,
                           [](double sum, float rate) { return sum + std::fmax(rate, 0); });
  }

  std::optional<WatchedChange> events(ChangeKind kind, const Levels& levels, bool is_fault) const {
    const double one_a_cell = 1 / timeline_.step().count();
    const auto rise = lasting_rise(levels, timeline_, one_a_cell);
    if (rise && events_from(levels, rise->cell, timeline_.cells()) >= kFewestEvents) {
      return change(kind, rise, is_fault);
    }
    return standing(kind, is_fault && last_level(levels) >= one_a_cell, 0, levels);
  }

  // Flaps are too rare for medians. Those since the last long quiet count.
  std::optional<WatchedChange> flaps() const {
    constexpr int kLongestQuietCells = 30;
    int first = timeline_.cell_at(timeline_.after + timeline_.blur());
    for (int cell = first - 1; cell >= std::max(0, first - kLongestQuietCells); --cell) {
      first = levels_[cell] > 0 ? cell : first;
    }
    const double count = events_from(levels_, first, timeline_.cells());
    const bool was_watched = !std::isnan(median_level(std::span(levels_).first(first)));
    if (std::round(count) < kFewestFlaps || !timeline_.is_between(first) || !was_watched ||
        events_from(levels_, 0, first) > count / 2) {
      return std::nullopt;
    }
    return change(ChangeKind::link_flaps, LevelStep{first, 0, count});
  }

  std::optional<WatchedChange> pauses() const {
    const Measure measure = track_.row->measure;
    const bool is_time = measure != Measure::pauses_sent && measure != Measure::pauses_received;
    Levels levels = levels_;
    if (measure == Measure::waited_bytes) {
      const Track* speed = recording_.find(track_.part, Measure::speed);
      const double full = speed != nullptr ? median_level(speed->levels) : planned_speed();
      std::ranges::transform(levels, levels.begin(), [&](float waited) {
        return full > 0 ? static_cast<float>(waited / full) : kNoLevel;
      });
    }
    auto found = change(
        ChangeKind::congestion_pauses,
        lasting_rise(levels, timeline_, is_time ? kLeastTimeShare : kFewestPauseFrames), false);
    if (!found) {
      return found;
    }
    if (measure != Measure::pausing_time && measure != Measure::pauses_sent) {
      found->part = far_end();
    }
    if (measure == Measure::pausing_time ||
        (fabric_ != nullptr && fabric_->is_host(fabric_->tail(found->part.arc).device))) {
      found->kind = ChangeKind::receiver_pauses;
      found->is_fault = is_time && found->step.after >= kLongPausing;
    }
    return found;
  }

  std::optional<WatchedChange> throttling(double least, bool is_fault) const {
    const Levels levels = while_busy(utilization());
    const auto rise =
        change(ChangeKind::gpu_throttle, lasting_rise(levels, timeline_, least), is_fault);
    return rise ? rise
                : standing(ChangeKind::gpu_throttle, is_fault && last_level(levels) >= least, 0,
                           levels);
  }

  // The gauge keeps the last Xid. Its series starts with the first, unless the exporter does.
  std::optional<WatchedChange> new_xid() const {
    const Track* clock = recording_.find(track_.part, Measure::clock);
    float last = kNoLevel;
    std::optional<LevelStep> step;
    for (int cell = 0; cell < timeline_.cells(); ++cell) {
      const float xid = levels_[cell];
      if (xid > 0 && xid != last && !std::isnan(last) && timeline_.is_between(cell)) {
        step = LevelStep{cell, last, xid};
      }
      if (!std::isnan(xid)) {
        last = xid;
      } else if (std::isnan(last) && cell + 1 < timeline_.cells() &&
                 std::isnan(levels_[cell + 1]) &&
                 (clock == nullptr ? cell > timeline_.cell_at(timeline_.before)
                                   : !std::isnan(clock->levels[cell]))) {
        last = 0;
      }
    }
    return change(ChangeKind::gpu_xid, step, step && !is_application_xid(step->after));
  }

  const Recording& recording_;
  const Timeline& timeline_;
  /// Null unless the track's port is in it.
  const Fabric* fabric_;
  const Track& track_;
  const Levels& levels_;
};

}  // namespace

WatchedPart part_at(const Fabric& fabric, ArcId arc) {
  return {fabric.devices[fabric.tail(arc).device].name, port_name(fabric, arc), arc};
}

std::vector<WatchedChange> find_changes(const Recording& recording, const Timeline& timeline,
                                        const Fabric* fabric, Progress& progress) {
  std::vector<std::optional<WatchedChange>> found(recording.tracks.size());
  parallel_for(found.size(), 0, [&](std::size_t index) {
    progress.check();
    found[index] = ChangeFinder(recording, timeline, fabric, recording.tracks[index]).find();
  });
  const int last = last_known_cell(recording.tracks);
  for (std::size_t first = 0; first < recording.tracks.size();) {
    const auto own = recording.of_device(recording.tracks[first].part.device);
    found.push_back(silence_of(own, last, timeline));
    first += own.size();
  }
  std::vector<WatchedChange> changes;
  for (std::optional<WatchedChange>& change : found) {
    if (change) {
      changes.push_back(*std::move(change));
    }
  }
  return join_changes(std::move(changes), timeline, fabric);
}

}  // namespace railfab
