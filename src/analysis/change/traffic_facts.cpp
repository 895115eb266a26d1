#include "analysis/change/traffic_facts.h"

#include <fmt/format.h>

#include "analysis/change/switch_patches.h"

namespace railfab {
namespace {

void add_kernel_facts(const KernelSetup& kernel, TrafficFacts& facts) {
  for (const ScriptSetup& script : kernel) {
    for (const KernelItem& item : script.items) {
      const auto port = facts.ports.find(item.interface);
      if (item.kind == KernelItem::Kind::port) {
        facts.ports[item.interface].link = word_after(item.text, "mtu");
      } else if (port != facts.ports.end() && item.kind == KernelItem::Kind::master) {
        port->second.tenant = word_after(item.text, "master");
      } else if (port != facts.ports.end() && item.kind == KernelItem::Kind::address &&
                 !item.text.ends_with("noprefixroute")) {
        port->second.addresses.insert(word_after(item.text, "replace"));
      }
    }
  }
}

void add_frr_facts(const FrrLines& lines, TrafficFacts& facts) {
  for (const ConfigLine& line : lines) {
    const std::string name = line.headings.empty() ? "" : word_after(line.headings[0], "interface");
    const auto port = facts.ports.find(name);
    if (name == "lo") {
      facts.settings["its loopback changes"] += line.text;
    } else if (port != facts.ports.end() && line.text.starts_with("description ")) {
      port->second.peer = line.text.substr(line.text.find(' ') + 1);
    } else if (port != facts.ports.end() && line.text.find(" address ") != std::string::npos) {
      port->second.addresses.insert(word_after(line.text, "address"));
    }
  }
}

std::string peer_device(const PortFacts& port) { return port.peer.substr(0, port.peer.find(':')); }

/// Empty if it does none.
std::string harm_to(const PortFacts& before, const PortFacts* after) {
  if (after == nullptr) {
    return "lose their link";
  }
  if (before.peer != after->peer) {
    return "are recabled, for which 'railfab expand' gives an order";
  }
  if (before.tenant != after->tenant) {
    return "change tenant, which ends their connections";
  }
  if (!std::ranges::includes(after->addresses, before.addresses)) {
    return "change address, and are cut off until both ends have";
  }
  return before.link == after->link ? "" : "change MTU, speed or queues, which can reset the link";
}

std::string listed(const std::vector<std::string>& names) {
  constexpr std::ptrdiff_t kMostNamed = 8;
  const auto named = std::min(std::ssize(names), kMostNamed);
  return fmt::format(
      "{}{}", fmt::join(names.begin(), names.begin() + named, ", "),
      named < std::ssize(names) ? fmt::format(" and {} more", std::ssize(names) - named) : "");
}

void add_port_risks(const TrafficFacts& from, const TrafficFacts& to,
                    const std::set<std::string>& idle, std::vector<std::string>& risks) {
  std::map<std::string, std::vector<std::string>> ends_by_harm;
  for (const auto& [name, port] : from.ports) {
    const auto after = to.ports.find(name);
    const std::string harm = harm_to(port, after == to.ports.end() ? nullptr : &after->second);
    if (harm.empty() || idle.contains(peer_device(port))) {
      continue;
    }
    const std::string end = port.peer.empty() ? name : peer_device(port);
    if (auto& ends = ends_by_harm[harm]; std::ranges::count(ends, end) == 0) {
      ends.push_back(end);
    }
  }
  for (auto& [harm, ends] : ends_by_harm) {
    std::ranges::sort(ends, naturally_before);
    const bool has_peers = !from.ports.begin()->second.peer.empty();
    risks.push_back(fmt::format("the ports {}{} {}", has_peers ? "to " : "", listed(ends), harm));
  }
}

// railfab's own are sysctls and routing rules.
bool is_own_script_line(std::string_view line) {
  line = trim(line);
  return line == "done" || line == "fi" || line.find("/proc/sys/net") != std::string_view::npos ||
         line.find("fib_multipath_hash_seed") != std::string_view::npos ||
         line.find(" rule show ") != std::string_view::npos || line.starts_with("set -- ") ||
         line.starts_with("for ") || line.starts_with("printf 'rule ");
}

void add_script_risks(const KernelSetup& from, const KernelSetup& to,
                      std::vector<std::string>& risks) {
  for (std::size_t i = 0; i < to.size(); ++i) {
    if (std::ranges::any_of(to[i].rest, [&](const std::string& line) {
          return !is_own_script_line(line) && std::ranges::count(from[i].rest, line) == 0;
        })) {
      risks.push_back(fmt::format("railfab cannot tell what the new lines of {} do to traffic",
                                  kKernelScripts[i]));
    }
  }
}

}  // namespace

TrafficFacts traffic_facts(const DeviceSetup& setup) {
  if (setup.system == DeviceSystem::sonic) {
    return sonic_facts(setup);
  }
  if (setup.system == DeviceSystem::cumulus) {
    return cumulus_facts(setup);
  }
  TrafficFacts facts;
  add_kernel_facts(setup.kernel, facts);
  add_frr_facts(setup.frr, facts);
  facts.settings["FRR restarts, since its daemons change"] = text_of(setup.files, "daemons");
  facts.settings["new settings can reset the NICs"] = text_of(setup.files, "nic-setup.sh");
  return facts;
}

std::vector<std::string> traffic_risks(const DeviceSetup& from, const DeviceSetup& to,
                                       const std::set<std::string>& idle) {
  TrafficFacts before = traffic_facts(from);
  TrafficFacts after = traffic_facts(to);
  std::vector<std::string> risks = frr_risks(from.frr, to.frr);
  add_port_risks(before, after, idle, risks);
  add_script_risks(from.kernel, to.kernel, risks);
  for (const auto& [risk, unused] : after.settings) {
    before.settings.try_emplace(risk);
  }
  for (const auto& [risk, value] : before.settings) {
    if (after.settings[risk] != value) {
      risks.push_back(risk);
    }
  }
  return risks;
}

PortCounts count_port_changes(const DeviceSetup& from, const DeviceSetup& to) {
  const TrafficFacts before = traffic_facts(from);
  const TrafficFacts after = traffic_facts(to);
  PortCounts counts;
  for (const auto& [name, port] : before.ports) {
    if (const auto kept = after.ports.find(name); kept == after.ports.end()) {
      ++counts.removed;
    } else {
      counts.moved += static_cast<int>(port.tenant != kept->second.tenant);
      counts.readdressed += static_cast<int>(port.addresses != kept->second.addresses);
    }
  }
  counts.added =
      static_cast<int>(std::ssize(after.ports) - std::ssize(before.ports)) + counts.removed;
  return counts;
}

}  // namespace railfab
