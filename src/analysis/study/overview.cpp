#include "analysis/study/overview.h"

#include <fmt/core.h>

namespace railfab {
namespace {

constexpr Bytes kSmallestOfCurve{1 << 10};

void or_note_why_not(std::string_view what, std::string_view command,
                     std::vector<std::string>& notes, const std::function<void()>& work) {
  try {
    work();
  } catch (const TooLarge&) {
    notes.push_back(
        fmt::format("Skipped {}: it is too large to be quick. Use 'railfab {}', with "
                    "--hosts to take part of the cluster.",
                    what, command));
  } catch (const InfeasibleError& error) {
    notes.push_back(fmt::format("Skipped {}: {}.", what, error.diagnostic().cause));
  }
}

}  // namespace

Overview make_overview(const Cluster& cluster, const RunOptions& options, Warnings& warnings,
                       Progress& progress) {
  const Network& backend = cluster.fabric.networks[kBackend];

  RunOptions quick = options;
  quick.most_connections = kQuickConnections;
  const auto runs = standard_runs();

  Overview overview;
  for (const Collective& collective : collectives()) {
    or_note_why_not(
        fmt::format("the {} prediction", collective.name), "simulate", overview.notes, [&] {
          const CollectiveRun curve{&collective,
                                    doubling_sizes(kSmallestOfCurve, runs.front().sizes.back())};
          overview.curves.push_back(predict_collective(cluster, curve, quick, warnings, progress));
        });
  }
  or_note_why_not("the comparison", "compare", overview.notes, [&] {
    Warnings about_other_designs;
    overview.comparison =
        compare(four_steps(cluster.spec, quick), predict_each(runs, about_other_designs, progress),
                about_other_designs);
    if (backend.technology != Technology::ethernet) {
      overview.notes.emplace_back("The comparison runs the same port counts as Ethernet.");
    }
  });
  const bool is_in_startup_file = backend.load_balancing.value == LoadBalancing::adaptive &&
                                  backend.settings.os.value == NetworkOs::cumulus;
  if (backend.load_balancing.value != LoadBalancing::ecmp && !is_in_startup_file &&
      backend.technology == Technology::ethernet) {
    overview.notes.push_back(fmt::format(
        "The prediction assumes {}, which frr.conf does not switch on: it sets up ECMP.",
        row_of(kLoadBalancers, backend.load_balancing.value).name));
  }
  return overview;
}

}  // namespace railfab
