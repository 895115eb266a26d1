#include "analysis/change/service_steps.h"

#include <fmt/core.h>

#include "core/shell.h"

namespace railfab {
namespace {

/// By subnet, then by name.
std::map<std::string, FileTexts> subnets_in(const FileTexts& files) {
  std::map<std::string, FileTexts> subnets;
  for (const auto& [path, content] : files) {
    if (const auto parts = split(path, '/'); parts.size() == 3 && parts[0] == "opensm") {
      subnets[parts[1]][parts[2]] = content;
    }
  }
  return subnets;
}

/// Each GUID or group, with its partition's key and its membership.
std::set<std::string> partition_members(const std::string& config) {
  std::string text;
  for (const std::string& line : split(config, '\n')) {
    text += line.substr(0, line.find('#')) + ' ';
  }
  std::set<std::string> members;
  for (const std::string& partition : split(text, ';')) {
    const std::size_t colon = partition.find(':');
    if (colon == std::string::npos) {
      continue;
    }
    const std::string key = split(split(partition.substr(0, colon), ',')[0], '=').back();
    for (const std::string& member : split(partition.substr(colon + 1), ',')) {
      members.insert(fmt::format("{} {}", key, member));
    }
  }
  return members;
}

void write_opensm_patch(const std::string& subnet, const FileTexts& from, const FileTexts& to,
                        PatchScript& script) {
  if (to.empty()) {
    script.by_hand.emplace_back("Stop this subnet's OpenSM.");
    script.drops.emplace_back("the subnet loses its manager");
    return;
  }
  const std::string folder = shell_word("/etc/opensm/" + subnet);
  for (const auto& [name, content] : to) {
    if (text_of(from, name) != content) {
      script.run(fmt::format("install -D -m 644 {} {}/{}\n",
                             shell_word(script.attach(name, content)), folder, shell_word(name)));
    }
  }
  const auto differs = [&](const char* name) { return text_of(from, name) != text_of(to, name); };
  if (from.empty()) {
    script.by_hand.push_back(
        fmt::format("After the script, start 'opensm -F {}/opensm.conf'.", folder));
  } else if (differs("opensm.conf") || differs("opensm-nvidia.conf")) {
    script.by_hand.emplace_back("After the script, restart this subnet's OpenSM.");
    script.drops.emplace_back(
        "OpenSM has no live patch for its options, and may reroute all paths");
  } else if (differs("partitions.conf") || differs("root-guids.conf")) {
    script.run("# A heavy sweep reads the partitions and the roots again.\npkill -HUP -x opensm\n");
  }
  if (!std::ranges::includes(partition_members(text_of(to, "partitions.conf")),
                             partition_members(text_of(from, "partitions.conf")))) {
    script.drops.emplace_back("the ports that leave a partition lose their connections in it");
  }
}

void add_opensm_steps(const FileTexts& earlier, const FileTexts& later, ChangeSteps& steps) {
  auto before = subnets_in(earlier);
  auto after = subnets_in(later);
  if (before.empty() || after.empty()) {
    return;
  }
  for (const auto& [subnet, files] : before) {
    after.try_emplace(subnet);
  }
  for (const auto& [subnet, files] : after) {
    if (before[subnet] != files) {
      ChangeStep step{ChangeStep::Phase::change, "change", "opensm-" + subnet,
                      "updates the subnet manager's files", "the subnet manager's host"};
      write_opensm_patch(subnet, before[subnet], files, step.apply);
      write_opensm_patch(subnet, files, before[subnet], step.rollback);
      steps.push_back(std::move(step));
    }
  }
}

void write_dhcp_patch(const std::string& config, PatchScript& script) {
  constexpr std::string_view kInstalled = "/etc/dnsmasq.d/railfab.conf";
  script.run(config.empty() ? fmt::format("rm -f {}\n", kInstalled)
                            : fmt::format("dnsmasq --test -C {0}\ninstall -m 644 {0} {1}\n",
                                          script.attach("dnsmasq.conf", config), kInstalled));
  script.run("systemctl restart dnsmasq\n");
}

void add_dhcp_step(const std::string& before, const std::string& after, ChangeSteps& steps) {
  if (after.empty() || before == after) {
    return;
  }
  ChangeStep step{ChangeStep::Phase::provision, "provision", "dnsmasq",
                  "updates the management network's leases", "the DHCP server"};
  if (after.find("ztp.json") != std::string::npos) {
    step.apply.by_hand.emplace_back("Serve the new output folder at the inventory's url.");
    step.rollback.by_hand.emplace_back("Serve the old output folder again.");
  }
  write_dhcp_patch(after, step.apply);
  write_dhcp_patch(before, step.rollback);
  steps.push_back(std::move(step));
}

void add_nccl_step(const std::string& before, const std::string& after, ChangeSteps& steps) {
  if (before.empty() || after.empty() || before == after) {
    return;
  }
  ChangeStep step{ChangeStep::Phase::change, "change", "nccl",
                  "installs nccl.env, which jobs read as they start", "every server"};
  for (const auto& [script, text] :
       {std::pair(&step.apply, &after), std::pair(&step.rollback, &before)}) {
    script->run(
        fmt::format("install -m 644 {} /etc/nccl.conf\n", script->attach("nccl.env", *text)));
  }
  steps.push_back(std::move(step));
}

}  // namespace

bool is_service_file(std::string_view path) {
  return path == "nccl.env" || path == "dnsmasq.conf" || path == "management.csv" ||
         path.starts_with("opensm/");
}

ChangeSteps service_steps(const FileTexts& earlier, const FileTexts& later) {
  ChangeSteps steps;
  add_dhcp_step(text_of(earlier, "dnsmasq.conf"), text_of(later, "dnsmasq.conf"), steps);
  add_opensm_steps(earlier, later, steps);
  add_nccl_step(text_of(earlier, "nccl.env"), text_of(later, "nccl.env"), steps);
  return steps;
}

}  // namespace railfab
