// What changed at each port and GPU, whether or not any job minded.
#pragma once
#include "analysis/slowdown/recording.h"
#include "analysis/slowdown/steps.h"
#include "core/progress.h"

namespace railfab {

/// Of several on one link or GPU, the first is kept.
enum class ChangeKind {
  link_down,
  session_down,
  link_speed,
  link_flaps,
  link_errors,
  gpu_xid,
  nvlink_errors,
  gpu_throttle,
  server_silent,
  /// A NIC holds its switch back.
  receiver_pauses,
  lossless_drops,
  /// A switch holds its peer back, as any congestion makes it do.
  congestion_pauses,
  sequence_errors,
};

struct WatchedChange {
  ChangeKind kind{};
  const Track* track = nullptr;
  /// The one to look at: for pauses, the port that sends them.
  WatchedPart part;
  LevelStep step;
  /// Whether it was so all along. It then matters only to a job that moved there.
  bool is_standing = false;
  /// Whether it is wrong under any load, and so worth telling of by itself.
  bool is_fault = false;
  /// Other tracks that show it, and the other links of a switch that went down with it.
  std::vector<WatchedChange> companions;

  bool is_of_gpu() const { return track->row->reporter == Reporter::gpu; }
  bool loses_packets() const {
    return kind == ChangeKind::link_errors || kind == ChangeKind::lossless_drops ||
           kind == ChangeKind::sequence_errors;
  }
  bool is_outage() const { return kind <= ChangeKind::session_down; }
};

/// The fabric may be null.
std::vector<WatchedChange> find_changes(const Recording& recording, const Timeline& timeline,
                                        const Fabric* fabric, Progress& progress);

/// Joins those of one link or GPU that began together, and then the outages of one switch.
std::vector<WatchedChange> join_changes(std::vector<WatchedChange> changes,
                                        const Timeline& timeline, const Fabric* fabric);

/// The port at an arc's tail.
WatchedPart part_at(const Fabric& fabric, ArcId arc);

}  // namespace railfab
