// What the counters of each port say happened between two snapshots.
#include <fmt/format.h>

#include "analysis/diagnose/balance_check.h"
#include "analysis/diagnose/class_rules.h"
#include "analysis/diagnose/snapshot_remarks.h"
#include "plan/qos/pausing.h"

namespace railfab {
namespace {

// Fewer pauses than this are bursts, which DCQCN is not meant to catch.
constexpr double kManyPauses = 1000;
// Go-back-N resends a window for each, so this share of packets already shows in the bandwidth.
constexpr double kNoticeableLoss = 1e-6;
constexpr double kFewestSequenceErrors = 100;

std::string whole(double amount) {
  return with_commas(static_cast<std::int64_t>(std::min(amount, 9e18)));
}

class CounterCheck {
 public:
  CounterCheck(Examination& examination, const Subject& subject, const PortActivity& activity)
      : examination_(examination),
        subject_(subject),
        activity_(activity),
        rules_(class_rules(examination, subject, activity.port, activity.name)) {}

  void run() {
    check_errors();
    check_class();
    check_drops();
    check_marks();
    check_host_pauses();
    check_sequence();
    check_requests();
  }

 private:
  using enum Activity;

  void report(const Tally& tally, Finding finding) {
    const auto quotes = tally.quotes();
    finding.evidence.insert(finding.evidence.begin(), quotes.begin(), quotes.end());
    finding.port = activity_.name;
    examination_.report(subject_, activity_.port, std::move(finding));
  }

  bool is_switch_port() const {
    return activity_.name.starts_with("Ethernet") || activity_.name.starts_with("swp");
  }

  void check_errors() {
    if (const Tally* tally = activity_.find(flaps);
        tally != nullptr && tally->amount > 0 && !examination_.is_faulty(activity_.port)) {
      report(
          *tally,
          {.code = "link_flaps",
           .message = fmt::format("its link went down or retrained {} times", whole(tally->amount)),
           .fix = "clean and reseat both ends; if it goes on, replace the cable or its optics"});
      return;
    }
    const Tally* tally = activity_.find(errors);
    if (tally == nullptr || tally->amount == 0) {
      return;
    }
    report(
        *tally,
        {.code = "link_errors",
         .severity =
             tally->amount > examination_.terms.link_errors ? Severity::error : Severity::info,
         .message = fmt::format("it counted {} errors on its link", whole(tally->amount)),
         .fix =
             "clean and reseat both ends; if that does not help, replace the cable or its optics"});
  }

  // Only PFC's own priorities have pause counters on a NIC.
  bool is_lossless(int priority) const {
    if (rules_.lossless) {
      return rules_.is_lossless(priority);
    }
    return is_switch_port() ? activity_.amount(pauses_sent, priority) +
                                      activity_.amount(pauses_received, priority) >
                                  0
                            : activity_.find(pauses_sent, priority) != nullptr;
  }

  void check_class() {
    const auto busiest = activity_.busiest(class_bytes);
    // A switch's queues only show what the NICs sent.
    if (!busiest || is_switch_port() || activity_.reset ||
        activity_.amount(class_bytes, *busiest) < kTellingBytes) {
      return;
    }
    const bool is_lossy_by_choice = rules_.lossless && rules_.lossless->empty();
    const bool is_known = rules_.lossless.has_value();
    if (rules_.priority
            ? busiest == rules_.priority
            : is_lossless(*busiest) || is_lossy_by_choice || (!is_known && *busiest != 0)) {
      return;
    }
    const std::string instead = rules_.priority
                                    ? fmt::format("not in the spec's {}", *rules_.priority)
                                    : fmt::format("which is {}lossy", is_known ? "" : "usually ");
    report(
        *activity_.find(class_bytes, *busiest),
        {.code = "wrong_traffic_class",
         .severity = is_known ? Severity::error : Severity::warning,
         .message = fmt::format("its traffic, {:.0f} GB, runs in priority {}, {}",
                                activity_.amount(class_bytes, *busiest) / 1e9, *busiest, instead),
         .fix = fmt::format("set NCCL_IB_TC{} and perftest's --tclass, and have the NIC trust DSCP",
                            rules_.dscp ? fmt::format("={}", tos_byte(*rules_.dscp)) : ""),
         .next_test =
             is_known ? "" : "`mlnx_qos -i INTERFACE`, to see which priorities are lossless"});
  }

