#include "plan/config/configs.h"

#include <fmt/core.h>

#include "plan/config/extra_config.h"
#include "plan/config/renderers.h"

namespace railfab {
namespace {

bool always(const Fabric& /*fabric*/) { return true; }

template <NetworkOs kSystem>
bool runs_system(const Fabric& fabric) {
  return std::ranges::any_of(
      fabric.networks, [](const Network& network) { return network.settings.os.value == kSystem; });
}

bool only_on_request(const Fabric& /*fabric*/) { return false; }

bool has_infiniband(const Fabric& fabric) {
  return std::ranges::count(fabric.networks, Technology::infiniband, &Network::technology) > 0;
}

constexpr auto kTargets = std::to_array<Target>({
    {"frr", render_frr_target, always},
    {"qos", render_qos_target, always},
    {"sonic", render_sonic_target, runs_system<NetworkOs::sonic>},
    {"cumulus", render_cumulus_target, runs_system<NetworkOs::cumulus>},
    {"hosts", render_hosts_target, always},
    {"dhcp", render_dhcp_target, always},
    {"opensm", render_opensm_target, has_infiniband},
    {"containerlab", render_containerlab_target, only_on_request},
    {"netbox", render_netbox_target, only_on_request},
    {"slurm", render_slurm_target, only_on_request},
    {"graphviz", render_graphviz_target, only_on_request},
    {"prometheus", render_prometheus_target, only_on_request},
});

// A device may be named like a file of the whole cluster. `files` are in order of path.
void require_no_folder_named_as_a_file(const std::vector<File>& files) {
  for (const File& file : files) {
    if (file.path.find('/') != std::string::npos) {
      continue;
    }
    const auto next = std::ranges::lower_bound(files, file.path + '/', {}, &File::path);
    if (next != files.end() && next->path.starts_with(file.path + '/')) {
      throw InputError(
          {.code = "repeated_name",
           .cause = fmt::format("the folder of the device {} would replace the file of that name",
                                in_quotes(file.path)),
           .fix = "rename the device"});
    }
  }
}

[[noreturn]] void refuse_empty_target(const Plans& plans, const Target& target) {
  if (target.render == render_dhcp_target) {
    throw InfeasibleError(
        {.code = "nothing_to_render",
         .cause = "the dhcp target needs an inventory, and the spec has none",
         .fix = "add 'inventory: inventory.csv', a list of device, serial and mac"});
  }
  const Network& backend = plans.fabric.networks[kBackend];
  const bool is_infiniband = backend.technology == Technology::infiniband;
  throw InfeasibleError(
      {"nothing_to_render",
       is_infiniband ? plans.spec.backend.technology.where : plans.spec.backend.topology.where,
       fmt::format("the {} target has no file for this cluster, whose backend is {}", target.name,
                   is_infiniband ? "InfiniBand" : "a " + backend.topology),
       is_infiniband ? "use --target opensm, or leave --target out"
                     : "leave --target out, to get what the spec's devices run"});
}

std::vector<Target> needed_targets(const Fabric& fabric) {
  std::vector<Target> needed;
  std::ranges::copy_if(kTargets, std::back_inserter(needed),
                       [&](const Target& target) { return target.is_needed(fabric); });
  return needed;
}

}  // namespace

std::span<const Target> config_targets() { return kTargets; }

std::vector<File> render_targets(const Plans& plans, std::vector<Target> targets,
                                 Warnings& warnings, Progress& progress, EmptyTarget if_empty) {
  if (targets.empty()) {
    if_empty = EmptyTarget::skip;
    targets = needed_targets(plans.fabric);
  }
  std::vector<File> files;
  for (const Target& target : targets) {
    std::vector<File> own = target.render(plans, warnings, progress);
    if (own.empty() && if_empty == EmptyTarget::refuse) {
      refuse_empty_target(plans, target);
    }
    std::ranges::move(own, std::back_inserter(files));
  }
  // Two targets may need the same file, as SONiC needs frr.conf.
  std::ranges::stable_sort(files, {}, &File::path);
  const auto clash = std::ranges::adjacent_find(files, [](const File& a, const File& b) {
    return a.path == b.path && a.content != b.content;
  });
  if (clash != files.end()) {
    throw InfeasibleError(
        {.cause = fmt::format("two targets give {} different port names", clash->path),
         .fix = "set the network's 'os', or render them into folders of their own"});
  }
  files.erase(std::ranges::unique(files, {}, &File::path).begin(), files.end());
  require_no_folder_named_as_a_file(files);
  apply_extra_config(plans, targets, files, warnings);
  return files;
}

std::vector<File> render_what_fits(const Plans& plans, Warnings& warnings, Progress& progress) {
  std::map<std::string, std::string> by_path;
  for (const Target& target : needed_targets(plans.fabric)) {
    try {
      for (File& file : render_targets(plans, {target}, warnings, progress)) {
        by_path.try_emplace(std::move(file.path), std::move(file.content));
      }
    } catch (const InfeasibleError& error) {
      Diagnostic& warning = warnings.emplace_back(error.diagnostic());
      warning.cause = fmt::format("the {} configs are left out: {}", target.name, warning.cause);
    }
  }
  std::vector<File> files;
  files.reserve(by_path.size());
  for (auto& [path, content] : by_path) {
    files.push_back({path, std::move(content)});
  }
  return files;
}

}  // namespace railfab
