#include "plan/config/extra_config.h"

#include <fmt/core.h>

#include <atomic>
#include <set>
#include <unordered_set>

#include "core/host_list.h"
#include "core/parallel.h"
#include "model/fabric/naming.h"
#include "plan/config/extra_merge.h"

namespace railfab {
namespace {

// Which target makes a file, to tell a misspelt rule from one for a target that was not asked for.
constexpr auto kFileTargets = std::to_array<Named<std::string_view>>({
    {"frr.conf", "frr"},
    {"daemons", "frr"},
    {"links.sh", "frr"},
    {"overlay.sh", "frr"},
    {"srv6.sh", "frr"},
    {"config_db.json", "sonic"},
    {"hash_seed.json", "sonic"},
    {"frr-sonic.conf", "sonic"},
    {"ztp.json", "sonic"},
    {"ztp.sh", "sonic"},
    {"startup.yaml", "cumulus"},
    {"dnsmasq.conf", "dhcp"},
    {"qos.json", "qos"},
    {"netplan.yaml", "hosts"},
    {"network.sh", "hosts"},
    {"sysctl.conf", "hosts"},
    {"nic-setup.sh", "hosts"},
    {"paths.json", "hosts"},
    {"nccl.env", "hosts"},
    {"opensm.conf", "opensm"},
    {"opensm-nvidia.conf", "opensm"},
    {"partitions.conf", "opensm"},
    {"root-guids.conf", "opensm"},
    {"node-name-map", "opensm"},
    {"fabric.clab.yml", "containerlab"},
    {"topology.conf", "slurm"},
    {"topology-block.conf", "slurm"},
    {"ports.prom", "prometheus"},
    {"rules.yml", "prometheus"},
    {"dashboard.json", "prometheus"},
});

std::string_view target_of_file(const Text& file) {
  const auto& row = choose(file, "extra_config.file", kFileTargets);
  if (row.name != file.value) {
    throw InputError({"unknown_name", file.where,
                      fmt::format("there is no file {}", in_quotes(file.value)),
                      fmt::format("did you mean {}?", row.name)});
  }
  return row.value;
}

bool is_among(std::span<const Target> targets, std::string_view name) {
  return std::ranges::any_of(targets, [&](const Target& target) {
    return target.name == name ||
           (target.name == "containerlab" && (name == "frr" || name == "hosts"));
  });
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// `leaf` is that of every network, and `storage-leaf` that of one.
std::vector<std::string> roles_of_device(const Fabric& fabric, const Device& device) {
  if (device.tier == 0) {
    return {device.role};
  }
  return {device.role, fabric.networks[device.network].name + '-' + device.role};
}

class ExtraRules {
 public:
  explicit ExtraRules(const Plans& plans)
      : plans_(plans), rules_(plans.spec.extra_config), is_used_(rules_.size()) {
    std::set<std::string> roles;
    for (const DeviceId id : plans.fabric.devices.ids()) {
      const Device& device = plans.fabric.devices[id];
      by_folder_.emplace(plain_name(device.name), id);
      std::ranges::copy(roles_of_device(plans.fabric, device), std::inserter(roles, roles.end()));
    }
    const std::vector known(roles.begin(), roles.end());
    for (const ExtraConfig& rule : rules_) {
      targets_.push_back(target_of_file(rule.file));
      roles_.push_back(rule.role.value.empty()
                           ? ""
                           : known[choose_index(rule.role, "extra_config.role", known)]);
      devices_.push_back(listed_devices(rule.devices));
    }
  }

  void apply(File& file) {
    const DeviceId device = owner_of(file);
    for (std::size_t index = 0; index < rules_.size(); ++index) {
      const ExtraConfig& rule = rules_[index];
      if (rule.file.value != base_name(file.path) || !selects(index, device)) {
        continue;
      }
      std::vector<std::string> under;
      under.reserve(rule.under.value.size());
      for (const std::string& block : rule.under.value) {
        under.push_back(filled_in({block, rule.under.where}, device).value);
      }
      if (add_to_file(file, filled_in(rule.lines, device), under)) {
        is_used_[index] = true;
      }
    }
  }

  void require_all_used(std::span<const Target> targets) const {
    for (std::size_t index = 0; index < rules_.size(); ++index) {
      if (!is_used_[index] && is_among(targets, targets_[index])) {
        throw InputError(unused_rule(rules_[index]));
      }
    }
  }

  // SONiC takes only frr.conf of the frr target's files, and Cumulus Linux none.
  void warn_of_lab_only_lines(std::span<const File> files, Warnings& warnings) const {
    for (std::size_t index = 0; index < rules_.size(); ++index) {
      if (targets_[index] != "frr") {
        continue;
      }
      const Text& name = rules_[index].file;
      const auto missed = std::ranges::find_if(files, [&](const File& file) {
        const std::string_view own = base_name(file.path);
        return (own == "startup.yaml" || (own == "config_db.json" && name.value != "frr.conf")) &&
               selects(index, owner_of(file));
      });
      if (missed != files.end()) {
        warnings.push_back(
            {"lab_only_lines", name.where,
             fmt::format("these lines do not reach {}: only the lab runs that switch's {}",
                         missed->path, name.value),
             fmt::format("give the same settings in a rule with 'file: {}'",
                         base_name(missed->path))});
      }
    }
  }

 private:
  DeviceId owner_of(const File& file) const {
    const auto owner = by_folder_.find(file.path.substr(0, file.path.rfind('/')));
    const bool has_owner = owner != by_folder_.end() && file.path.find('/') != std::string::npos;
    return has_owner ? owner->second : kNoId<DeviceId>;
  }

  static Diagnostic unused_rule(const ExtraConfig& rule) {
    const bool is_narrowed = !rule.role.value.empty() || !rule.devices.value.empty();
    const auto& under = rule.under.value;
    return {"unused_rule", rule.file.where,
            fmt::format("this rule changes nothing: {} {}{}",
                        is_narrowed ? "none of its devices has a file" : "there is no file",
                        rule.file.value,
                        under.empty() ? "" : " with the block " + in_quotes(under.back())),
            "correct its file, role, devices or block, or remove it"};
  }

  std::unordered_set<DeviceId> listed_devices(const Text& list) const {
    std::unordered_set<DeviceId> listed;
    if (list.value.empty()) {
      return listed;
    }
    for (const std::string& name : expand_host_list(list, kMostGpus)) {
      const auto found = by_folder_.find(name);
      if (found == by_folder_.end()) {
        throw InputError({"unknown_name", list.where,
                          fmt::format("there is no device {}", in_quotes(name)),
                          "use the names of the devices' folders"});
      }
      listed.insert(found->second);
    }
    return listed;
  }

  bool selects(std::size_t index, DeviceId id) const {
    if (id == kNoId<DeviceId>) {
      return roles_[index].empty() && devices_[index].empty();
    }
    return (devices_[index].empty() || devices_[index].contains(id)) &&
           (roles_[index].empty() ||
            std::ranges::count(roles_of_device(plans_.fabric, plans_.fabric.devices[id]),
                               roles_[index]) > 0);
  }

  std::string placeholder_value(const Text& word, DeviceId id) const {
    const std::size_t which =
        choose_index(word, "a placeholder in extra_config.lines", {"name", "asn", "router_id"});
    const Fabric& fabric = plans_.fabric;
    if (id != kNoId<DeviceId> && which == 0) {
      return plain_name(fabric.devices[id].name);
    }
    if (id == kNoId<DeviceId> || fabric.is_host(id) ||
        !plans_.addresses.runs_bgp(fabric.devices[id].network)) {
      throw InputError({.where = word.where,
                        .cause = fmt::format("{} has no {}",
                                             id == kNoId<DeviceId> ? "a file of the whole cluster"
                                                                   : fabric.devices[id].name,
                                             word.value),
                        .fix = "remove the placeholder, or narrow the rule with 'role'"});
    }
    return which == 1 ? std::to_string(plans_.addresses.asn(id))
                      : to_text(plans_.addresses.loopback(id));
  }

  // Only one word in double braces is a placeholder, so JSON and `{{.Names}}` pass.
  Text filled_in(Text lines, DeviceId id) const {
    std::string& text = lines.value;
    for (auto open = text.find("{{"); open != std::string::npos; open = text.find("{{", open + 1)) {
      const auto close = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_ ", open + 2);
      const std::string word(trim(std::string_view(text).substr(open + 2, close - open - 2)));
      if (!word.empty() && close != std::string::npos && text.compare(close, 2, "}}") == 0) {
        text.replace(open, close + 2 - open, placeholder_value({word, lines.where}, id));
      }
    }
    return lines;
  }

  const Plans& plans_;
  const std::vector<ExtraConfig>& rules_;
  std::unordered_map<std::string, DeviceId> by_folder_;
  /// These four go by rule.
  std::vector<std::string_view> targets_;
  std::vector<std::atomic<bool>> is_used_;
  std::vector<std::string> roles_;
  std::vector<std::unordered_set<DeviceId>> devices_;
};

}  // namespace

void apply_extra_config(const Plans& plans, std::span<const Target> targets,
                        std::vector<File>& files, Warnings& warnings) {
  if (plans.spec.extra_config.empty()) {
    return;
  }
  ExtraRules rules(plans);
  parallel_for(files.size(), 0, [&](std::size_t index) { rules.apply(files[index]); });
  rules.require_all_used(targets);
  rules.warn_of_lab_only_lines(files, warnings);
}

}  // namespace railfab