  void check_drops() {
    for (int priority = 0; priority < kPriorities; ++priority) {
      // SONiC's lossless priorities, unless somebody changed them.
      const bool may_be_lossless = !rules_.lossless && (priority == 3 || priority == 4);
      if (activity_.amount(class_drops, priority) > 0 &&
          (is_lossless(priority) || may_be_lossless)) {
        const bool is_sure = is_lossless(priority);
        report(
            *activity_.find(class_drops, priority),
            {.code = "lossless_drops",
             .severity = is_sure ? Severity::error : Severity::warning,
             .message = fmt::format("it dropped {} packets of priority {}, which is {}lossless",
                                    whole(activity_.amount(class_drops, priority)), priority,
                                    is_sure ? "" : "usually "),
             .fix = "check that its far end obeys pauses, its headroom for the cable's length, "
                    "and the PFC watchdog's log",
             .next_test =
                 is_sure
                     ? ""
                     : "`show pfc priority` or `mlnx_qos`, to see which priorities are lossless"});
        return;
      }
    }
    check_unclassed_drops();
  }

  // A switch also counts what it drops on purpose, so it takes pauses to suspect its headroom.
  void check_unclassed_drops() {
    const bool has_pauses = activity_.busiest(pauses_sent) || activity_.busiest(pauses_received);
    const bool counts_by_class = std::ranges::any_of(activity_.tallies, [](const auto& each) {
      return each.second.counters[1]->name.starts_with("pg");
    });
    if (activity_.amount(ingress_drops) > kFewestSequenceErrors && !counts_by_class) {
      report(
          *activity_.find(ingress_drops),
          {.code = "lossless_drops",
           .severity = has_pauses ? Severity::warning : Severity::info,
           .message = fmt::format(
               "it dropped {} packets on arrival, {}", whole(activity_.amount(ingress_drops)),
               has_pauses ? "while PFC was at work" : "of classes that these counters do not tell"),
           .fix = "if they are of a lossless class, check its headroom for the cable's length and "
                  "speed",
           .next_test = "`show priority-group drop counters`, before and after a load"});
    }
    if (const Tally* tally = activity_.find(drops); tally != nullptr && tally->amount > 0 &&
                                                    !tally->counters[1]->name.ends_with("_phy") &&
                                                    activity_.amount(flaps) == 0) {
      report(*tally,
             {.code = "lossless_drops",
              .severity = Severity::warning,
              .message = fmt::format("it discarded {} packets that it could not send in time",
                                     whole(tally->amount)),
              .fix = "look for a stalled receiver or a credit loop beyond this port"});
    }
  }

  // Only the NICs surely count marks: a switch's counters may not be polled, or may stay at 0.
  void check_marks() {
    const Activity pauses = is_switch_port() ? pauses_sent : pauses_received;
    const auto priority = activity_.busiest(pauses);
    if (!priority || activity_.amount(pauses, *priority) < kManyPauses || activity_.reset ||
        activity_.amount(rate_cuts) + activity_.amount(marks_received) +
                activity_.amount(marks_made, *priority) >
            0) {
      return;
    }
    const Tally* cuts = activity_.find(rate_cuts);
    if (cuts == nullptr && is_switch_port() && examination_.dossier.subjects.size() > 1) {
      return;
    }
    Finding finding{.code = "pauses_without_ecn",
                    .severity = cuts == nullptr ? Severity::info : Severity::warning,
                    .message = fmt::format("{} pauses stopped priority {}, and {}",
                                           whole(activity_.amount(pauses, *priority)), *priority,
                                           cuts == nullptr ? "nothing here surely counts ECN marks"
                                                           : "no ECN mark slowed it"),
                    .fix =
                        "have the switches mark this queue with ECN well before they pause, and "
                        "switch DCQCN on in the NICs"};
    if (cuts == nullptr) {
      finding.next_test =
          "the NICs' hw_counters rp_cnp_handled and np_ecn_marked_roce_packets, before and after a "
          "load";
    } else {
      finding.evidence = {cuts->quotes().back()};
    }
    report(*activity_.find(pauses, *priority), std::move(finding));
  }

  void check_host_pauses() {
    const auto priority = activity_.busiest(pausing_peer_us);
    const Seconds paused =
        Microseconds{priority ? activity_.amount(pausing_peer_us, *priority) : 0};
    const bool is_long =
        activity_.interval > Seconds{} && paused > activity_.interval * kLongPausing;
    if (is_long || activity_.amount(storms) > 0) {
      report(is_long ? *activity_.find(pausing_peer_us, *priority) : *activity_.find(storms),
             {.code = "host_pauses",
              .severity = Severity::warning,
              .message = is_long ? fmt::format("it paused its switch for {:.0f}% of the time",
                                               100 * (paused / activity_.interval))
                                 : "it paused its switch for so long that it counted a storm",
              .fix = "look inside the server, which takes data more slowly than it arrives: PCIe, "
                     "ACS, NVLink"});
    }
  }

