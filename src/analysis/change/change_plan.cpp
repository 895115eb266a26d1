#include "analysis/change/change_plan.h"

#include <fmt/core.h>

#include "analysis/change/replacement.h"
#include "analysis/change/service_steps.h"
#include "analysis/change/traffic_facts.h"
#include "analysis/diagnose/device_names.h"
#include "core/parallel.h"
#include "model/fabric/naming.h"

namespace railfab {
namespace {

/// The device whose setup holds the file; empty for any other.
std::string owner_of(std::string_view path) {
  const auto slash = path.find('/');
  return slash != std::string_view::npos && is_setup_file(path.substr(slash + 1))
             ? std::string(path.substr(0, slash))
             : "";
}

struct SortedFiles {
  explicit SortedFiles(const std::vector<File>& files) {
    for (const auto& [path, content] : files) {
      if (const std::string owner = owner_of(path); owner.empty()) {
        shared.emplace(path, content);
      } else {
        devices[owner].emplace(path.substr(owner.size() + 1), content);
      }
    }
  }

  const FileTexts& of(const std::string& device) const {
    static const FileTexts kNone;
    const auto found = devices.find(device);
    return found == devices.end() ? kNone : found->second;
  }

  std::map<std::string, FileTexts> devices;
  FileTexts shared;
};

/// What the other devices' steps need to know of one.
struct DeviceOutline {
  std::string name;
  bool is_transit = false;
  bool was_drained = false;
  bool is_drained = false;
  bool has_risks = false;
};

class ChangePlanner {
 public:
  ChangePlanner(const EarlierRender& earlier, const std::vector<File>& files, const Plans& plans,
                const std::string& spec_path)
      : source_(earlier.source),
        spec_path_(spec_path),
        plans_(plans),
        ids_(plans.fabric),
        before_(earlier.files),
        after_(files),
        swaps_(
            swapped_boxes({source_ + "/management.csv", text_of(before_.shared, "management.csv")},
                          {"management.csv", text_of(after_.shared, "management.csv")})) {}

  ChangePlan plan(Warnings& warnings, Progress& progress) {
    leave_out_unless_in_both(true, warnings);
    leave_out_unless_in_both(false, warnings);
    const std::vector<DeviceOutline> outlines = outline_devices(progress);
    std::vector<ChangeSteps> steps(outlines.size());
    parallel_for(outlines.size(), 0, [&](std::size_t index) {
      progress.check();
      steps[index] = steps_of(outlines[index]);
    });
    steps.push_back(service_steps(before_.shared, after_.shared));
    ChangePlan plan{.other_files = other_files()};
    for (ChangeSteps& own : steps) {
      std::ranges::move(own, std::back_inserter(plan.steps));
    }
    std::ranges::stable_sort(plan.steps, {}, &ChangeStep::phase);
    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
      plan.steps[i].folder = fmt::format(
          "{}/{}-{}", kPatchFolder,
          numbered_name("", static_cast<int>(i), static_cast<int>(plan.steps.size()), 2),
          plan.steps[i].device);
    }
    return plan;
  }

 private:
  // A render with other targets lacks all hosts, or all switches.
  void leave_out_unless_in_both(bool are_hosts, Warnings& warnings) {
    const auto is_one = [&](const auto& device) {
      return (system_of(device.second) == DeviceSystem::host) == are_hosts;
    };
    if (std::ranges::none_of(after_.devices, is_one)) {
      std::erase_if(before_.devices, is_one);
    } else if (std::ranges::none_of(before_.devices, is_one)) {
      std::erase_if(after_.devices, is_one);
      warnings.push_back({"not_compared",
                          {source_},
                          fmt::format("it gives no files for {}, so they get no patches",
                                      are_hosts ? "hosts" : "switches"),
                          "render both with the same --target, or install the new files whole"});
    }
  }

