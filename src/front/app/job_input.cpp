#include "front/app/job_input.h"

#include <cctype>

#include "analysis/study/path_study.h"
#include "core/host_list.h"
#include "front/app/inputs.h"
#include "front/app/parallelism_flag.h"
#include "front/app/traffic_input.h"
#include "plan/workload/placement.h"

namespace railfab {

namespace {

// `gpu[014-015]`, or `gpu[014-015]:nic0` for that port of each.
std::vector<std::string> names_in_outage_list(const std::string& argument, const Fabric& fabric) {
  const std::string list = argument.substr(0, argument.find(':'));
  if (list.find_first_of("[,") == std::string::npos || list.find('=') != std::string::npos ||
      std::ranges::find(fabric.devices, list, &Device::name) != fabric.devices.end()) {
    return {argument};
  }
  auto names = expand_host_list({list, {"NAME"}}, fabric.devices.size());
  for (std::string& name : names) {
    name += argument.substr(list.size());
  }
  return names;
}

}  // namespace

std::string job_name_argument(const Request& request) {
  constexpr std::size_t kLongest = 128;
  const std::string& name = request.arguments[1];
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("-_.+:/@").find(static_cast<char>(c)) != std::string::npos;
  };
  if (name.empty() || name.size() > kLongest || !std::ranges::all_of(name, is_plain)) {
    throw InputError({.where = {"JOB"},
                      .cause = in_quotes(name) + " is not a job's name",
                      .fix = "use up to 128 letters, digits and -_.+:/@"});
  }
  return name;
}

std::string job_state_path(const Request& request) {
  const Text path = request.all("--state").back();
  if (path.value.empty() || path.value == "-") {
    throw InputError(
        {"bad_path", path.where, "the state must be a file", "name one, like jobs.db"});
  }
  return path.value;
}

AdmittedJob requested_job(const Request& request, const Cluster& cluster, Warnings& warnings,
                          Progress& progress) {
  std::string name = job_name_argument(request);
  // Flows follow from the healthy fabric, so that a retry during an outage asks for the same.
  const RunOptions options = run_options(request, warnings);
  const Steering steering = steering_for(cluster, kBackend, options.steering);
  if (steering.paths_per_flow > 1) {
    warnings.push_back({"one_path", cluster.spec.paths.port_ranges.where,
                        "an admitted job's flows get one path each, whatever their source port",
                        "use 'railfab paths' for ranges of ports"});
  }
  const auto hosts = request.find("--hosts");
  const auto training = job_of_parallelism(
      request, cluster.fabric, hosts ? std::ssize(find_servers(cluster.fabric, hosts)) : 0);
  std::vector<JobFlow> flows;
  for (const Traffic& traffic :
       training ? workload_traffic(cluster, {*training}, hosts, options, warnings, progress)
                : load_traffic(request, cluster, options, warnings, progress)) {
    flows.insert(flows.end(), traffic.flows.begin(), traffic.flows.end());
  }
  // Measured, with its route, its row in the state and what is printed; see docs/limits.md.
  const std::int64_t bytes_of_flow = request.format == Format::json ? 2800 : 1000;
  options.memory.require({std::ssize(flows) * bytes_of_flow}, plan_less(1));
  warn_of_flows_between_tenants(cluster.fabric, flows, warnings);
  // A collective holds its GPUs even if they send nothing over the network.
  std::vector<GpuId> gpus;
  if (!training && !request.find("--flows") && !request.find("--workload")) {
    const Placement placement = collective_runs(request, standard_runs()).front().placement;
    gpus = gpus_on(cluster.fabric, place_servers(cluster.fabric, placement, options.seed),
                   placement.gpus_per_server);
  }
  return arriving_job(cluster.fabric, std::move(name), steering.headend, std::move(gpus), flows);
}

std::vector<Outage> named_outages(const Request& request, const Cluster& cluster) {
  std::vector<Text> names;
  for (const std::string& argument : std::span(request.arguments).subspan(1)) {
    for (std::string& name : names_in_outage_list(argument, cluster.fabric)) {
      names.push_back({std::move(name), {"NAME"}});
    }
  }
  const bool is_drain = request.find("--drain").has_value();
  const auto faults = read_faults(cluster, names);
  std::vector<Outage> outages;
  for (std::size_t i = 0; i < faults.size(); ++i) {
    if (faults[i].devices.empty() && faults[i].links.empty()) {
      throw InputError({.where = names[i].where,
                        .cause = in_quotes(names[i].value) + " takes down no device and no link",
                        .fix = "name a device or a device:port"});
    }
    for (const DeviceId device : faults[i].devices) {
      outages.push_back({.device = device, .is_drain = is_drain});
    }
    for (const LinkId link : faults[i].links) {
      outages.push_back({.link = link, .is_drain = is_drain});
    }
  }
  return outages;
}

}  // namespace railfab