  void check_sequence() {
    const bool reorders_by_design =
        examination_.fabric != nullptr &&
        examination_.premises.deployment->qos.network(kBackend).transport != Transport::roce;
    const Tally* tally = activity_.find(sequence_errors);
    if (!reorders_by_design && activity_.amount(reordered) > activity_.amount(sequence_errors)) {
      tally = activity_.find(reordered);
    }
    if (tally != nullptr &&
        tally->amount >=
            std::max(kFewestSequenceErrors, kNoticeableLoss * activity_.amount(sent_packets))) {
      report(*tally,
             {.code = "sequence_errors",
              .severity = Severity::warning,
              .message =
                  fmt::format("it counted {} packets lost or out of order", whole(tally->amount)),
              .fix = "find where packets are dropped or reordered on its paths",
              .next_test = "the switches' error and drop counters, before and after a load"});
    }
  }

  void check_requests() {
    if (const double failed =
            activity_.amount(failed_requests) - activity_.amount(flushed_requests);
        failed > 0) {
      report(*activity_.find(failed_requests),
             {.code = "completion_error",
              .severity = Severity::warning,
              .message = fmt::format("{} of its RDMA requests ended in an error", whole(failed)),
              .fix = "read the jobs' logs for the status; a job that was killed leaves some too",
              .next_test = "the same load with NCCL_DEBUG=WARN"});
    }
  }

  Examination& examination_;
  const Subject& subject_;
  const PortActivity& activity_;
  ClassRules rules_;
};

void cover_counters(Examination& examination, const Subject& subject,
                    std::span<const PortActivity> activities) {
  const auto all_nics_count = [&](std::initializer_list<Activity> any_of) {
    const auto nics = std::ranges::count_if(activities, [&](const PortActivity& each) {
      const bool spans_soak = each.interval == Seconds{} || each.interval >= examination.terms.soak;
      return each.port != nullptr && each.port->is_compute &&
             ((traffic_of(each) >= kTellingBytes && spans_soak) ||
              examination.is_faulty(each.port)) &&
             std::ranges::any_of(any_of, [&](Activity kind) { return each.find(kind) != nullptr; });
    });
    return nics > 0 && nics == std::ssize(subject.compute_ports());
  };
  if (all_nics_count({Activity::errors})) {
    examination.cover(Topic::link_errors, subject.id);
  }
  if (all_nics_count({Activity::sequence_errors, Activity::drops})) {
    examination.cover(Topic::qos_counters, subject.id);
  }
  if (std::ranges::any_of(activities, [](const PortActivity& each) {
        return each.find(Activity::errors) != nullptr;
      })) {
    examination.cover(Topic::some_counters, subject.id);
  }
}

// It is the leaf that marks, so where most of its NICs see no marks, the fault is there.
void blame_leaves_for_marks(Examination& examination) {
  const Fabric& fabric = *examination.fabric;
  std::vector<Finding>& findings = examination.result.findings;
  std::map<DeviceId, std::vector<Finding*>> by_leaf;
  for (Finding& finding : findings) {
    if (finding.code == "pauses_without_ecn" && finding.severity != Severity::info &&
        finding.link != kNoId<LinkId>) {
      by_leaf[fabric.links[finding.link].b.device].push_back(&finding);
    }
  }
  for (const auto& [leaf, alike] : by_leaf) {
    const auto nics = std::ranges::count_if(
        fabric.arcs_from(leaf), [&](ArcId arc) { return fabric.is_host(fabric.head(arc).device); });
    if (alike.size() < 2 || 2 * std::ssize(alike) <= nics) {
      continue;
    }
    Finding& first = *alike.front();
    first.message = fmt::format("{} of its {} NICs were paused, and no ECN mark slowed them",
                                alike.size(), nics);
    first.device = fabric.devices[leaf].name;
    first.port.clear();
    first.link = kNoId<LinkId>;
    std::for_each(alike.begin() + 1, alike.end(), [](Finding* each) { each->code.clear(); });
  }
  std::erase_if(findings, [](const Finding& finding) { return finding.code.empty(); });
}

}  // namespace

void check_counters(Examination& examination) {
  for (const auto& [name, subject] : examination.dossier.subjects) {
    auto activities = port_activities(subject);
    const bool knows_roles = !subject.compute_ports().empty() || subject.id != kNoId<DeviceId>;
    std::erase_if(activities, [&](const PortActivity& each) {
      return knows_roles && each.port != nullptr && each.port->is_spare();
    });
    for (const PortActivity& activity : activities) {
      CounterCheck(examination, subject, activity).run();
    }
    check_balance(examination, subject, activities);
    remark_on_snapshots(examination, subject, activities);
    cover_counters(examination, subject, activities);
  }
  if (examination.fabric != nullptr) {
    blame_leaves_for_marks(examination);
  }
}

}  // namespace railfab