  // The exact name only: a domain would make `leaf01.old` the fabric's `leaf01`.
  DeviceId id_of(const std::string& name) const {
    return ids_.contains(to_lower(name)) ? ids_.find(name) : kNoId<DeviceId>;
  }

  /// The top tier first, so that routes have somewhere to go; hosts last.
  std::vector<std::string> names_in_order() const {
    std::set<std::string> all;
    const auto add_names = [&](const auto& by_name) {
      for (const auto& entry : by_name) {
        all.insert(entry.first);
      }
    };
    add_names(before_.devices);
    add_names(after_.devices);
    add_names(swaps_);
    std::vector<std::string> names(all.begin(), all.end());
    std::ranges::sort(names, naturally_before);
    std::ranges::stable_sort(names, std::greater{}, [&](const std::string& name) {
      const DeviceId id = id_of(name);
      // Of the devices that go, hosts go first.
      return id != kNoId<DeviceId> ? plans_.fabric.devices[id].tier
                                   : static_cast<int>(before_.of(name).contains("network.sh"));
    });
    return names;
  }

  void require_same_targets(const FileTexts& before, const FileTexts& after) const {
    const auto is_for_lab = [](const FileTexts& files) {
      return system_of(files) == DeviceSystem::frr &&
             text_of(files, "links.sh").find("for the lab only") != std::string::npos;
    };
    if (!before.empty() && !after.empty() && system_of(before) != system_of(after) &&
        (is_for_lab(before) || is_for_lab(after))) {
      throw InputError({"usage",
                        {source_},
                        "it was rendered with other targets: one side has only the lab's files",
                        "give the same --target as then, or give --since the old spec"});
    }
  }

  SetupChange read_change(const std::string& name) const {
    FileTexts before = before_.of(name);
    FileTexts after = after_.of(name);
    require_same_targets(before, after);
    // network.sh has all that railfab puts in netplan.yaml, and has a live patch.
    if (text_of(before, "network.sh") != text_of(after, "network.sh")) {
      before.erase("netplan.yaml");
      after.erase("netplan.yaml");
    }
    return {name, read_device_setup(source_ + '/' + name, before), read_device_setup(name, after)};
  }

  bool has_only_switches_as_peers(const DeviceSetup& old) const {
    return old.is_switch() && std::ranges::all_of(traffic_facts(old).ports, [&](const auto& port) {
             const std::string& peer = port.second.peer;
             const DeviceSystem system =
                 system_of(before_.of(plain_name(peer.substr(0, peer.find(':')))));
             return system != DeviceSystem::none && system != DeviceSystem::host;
           });
  }

  DeviceOutline outline_of(const std::string& name) const {
    const DeviceId id = id_of(name);
    DeviceOutline outline{name, id != kNoId<DeviceId> && plans_.fabric.devices[id].tier > 1};
    if (id != kNoId<DeviceId> && (plans_.fabric.is_host(id) || is_unchanged(name))) {
      outline.was_drained = outline.is_drained = std::ranges::binary_search(plans_.drained, id);
      return outline;
    }
    const SetupChange change = read_change(name);
    outline.is_transit =
        outline.is_transit || (id == kNoId<DeviceId> && has_only_switches_as_peers(change.from));
    outline.was_drained = change.from.is_drained || !change.from.is_switch();
    outline.is_drained = change.to.is_drained || !change.to.is_switch();
    outline.has_risks = change.from.is_switch() && change.to.is_switch() &&
                        !traffic_risks(change.from, change.to, {}).empty();
    return outline;
  }

  bool is_unchanged(const std::string& name) const {
    return before_.of(name) == after_.of(name) && !swaps_.contains(name);
  }

