#include "front/app/inputs.h"

#include <fmt/core.h>

#include "analysis/study/timed_faults.h"
#include "core/parallel.h"
#include "core/quantity.h"
#include "front/app/packet_flags.h"
#include "front/app/workload_command.h"
#include "model/spec/env_file.h"
#include "model/spec/nccl_keys.h"
#include "system/os/files.h"
#include "system/os/usable_memory.h"

namespace railfab {
namespace {

constexpr int kMostTrials = 1'000'000;
// Packets cost time in proportion to the size.
constexpr Bytes kUsualPacketSize{64 << 20};
// JSON readers keep whole numbers exactly up to here.
constexpr std::int64_t kLargestSeed = (std::int64_t{1} << 53) - 1;

std::optional<int> optional_integer(const Request& request, std::string_view flag, int most) {
  const auto text = request.find(flag);
  return text ? std::optional(static_cast<int>(parse_integer(*text, flag, {1, most})))
              : std::nullopt;
}

EnvironmentVariable parse_variable(const Text& assignment) {
  const auto equals = assignment.value.find('=');
  if (equals == std::string::npos) {
    throw InputError({"usage", assignment.where, in_quotes(assignment.value) + " is not NAME=VALUE",
                      "write it like NCCL_IB_QPS_PER_CONNECTION=4"});
  }
  // NCCL_ALGO's lists have semicolons. Unlike the spec's variables, these reach no shell.
  const Text value{assignment.value.substr(equals + 1), assignment.where};
  return {checked_variable({assignment.value.substr(0, equals), assignment.where},
                           {replace_all(value.value, ";", ","), value.where})
              .name,
          value};
}

std::vector<Bytes> parse_sizes(const Text& text) {
  const auto ends = split(text.value, ':');
  const Bytes first = parse_size({ends.front(), text.where}, "the size");
  const Bytes last = parse_size({ends.back(), text.where}, "the size");
  if (ends.size() > 2 || last < first) {
    throw InputError({.where = text.where,
                      .cause = in_quotes(text.value) + " is not a rising range of sizes",
                      .fix = "write one size, or a range like 8:8G"});
  }
  return doubling_sizes(first, last);
}

Placement placement_of(const Request& request) {
  const auto count = [&](const char* flag) -> std::optional<Located<int>> {
    const auto number = optional_integer(request, flag, kMostGpus);
    return number ? std::optional(Located<int>{*number, {flag}}) : std::nullopt;
  };
  const auto order = request.find("--placement");
  return {request.find("--hosts"), count("--servers"),
          order ? choose(*order, "the placement", kServerOrders).value : ServerOrder::in_order,
          count("--gpus-per-server")};
}

void require_no_collective_flags(const Request& request) {
  refuse_beside(request, "--flows",
                {"--collective", "--size", "--hosts", "--servers", "--placement",
                 "--gpus-per-server", "--algorithm", "--protocol", "--env", "--env-file"});
}

Predict named_workload(const Request& request, std::vector<CollectiveRun> defaults,
                       Warnings& warnings, Progress& progress) {
  if (request.find("--workload")) {
    return predict_workload_file(request, warnings, progress);
  }
  const auto flows = request.find("--flows");
  if (!flows) {
    return predict_each(collective_runs(request, std::move(defaults)), warnings, progress);
  }
  require_no_collective_flags(request);
  return [file = read_file(flows->value, kLargestFlowFile), &warnings, &progress](
             const Cluster& cluster, const RunOptions& options) {
    return std::vector{
        predict_flows(cluster, flows_in(file, cluster.fabric, warnings), options, progress)};
  };
}

}  // namespace

File load_spec_file(const std::string& path) { return read_file(path, kLargestYamlFile); }

Spec parse_spec(const File& file, const std::vector<Text>& overrides) {
  return read_spec(file, overrides, loader_beside(file));
}

Spec load_spec(const Request& request) {
  return parse_spec(load_spec_file(request.arguments.front()), request.all("--set"));
}

RunOptions run_options(const Request& request, Warnings& warnings) {
  RunOptions options{.qps = optional_integer(request, "--qps", kMostQueuePairs),
                     .trials = optional_integer(request, "--trials", kMostTrials),
                     .threads = optional_integer(request, "--threads", kMostThreads).value_or(0),
                     .memory = usable_memory()};
  if (const auto name = request.find("--lb")) {
    options.load_balancing = {choose(*name, "the load balancing", kLoadBalancers).value,
                              name->where};
  }
  if (const auto name = request.find("--headend")) {
    options.steering.headend = {choose(*name, "the headend", kHeadends).value, name->where};
  }
  options.steering.drained = request.all("--drain");
  if (const auto pxn = request.find("--pxn")) {
    options.pxn = parse_switch(*pxn, "PXN");
  }
  if (const auto seed = request.find("--seed")) {
    options.seed = parse_integer(*seed, "--seed", {0, kLargestSeed});
  }
  options.packets = packet_run(request);
  if (const auto path = request.find("--env-file")) {
    options.env = read_env_file(read_file(path->value, kLargestEnvFile), warnings);
  }
  for (const Text& assignment : request.all("--env")) {
    options.env.push_back(parse_variable(assignment));
  }
  return options;
}

std::vector<CollectiveRun> collective_runs(const Request& request,
                                           std::vector<CollectiveRun> runs) {
  if (const auto name = request.find("--collective")) {
    runs = {{&collective_named(*name), runs.front().sizes}};
  }
  for (CollectiveRun& run : runs) {
    if (const auto sizes = request.find("--size")) {
      run.sizes = parse_sizes(*sizes);
    } else if (packet_run(request)) {
      run.sizes = {kUsualPacketSize};
    }
    run.placement = placement_of(request);
    run.algorithm = request.find("--algorithm");
    if (const auto name = request.find("--protocol"); name && canonical(name->value) != "auto") {
      run.protocol = {choose(*name, "the protocol", kProtocols).value, name->where};
    }
  }
  return runs;
}

std::vector<Flow> flows_in(const File& file, const Fabric& fabric, Warnings& warnings) {
  // While the list doubles, the old one is still there.
  const auto rows = std::ranges::count(file.content, '\n');
  usable_memory().require(total_of({room_to_grow<Flow>(rows), room_to_grow<Flow>(rows / 2)}),
                          "give fewer flows");
  return read_flows(file, fabric, warnings);
}

std::vector<Flow> load_flows(const Request& request, const Fabric& fabric, Warnings& warnings) {
  require_no_collective_flags(request);
  return flows_in(read_file(request.all("--flows").back().value, kLargestFlowFile), fabric,
                  warnings);
}

void refuse_beside(const Request& request, std::string_view given,
                   std::initializer_list<const char*> others) {
  for (const char* flag : others) {
    if (request.find(flag)) {
      throw InputError({"usage",
                        {flag},
                        fmt::format("{} does not go with {}", flag, given),
                        "remove one of the two"});
    }
  }
}

void warn_of_unused_headend(const Fabric& fabric, const RunOptions& options, Warnings& warnings) {
  const auto is_steered = [&](const Network& network) { return plans_paths(network, options); };
  if (options.steering.headend && std::ranges::none_of(fabric.networks, is_steered)) {
    warnings.push_back({"unused_flag", options.steering.headend->where,
                        "a headend has no effect without planned paths", "add --lb srv6"});
  }
}

FaultFlags fault_flags(const Request& request) {
  return {request.all("--fail"), request.all("--slow"), request.all("--corrupt"),
          request.all("--flap"), request.all("--stall")};
}

Predict workload(const Request& request, std::vector<CollectiveRun> defaults, Warnings& warnings,
                 Progress& progress) {
  return [predict = named_workload(request, std::move(defaults), warnings, progress),
          faults = fault_flags(request)](const Cluster& cluster, RunOptions options) {
    apply_faults(cluster, faults, options);
    return predict(cluster, options);
  };
}

WatchedJob watched_job(const Request& request, const Fabric& fabric, Warnings& warnings) {
  if (request.find("--flows")) {
    return {.flows = load_flows(request, fabric, warnings)};
  }
  return {.runs = collective_runs(request, standard_runs())};
}

Simulation simulation_of(const Request& request, const WatchedJob& job, RunOptions options) {
  // Measured; see docs/limits.md.
  constexpr std::int64_t kBytesOfListedFlow = 700;
  if (job.flows.empty()) {
    return {std::move(options), fault_flags(request), job.runs.front()};
  }
  if (request.format == Format::json || request.find("--output")) {
    options.memory.require({std::ssize(job.flows) * kBytesOfListedFlow},
                           "give fewer flows, or leave out --json and -o");
  }
  return {std::move(options), fault_flags(request), {}, &job.flows};
}

}  // namespace railfab
