#include "analysis/slowdown/cause_wording.h"

#include <fmt/format.h>

#include "analysis/diagnose/examination.h"
#include "analysis/evidence/log_line.h"
#include "core/host_list_writer.h"
#include "model/fabric/naming.h"

namespace railfab {
namespace {

struct CauseWords {
  ChangeKind value;
  std::string_view code;
  std::string_view what;
  std::string_view fix;
};

constexpr auto kCauseWords = std::to_array<CauseWords>({
    {ChangeKind::link_down, "link_down", "down", "check the cable and both ends, and bring it up"},
    {ChangeKind::session_down, "session_down", "without a BGP session",
     "see 'show bgp summary' at both ends"},
    {ChangeKind::link_speed, "port_slow", "its speed",
     "reseat or replace the cable, and check the speed that both ends are set to"},
    {ChangeKind::link_flaps, "link_flaps", "flaps",
     "drain the link, then clean or replace its cable and modules"},
    {ChangeKind::link_errors, "link_errors", "damaged packets",
     "drain the link, then clean or replace its cable and modules"},
    {ChangeKind::gpu_xid, "gpu_xid", "Xid",
     "look it up in NVIDIA's Xid catalogue; drain the server, and run 'dcgmi diag'"},
    {ChangeKind::nvlink_errors, "nvlink_errors", "NVLink errors",
     "drain the server, and see 'nvidia-smi nvlink -e'"},
    {ChangeKind::gpu_throttle, "gpu_throttled", "throttling",
     "check the server's cooling and power; 'nvidia-smi -q -d PERFORMANCE' gives the reason"},
    {ChangeKind::server_silent, "server_silent", "all of its series stop",
     "check that the server is up, and then its exporters"},
    {ChangeKind::receiver_pauses, "host_pauses", "the NIC cannot keep up: pauses",
     "check its PCIe link, ACS and the IOMMU; 'railfab diagnose' reads 'lspci -vv'"},
    {ChangeKind::lossless_drops, "lossless_drops", "drops in the collectives' class",
     "compare PFC and headroom at both ends with the rendered ones"},
    {ChangeKind::congestion_pauses, "congestion_pauses", "pauses",
     "look for the congested link behind this port, and check that ECN marks before PFC pauses"},
    {ChangeKind::sequence_errors, "sequence_errors", "retransmissions",
     "packets are lost on the way: look at the switches' errors and drops"},
});

std::string level_text(Measure measure, double level) {
  switch (measure) {
    case Measure::speed:
      return fmt::format("{:.0f}G", level * 8 / 1e9);
    case Measure::clock:
      return fmt::format("{:.0f} MHz", level / 1e6);
    case Measure::paused_time:
    case Measure::pausing_time:
    case Measure::waited_bytes:
    case Measure::throttled_time:
      return fmt::format("{:.0f}% of the time", 100 * level);
    case Measure::clock_reasons:
      return level > 0 ? "on" : "off";
    default:
      return (level < 100 ? fmt::format("{:.2g}", level)
                          : with_commas(std::llround(std::min(level, 1e18)))) +
             " a second";
  }
}

std::string change_text(const WatchedChange& change) {
  const Measure measure = change.track->row->measure;
  const std::string_view what =
      measure == Measure::clock ? "its clock" : row_of(kCauseWords, change.kind).what;
  const LevelStep& step = change.step;
  if (change.kind == ChangeKind::server_silent) {
    return std::string(row_of(kCauseWords, change.kind).what);
  }
  if (change.kind == ChangeKind::gpu_xid) {
    return fmt::format("the GPU reported Xid {}", step.after);
  }
  if (change.kind == ChangeKind::link_flaps) {
    return fmt::format("the link went down {:.0f} times", step.after);
  }
  if (change.is_standing) {
    return fmt::format("{}: {}", what, level_text(measure, step.after));
  }
  return fmt::format("{} went from {} to {}", what, level_text(measure, step.before),
                     level_text(measure, step.after));
}

void word_outage(const WatchedChange& change, const Fabric* fabric, Finding& finding) {
  std::set<std::string> ports{change.part.port};
  for (const WatchedChange& other : change.companions) {
    if (other.is_outage() && other.part.device == change.part.device) {
      ports.insert(other.part.port);
    }
  }
  std::vector<std::string> names(ports.begin(), ports.end());
  std::ranges::sort(names, naturally_before);
  const bool is_uplink = change.part.arc != kNoId<ArcId> &&
                         !fabric->is_host(fabric->links[link_of(change.part.arc)].a.device);
  const std::string_view state = row_of(kCauseWords, change.kind).what;
  finding.code = is_uplink ? "lost_uplinks" : finding.code;
  finding.message = fmt::format("the link is {}", state);
  if (names.size() > 1) {
    finding.message = fmt::format("{} links are {}: {}", names.size(), state, first_few(names));
    finding.port.clear();
  }
}

}  // namespace

SlowdownCause cause_of_change(const WatchedChange& change, const Timeline& timeline,
                              const Fabric* fabric) {
  constexpr std::size_t kMostQuotes = 4;
  const CauseWords& words = row_of(kCauseWords, change.kind);
  Finding finding{.code = std::string(words.code),
                  .message = change_text(change),
                  .device = change.part.device,
                  .port = change.part.port,
                  .evidence = {change.track->origin},
                  .fix = std::string(words.fix)};
  if (change.is_outage()) {
    word_outage(change, fabric, finding);
  }
  if (change.part.arc != kNoId<ArcId> && !finding.port.empty()) {
    finding.message += "; the far end is " + device_and_port(*fabric, reversed(change.part.arc));
  }
  if (change.is_standing) {
    finding.message += "; it was so before, and the job has moved onto it";
  }
  for (const WatchedChange& other : change.companions) {
    if (finding.evidence.size() < kMostQuotes) {
      finding.evidence.push_back(other.track->origin);
    }
  }
  return {std::move(finding),
          change.is_of_gpu() || change.kind == ChangeKind::server_silent
              ? SlowdownVerdict::not_the_network
              : SlowdownVerdict::network,
          change.is_standing ? std::nullopt : std::optional(timeline.start_of(change.step.cell))};
}

SlowdownCause cause_of_move(const SlowedJob& slowed, std::size_t leaves_before,
                            std::size_t leaves_now) {
  return {{.code = "scattered_placement",
           .message = fmt::format(
               "{} is on {} under {}; job {} was on {} under {}", job_title(slowed.job),
               shortened(compact_host_list(slowed.job.nodes)),
               counted(static_cast<std::int64_t>(leaves_now), "leaf"), slowed.earlier->id,
               shortened(compact_host_list(slowed.earlier->nodes)), leaves_before),
           .evidence = {slowed.earlier->origin, slowed.job.origin},
           .fix = "give Slurm the topology.conf of 'railfab render --target slurm', or choose the "
                  "servers with 'railfab place'"},
          SlowdownVerdict::placement,
          slowed.job.start};
}

SlowdownCause cause_of_neighbor(const AccountedJob& neighbor, std::size_t shared_links) {
  return {{.code = "new_neighbor",
           .message = fmt::format("{} started on {}, and shares {}", job_title(neighbor),
                                  shortened(compact_host_list(neighbor.nodes)),
                                  counted(static_cast<std::int64_t>(shared_links), "link")),
           .evidence = {neighbor.origin},
           .fix = "keep the two jobs under different leaves with 'railfab place', or give them "
                  "separate paths with 'railfab jobs'"},
          SlowdownVerdict::placement,
          neighbor.start};
}

SlowdownCause unexplained_slowdown(const SlowedJob& slowed) {
  return {{.code = "unexplained_slowdown",
           .severity = Severity::warning,
           .message = job_title(slowed.job) +
                      " slowed, and no series of its links or GPUs changed with it",
           .evidence = {slowed.job.origin},
           .fix = "look at the job's own changes, its storage and its CPUs",
           .next_test = "run nccl-tests on its servers, and give the log to 'railfab diagnose'"},
          SlowdownVerdict::unexplained,
          slowed.since};
}

std::string job_title(const AccountedJob& job) {
  if (job.id.empty()) {
    return shortened(compact_host_list(job.nodes));
  }
  return "job " + job.id + (job.name.empty() ? "" : " (" + shortened(job.name) + ")");
}

}  // namespace railfab
