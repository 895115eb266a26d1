#include "analysis/change/device_setup.h"

#include <fmt/format.h>

#include <functional>

#include "analysis/change/switch_patches.h"
#include "analysis/evidence/frr_config.h"

namespace railfab {
namespace {

constexpr auto kSonicFiles = std::to_array<std::string_view>(
    {"config_db.json", "frr.conf", "frr-sonic.conf", "hash_seed.json", "ztp.json"});
constexpr auto kPlainFiles = std::to_array<std::string_view>(
    {"daemons", "sysctl.conf", "nic-setup.sh", "paths.json", "netplan.yaml"});

void keep_files(const FileTexts& files, std::span<const std::string_view> names,
                DeviceSetup& setup) {
  for (const std::string_view name : names) {
    if (const auto file = files.find(name); file != files.end()) {
      setup.files.insert(*file);
    }
  }
}

void read_frr_setup(const File& config, DeviceSetup& setup) {
  setup.frr = read_frr_config(config);
  const auto drain = drain_line(setup.frr);
  if (!drain) {
    refuse_damaged_file({config.path}, "no FRR config with a BGP router");
  }
  setup.is_drained = std::erase_if(setup.frr, [&](const ConfigLine& line) {
                       return line.text == drain->text && line.headings == drain->headings;
                     }) > 0;
}

FrrLines running_lines(const DeviceSetup& setup) {
  FrrLines lines = setup.frr;
  if (const auto drain = drain_line(lines); drain && setup.is_drained) {
    // Straight after its heading, so that a new router announces nothing undrained.
    lines.insert(std::ranges::find(lines, drain->headings[0], &ConfigLine::text) + 1, *drain);
  }
  return lines;
}

class PatchWriter {
 public:
  PatchWriter(const DeviceSetup& from, const DeviceSetup& to, PatchScript& script)
      : from_(from), to_(to), script_(script) {}

  std::vector<std::string> write() {
    if (from_.system == DeviceSystem::cumulus || to_.system == DeviceSystem::cumulus) {
      differs("startup.yaml");
      write_cumulus_patch(from_, to_, script_);
    } else if (to_.system == DeviceSystem::sonic) {
      write_sonic();
    } else {
      write_linux();
    }
    return std::move(changed_);
  }

 private:
  bool differs(std::string_view name) {
    const bool is_changed = text_of(from_.files, name) != text_of(to_.files, name);
    if (is_changed) {
      changed_.emplace_back(name);
    }
    return is_changed;
  }
  bool has_new(std::string_view name) { return differs(name) && to_.files.contains(name); }
  std::string attach(std::string_view name) {
    return script_.attach(name, text_of(to_.files, name));
  }

  void run_vtysh(const std::string& input) {
    if (input.empty()) {
      return;
    }
    const std::string name = script_.attach("frr", input);
    script_.run(to_.system == DeviceSystem::sonic
                    ? fmt::format("docker cp {0} bgp:/{0}\ndocker exec bgp vtysh -f /{0}\n", name)
                    : fmt::format("vtysh -f {}\n", name));
  }

  /// FRR's part, round the commands that `between` writes.
  void write_round(bool has_between, const std::function<void()>& between) {
    const FrrPatch frr = frr_patch(running_lines(from_), running_lines(to_));
    if (!frr.before.empty() || !frr.after.empty()) {
      changed_.emplace_back("frr.conf");
    }
    if (!has_between) {
      run_vtysh(frr.before + frr.after);
      return;
    }
    run_vtysh(frr.before);
    between();
    run_vtysh(frr.after);
  }

  void write_sonic() {
    const bool has_new_tables = differs("config_db.json");
    if (has_new_tables && !has_live_sonic_patch(from_, to_)) {
      script_.by_hand.push_back(fmt::format(
          "Install {}, with the switch's mac and management tables, and run 'config reload'.",
          attach("config_db.json")));
      script_.by_hand.push_back(
          fmt::format("Before the reload, install {} as /etc/sonic/frr/frr.conf.",
                      script_.attach("frr.conf", frr_patch({}, running_lines(to_)).after)));
      return;
    }
    write_round(has_new_tables, [&] {
      write_sonic_patch(from_, to_, script_);
      script_.run("config save -y\n");
    });
    if (has_new("hash_seed.json")) {
      script_.run(fmt::format("docker cp {0} swss:/{0}\ndocker exec swss swssconfig /{0}\n",
                              attach("hash_seed.json")));
    }
  }

