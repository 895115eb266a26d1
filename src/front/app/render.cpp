#include <filesystem>

#include "analysis/study/deployment.h"
#include "front/app/earlier_render.h"
#include "front/app/inputs.h"
#include "front/app/outputs.h"
#include "front/app/traffic_input.h"
#include "front/report/change_report.h"
#include "front/report/render_report.h"
#include "plan/config/configs.h"
#include "plan/config/nccl_env.h"
#include "system/store/job_file.h"

namespace railfab {
namespace {

std::vector<Target> requested_targets(const Request& request) {
  const auto known = config_targets();
  std::vector<Named<std::size_t>> names;
  for (const Target& target : known) {
    names.push_back({target.name, names.size()});
  }
  std::vector<Target> targets;
  for (const Text& flag : request.all("--target")) {
    for (const std::string& word : split(flag.value, ',')) {
      targets.push_back(known[choose({word, flag.where}, "--target", names).value]);
    }
  }
  return targets;
}

DeployedPaths admitted_paths(const Cluster& cluster, const Text& path, Warnings& warnings) {
  JobFile file(path.value, cluster, Access::read, warnings);
  if (file.state.is_outdated) {
    throw InfeasibleError({"spec_changed",
                           {path.value},
                           "the spec has changed since these routes were planned",
                           "'railfab jobs repair' updates them"});
  }
  DeployedPaths paths;
  for (AdmittedJob& job : file.state.jobs) {
    std::ranges::move(file.state.routes_of(job), std::back_inserter(paths.routes));
  }
  std::ranges::sort(paths.routes);
  const auto repeats = std::ranges::unique(paths.routes, {}, &HeadendRoute::match);
  paths.routes.erase(repeats.begin(), repeats.end());
  return paths;
}

// Every flag but these describes a workload.
std::optional<std::string> first_workload_flag(const Request& request) {
  constexpr auto kOthers = std::to_array<std::string_view>(
      {"--output", "--target", "--drain", "--set", "--state", "--json", "--headend", "--since"});
  for (const auto& [name, values] : request.flags) {
    if (!values.empty() && std::ranges::count(kOthers, name) == 0) {
      return name;
    }
  }
  return std::nullopt;
}

DeployedPaths requested_paths(const Request& request, const Cluster& cluster, Warnings& warnings,
                              Progress& progress) {
  const RunOptions options = run_options(request, warnings);
  const auto flag = first_workload_flag(request);
  if (const auto state = request.find("--state")) {
    refuse_beside(request, "--state", {flag ? flag->c_str() : "--headend"});
    return admitted_paths(cluster, *state, warnings);
  }
  if (!flag) {
    return default_paths(cluster, options, warnings, progress);
  }
  return paths_for_traffic(cluster, load_traffic(request, cluster, options, warnings, progress),
                           options, warnings, progress);
}

// The other flags describe the new render only.
EarlierRender earlier_render(const std::string& source, const std::vector<Target>& targets,
                             const std::vector<File>& later, const InventorySpec& inventory,
                             Warnings& warnings, Progress& progress) {
  std::error_code no_such_path;
  if (std::filesystem::is_directory(source, no_such_path)) {
    return read_earlier_render(source, later, warnings, progress);
  }
  Warnings told_before;
  Spec spec = parse_spec(load_spec_file(source), {});
  spec.inventory.skips_unknown_devices = true;
  if (std::filesystem::equivalent(spec.inventory.list.path, inventory.list.path, no_such_path)) {
    warnings.push_back({"same_inventory",
                        {inventory.list.path},
                        "both specs name this list, so a row that has changed goes unseen",
                        "to replace a device, give --since the last output folder"});
  }
  const Cluster cluster(std::move(spec), told_before);
  const Deployment deployment(cluster, told_before);
  return {source, render_targets(deployment.plans(), targets, told_before, progress)};
}

}  // namespace

std::string run_render(const Request& request, Warnings& warnings, Progress& progress) {
  const std::vector<Target> targets = requested_targets(request);
  const Cluster cluster(load_spec(request), warnings);
  const Deployment deployment(cluster, warnings, request.all("--drain"),
                              requested_paths(request, cluster, warnings, progress));
  // The NICs carry the switches' policy. `build` and the lab take the hosts' files without it.
  if (std::ranges::count(targets, "hosts", &Target::name) > 0) {
    deployment.qos.check();
  }
  std::vector<File> files =
      render_targets(deployment.plans(), targets, warnings, progress, EmptyTarget::refuse);
  if (std::ranges::count(files, "nccl.env", &File::path) > 0) {
    warn_of_other_rdma_nics(deployment.plans(), warnings);
  }
  const std::string folder = request.find("--output")->value;
  const auto since = request.find("--since");
  if (!since) {
    write_outputs(request, files, warnings, progress);
    return format_render(folder, files, request.format);
  }
  const ChangePlan plan = plan_change(
      earlier_render(since->value, targets, files, cluster.spec.inventory, warnings, progress),
      files, deployment.plans(), request.arguments.front(), warnings, progress);
  std::ranges::move(patch_files(plan), std::back_inserter(files));
  std::ranges::move(change_plan_files(plan), std::back_inserter(files));
  write_outputs(request, files, warnings, progress);
  return format_change(folder, files, plan, request.format);
}

}  // namespace railfab
