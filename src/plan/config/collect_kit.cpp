#include "plan/config/collect_kit.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "core/host_list_writer.h"
#include "core/shell.h"
#include "model/fabric/naming.h"
#include "plan/config/collect_mpijob.h"
#include "plan/config/host_network.h"
#include "plan/config/nccl_env.h"

namespace railfab {

std::string_view collect_sh_text();
std::string_view gather_sh_text();
std::string_view launch_sh_text();
std::string_view rank_sh_text();
std::string_view run_tests_sh_text();
std::string_view drill_sh_text();
std::string_view submit_slurm_sh_text();
std::string_view submit_kubernetes_sh_text();

namespace {

// Long beside the minute that NCCL may take to start, so that the soak is mostly load.
constexpr Seconds kSoakRun{300};
// A round takes under a minute; the job's time limit leaves room for slow starts.
constexpr Seconds kRoundAllowance{180};
// For the snapshots, alltoall, and the soak's last run.
constexpr Seconds kJobAllowance{1800};

File plan_file(const Fabric& fabric, const TestPlan& plan, std::vector<TestKindCount>& counts) {
  std::string text =
      "# Written by railfab: KIND ROUND RAIL PEER_RAIL SERVER...\n"
      "# The runs of one kind and round go at once. A rail of - stands for all GPUs and NICs.\n";
  const auto rail_word = [](int rail) { return rail == kNoLabel ? "-" : std::to_string(rail); };
  const auto add = [&](std::string_view kind, std::span<const TestRound> rounds) {
    TestKindCount& count = counts.emplace_back(TestKindCount{kind});
    for (const TestRound& round : rounds) {
      ++count.rounds;
      count.runs += std::ssize(round);
      for (const PlannedTest& test : round) {
        text += fmt::format("{} {} {} {} {}\n", kind, count.rounds, rail_word(test.rail),
                            rail_word(test.peer_rail),
                            fmt::join(plain_names(fabric, test.servers), " "));
      }
    }
  };
  add("perftest", plan.perftests);
  add("pair", plan.pairs);
  add("cross", plan.cross);
  add("uplinks", plan.uplinks);
  add("smallest", plan.smallest_groups);
  add("group", plan.groups);
  add("whole", {&plan.whole, 1});
  return {"plan.txt", std::move(text)};
}

std::string bash_array(std::string_view name, std::vector<std::string> words) {
  std::ranges::transform(words, words.begin(), shell_word);
  return fmt::format("{}=({})\n", name, fmt::join(words, " "));
}

std::string nic_settings(const Plans& plans, DeviceId server) {
  const Fabric& fabric = plans.fabric;
  const Network& backend = fabric.networks[kBackend];
  std::vector<std::string> devices;
  std::vector<std::string> interfaces;
  std::vector<std::string> gpus;
  BitRate link_speed;
  devices.reserve(plans.spec.hosts.rdma_devices.size());
  for (const Text& name : plans.spec.hosts.rdma_devices) {
    devices.push_back(name.value);
  }
  for (const NicId nic : fabric.nics_of(server, kBackend)) {
    gpus.push_back(std::to_string(index_of(fabric.gpu_of(nic)) % fabric.servers.gpus));
    for (const LinkId link : fabric.nics[nic].links) {
      interfaces.push_back(linux_interface_name(plans.spec, fabric, upward(link)));
      link_speed = fabric.links[link].speed;
    }
  }
  const bool shares_scale_up = fabric.servers.scale_up.gpus.value > fabric.servers.gpus;
  return fmt::format(
      "gpus={}\nrails={}\nlink_layer={}\nlink_gbps={}\ngid_start={}\n"
      "# By rail, then by port. Without rdma_devices, rank.sh looks for them.\n{}{}{}"
      "# Where NVLink joins servers, pairs are kept off it, and log their way to the NIC.\n"
      "pair_settings={}\n",
      fabric.servers.gpus, gpus.size(),
      backend.technology == Technology::ethernet ? "Ethernet" : "InfiniBand", link_speed.gbps(),
      backend.settings.has_ipv4() ? "0000:0000:0000:0000:0000:ffff" : "'[1-9a-f]'",
      bash_array("rdma_devices", devices), bash_array("interfaces", interfaces),
      bash_array("gpu_of_rail", gpus),
      shell_word(shares_scale_up ? "NCCL_MNNVL_ENABLE=0 NCCL_DEBUG=INFO" : ""));
}

std::string load_settings(const Plans& plans, std::span<const TestKindCount> counts) {
  const AcceptanceSpec& terms = plans.spec.acceptance;
  const Network& backend = plans.fabric.networks[kBackend];
  // The sizes double, and must end at the accepted one or above.
  const auto size = std::bit_ceil(static_cast<std::uint64_t>(terms.size.count));
  // An all_reduce sends its size twice, and nccl-tests runs it in place and out of place.
  const Seconds iteration{4 * static_cast<double>(size) /
                          (backend.nic_speed * backend.nics_per_server).bytes_per_second()};
  // More would take longer than planned at small sizes, where latency counts.
  constexpr double kMostIterations = 100'000;
  Seconds limit = terms.soak + kJobAllowance;
  for (const TestKindCount& count : counts) {
    limit += kRoundAllowance * static_cast<double>(count.rounds);
  }
  return fmt::format(
      "size_bytes={}\nsoak_s={:.0f}\nsoak_iterations={:.0f}\ntime_limit_minutes={}\n", size,
      std::ceil(terms.soak.count()),
      std::clamp(std::min(terms.soak, kSoakRun) / iteration, 1.0, kMostIterations),
      std::chrono::ceil<std::chrono::minutes>(limit).count());
}

std::string drill_settings(const Plans& plans, const OperatorDrills& planned) {
  std::string text = fmt::format(
      "job_recovery_s={:.0f}\n"
      "declare -A drill_target=() drill_failure=() drill_repair=() pings_from=()\n",
      std::ceil(plans.spec.acceptance.job_recovery.count()));
  for (const OperatorDrill& drill : planned.drills) {
    text += fmt::format("drill_target[{0}]={1}\ndrill_failure[{0}]={2}\ndrill_repair[{0}]={3}\n",
                        row_of(kDrillKinds, drill.kind).name, shell_word(drill.target),
                        shell_word(drill.failure), shell_word(drill.repair));
  }
  for (const auto& [server, pairs] : planned.pings) {
    text += fmt::format("pings_from['{}']='{}'\n", plain_name(plans.fabric.devices[server].name),
                        fmt::join(pairs, " "));
  }
  return text;
}

// InfiniBand's switches have no shell to run collect.sh in; ibnetdiscover speaks for them.
std::string switches_with_shells(const Fabric& fabric) {
  std::string text;
  for (const Network& network : fabric.networks) {
    for (const DeviceId id : network.switches) {
      if (network.technology == Technology::ethernet && fabric.chassis(id) == id) {
        text += plain_name(fabric.devices[id].name) + '\n';
      }
    }
  }
  return text;
}

void warn_of_gaps_in_tests(const Plans& plans, const TestPlan& plan, const CollectKit& kit,
                           Warnings& warnings) {
  if (plans.spec.hosts.rdma_devices.empty()) {
    warnings.push_back({"unnamed_nics", plans.spec.network_at(0).where,
                        "the spec does not name the backend's RDMA devices, so the tests find them "
                        "by their interfaces, or else take the PCI order for the rails' order",
                        "list them in hosts.rdma_devices, as ibdev2netdev names them"});
  }
  const auto is_too_small = [](const PlannedTest& test) { return test.servers.size() < 3; };
  if (std::ranges::any_of(plan.whole, is_too_small)) {
    warnings.push_back({.code = "few_servers",
                        .cause = "with under three servers, a slow run does not tell which is bad",
                        .fix = "test three or more together"});
  }
  if (kit.drills.empty() && !plans.spec.acceptance.drills.empty() &&
      plans.fabric.networks[kBackend].tiers.size() > 1) {
    warnings.push_back(
        {.code = "no_drills",
         .cause = "no traffic of these servers crosses a spine, so there is no drill",
         .fix = "test servers under two leaves or more"});
  }
}

}  // namespace

CollectKit plain_collect_kit() {
  return {{{"collect.sh", std::string(collect_sh_text())},
           {"gather.sh", std::string(gather_sh_text())}}};
}

CollectKit collect_kit(const Plans& plans, const CollectOptions& options, Warnings& warnings) {
  const Fabric& fabric = plans.fabric;
  require_fitting_host_names(plans.spec, fabric);
  const TestPlan plan = plan_tests(fabric, options.servers);
  const OperatorDrills drills = plan_operator_drills(plans, plan.whole.front().servers);
  const std::vector<std::string> names = plain_names(fabric, options.servers);
  const bool is_slurm = options.scheduler == JobScheduler::slurm;

  CollectKit kit = plain_collect_kit();
  kit.servers = std::ssize(names);
  kit.soak = plans.spec.acceptance.soak;
  kit.drills = drills.drills;
  const auto add = [&](const char* path, std::string_view text) {
    if (!text.empty()) {
      kit.files.push_back({path, std::string(text)});
    }
  };
  add("switches.txt", switches_with_shells(fabric));
  add("submit.sh", is_slurm ? submit_slurm_sh_text() : submit_kubernetes_sh_text());
  add("mpijob.yaml", is_slurm ? "" : render_mpijob(names, fabric.servers.gpus, options.image));
  add("run-tests.sh", run_tests_sh_text());
  add("drill.sh", kit.drills.empty() ? "" : drill_sh_text());
  add("launch.sh", launch_sh_text());
  add("rank.sh", rank_sh_text());
  add("nccl.env", render_nccl_env(plans, warnings));
  kit.files.push_back(plan_file(fabric, plan, kit.tests));
  add("settings.sh", fmt::format("# shellcheck shell=bash disable=SC2034\n"
                                 "# Written by railfab from the spec, for the scripts beside it.\n"
                                 "scheduler={}\n{}host_list={}\n{}\n{}\n{}\n{}",
                                 row_of(kJobSchedulers, options.scheduler).name,
                                 is_slurm ? "" : fmt::format("ssh_port={}\n", kWorkerSshPort),
                                 shell_word(compact_host_list(names)), bash_array("servers", names),
                                 nic_settings(plans, options.servers.front()),
                                 load_settings(plans, kit.tests), drill_settings(plans, drills)));
  warn_of_gaps_in_tests(plans, plan, kit, warnings);
  return kit;
}

}  // namespace railfab