  void write_linux() {
    const std::string kernel = kernel_commands(from_.kernel, to_.kernel);
    const bool has_new_daemons = has_new("daemons");
    write_round(!kernel.empty() || has_new_daemons, [&] {
      script_.run(kernel);
      if (has_new_daemons) {
        script_.run(fmt::format(
            "if ! cmp -s {0} /etc/frr/daemons; then\n  vtysh -w\n  cp {0} /etc/frr/daemons\n"
            "  systemctl restart frr\nfi\n",
            attach("daemons")));
      }
    });
    for (std::size_t i = 0; i < kKernelScripts.size(); ++i) {
      note_script(kKernelScripts[i], from_.kernel[i], to_.kernel[i]);
    }
    write_host_files();
  }

  void note_script(std::string_view name, const ScriptSetup& from, const ScriptSetup& to) {
    const auto texts = [](const ScriptSetup& script) {
      std::set<std::string_view> lines(script.rest.begin(), script.rest.end());
      for (const KernelItem& item : script.items) {
        lines.insert(item.text);
      }
      return lines;
    };
    if (texts(from) != texts(to)) {
      changed_.emplace_back(name);
    }
    if (to_.system != DeviceSystem::none && to.rest.size() < from.rest.size()) {
      script_.by_hand.push_back(fmt::format(
          "{} loses lines that no command undoes: what they set stays until a reboot.", name));
    }
  }

  void write_host_files() {
    if (has_new("sysctl.conf")) {
      script_.run(fmt::format("sysctl -qp ./{}\n", attach("sysctl.conf")));
    }
    if (has_new("nic-setup.sh")) {
      script_.run(fmt::format("sh {}\n", attach("nic-setup.sh")));
    }
    if (differs("paths.json") && to_.system != DeviceSystem::none) {
      script_.by_hand.push_back(
          to_.files.contains("paths.json")
              ? fmt::format("Have the NICs' own software load {}.", attach("paths.json"))
              : "Have the NICs' own software drop its paths.");
    }
    if (has_new("netplan.yaml")) {
      script_.by_hand.push_back(
          fmt::format("Install {}, and run 'netplan apply'.", attach("netplan.yaml")));
      script_.drops.emplace_back("there is no live patch for netplan, which can reset the links");
    }
  }

  const DeviceSetup& from_;
  const DeviceSetup& to_;
  PatchScript& script_;
  std::vector<std::string> changed_;
};

}  // namespace

void refuse_damaged_file(Position where, const std::string& problem) {
  throw InputError({"damaged_file", std::move(where), "this rendered file is " + problem,
                    "restore it, or give --since the old spec"});
}

bool is_setup_file(std::string_view name) {
  return name == "startup.yaml" || std::ranges::count(kSonicFiles, name) > 0 ||
         std::ranges::count(kPlainFiles, name) > 0 || std::ranges::count(kKernelScripts, name) > 0;
}

DeviceSystem system_of(const FileTexts& files) {
  if (files.contains("config_db.json")) {
    return DeviceSystem::sonic;
  }
  if (files.contains("startup.yaml")) {
    return DeviceSystem::cumulus;
  }
  if (files.contains("frr.conf")) {
    return DeviceSystem::frr;
  }
  return files.contains("network.sh") ? DeviceSystem::host : DeviceSystem::none;
}

DeviceSetup read_device_setup(const std::string& folder, const FileTexts& files) {
  const auto file = [&](std::string_view name) {
    File found{fmt::format("{}/{}", folder, name), text_of(files, name)};
    require_utf8(found.content, {found.path, 1});
    return found;
  };
  DeviceSetup setup{.system = system_of(files)};
  if (setup.system == DeviceSystem::cumulus) {
    read_cumulus_setup(file("startup.yaml"), setup);
    return setup;
  }
  if (setup.system == DeviceSystem::sonic) {
    require_config_db(file("config_db.json"));
    keep_files(files, kSonicFiles, setup);
  } else {
    keep_files(files, kPlainFiles, setup);
    setup.kernel = read_kernel_setup(files);
  }
  if (setup.is_switch()) {
    File config = file("frr.conf");
    config.content += text_of(setup.files, "frr-sonic.conf");
    read_frr_setup(config, setup);
  }
  return setup;
}

DeviceSetup widened(const DeviceSetup& own, const DeviceSetup& other) {
  DeviceSetup wide = own;
  wide.frr = widened(own.frr, other.frr);
  wide.kernel = widened(own.kernel, other.kernel);
  return wide;
}

std::vector<std::string> write_patch(const DeviceSetup& from, const DeviceSetup& to,
                                     PatchScript& script) {
  return PatchWriter(from, to, script).write();
}

}  // namespace railfab