  std::vector<DeviceOutline> outline_devices(Progress& progress) {
    const std::vector<std::string> names = names_in_order();
    std::vector<DeviceOutline> outlines(names.size());
    parallel_for(names.size(), 0, [&](std::size_t index) {
      progress.check();
      outlines[index] = outline_of(names[index]);
    });
    for (const DeviceOutline& device : outlines) {
      const bool stays = after_.devices.contains(device.name);
      if (device.is_transit && (device.was_drained || (device.is_drained && stays))) {
        idle_.early.insert(device.name);
      }
      if (device.is_transit && device.is_drained) {
        idle_.late.insert(device.name);
      }
      if (device.has_risks) {
        risky_.insert(device.name);
      }
    }
    return outlines;
  }

  std::string name_across(ArcId arc) const {
    return plain_name(plans_.fabric.devices[plans_.fabric.head(arc).device].name);
  }

  bool has_detour(DeviceId id) const {
    const Fabric& fabric = plans_.fabric;
    return std::ranges::all_of(fabric.arcs_from(id), [&](ArcId down) {
      return fabric.rises(down) ||
             std::ranges::any_of(fabric.arcs_from(fabric.head(down).device), [&](ArcId up) {
               return fabric.rises(up) && fabric.head(up).device != id &&
                      !idle_.early.contains(name_across(up));
             });
    });
  }

  ChangeSteps steps_of(const DeviceOutline& outline) const {
    if (is_unchanged(outline.name)) {
      return {};
    }
    SetupChange change = read_change(outline.name);
    change.is_transit = outline.is_transit;
    const DeviceId id = id_of(outline.name);
    if (id != kNoId<DeviceId> && change.is_transit && change.to.is_switch()) {
      change.has_detour = has_detour(id);
      // Planned paths do not follow BGP, and a link whose two ends both change is down in between.
      change.drain_suffices = change.has_detour && !plans_.srv6_of(id).has_static_routes() &&
                              std::ranges::none_of(plans_.fabric.arcs_from(id), [&](ArcId arc) {
                                return risky_.contains(name_across(arc));
                              });
    }
    const auto swap = swaps_.find(outline.name);
    return swap == swaps_.end() || id == kNoId<DeviceId>
               ? device_steps(std::move(change), idle_)
               : replacement_steps(change, swap->second, plans_, id, spec_path_);
  }

  std::vector<std::string> other_files() const {
    std::vector<std::string> paths;
    for (const auto& [path, content] : after_.shared) {
      if (!is_service_file(path) && !path.ends_with("/ztp.sh") && before_.shared.contains(path) &&
          text_of(before_.shared, path) != content) {
        paths.push_back(path);
      }
    }
    return paths;
  }

  const std::string& source_;
  const std::string& spec_path_;
  const Plans& plans_;
  const DeviceNames ids_;
  SortedFiles before_;
  SortedFiles after_;
  const std::map<std::string, BoxSwap> swaps_;
  IdleSwitches idle_;
  std::set<std::string> risky_;
};

}  // namespace

bool is_patched_file(std::string_view path) {
  return !owner_of(path).empty() || is_service_file(path);
}

ChangePlan plan_change(const EarlierRender& earlier, const std::vector<File>& files,
                       const Plans& plans, const std::string& spec_path, Warnings& warnings,
                       Progress& progress) {
  if (DeviceNames(plans.fabric).contains(std::string(kPatchFolder))) {
    throw InputError({.code = "repeated_name",
                      .cause = fmt::format("the device {} has the name of the patches' folder",
                                           in_quotes(kPatchFolder)),
                      .fix = "rename the device"});
  }
  return ChangePlanner(earlier, files, plans, spec_path).plan(warnings, progress);
}

std::vector<File> patch_files(const ChangePlan& plan) {
  std::vector<File> files;
  for (const ChangeStep& step : plan.steps) {
    for (const PatchScript* script : {&step.apply, &step.rollback}) {
      for (File& file : script->files(step.place.empty() ? step.device : step.place)) {
        files.push_back({step.folder + '/' + file.path, std::move(file.content)});
      }
    }
  }
  return files;
}

}  // namespace railfab
