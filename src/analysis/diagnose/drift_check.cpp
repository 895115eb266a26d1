#include "analysis/diagnose/drift_check.h"

#include <fmt/format.h>

#include "analysis/diagnose/config_defaults.h"
#include "analysis/diagnose/examination.h"
#include "analysis/evidence/frr_config.h"
#include "analysis/evidence/scanner.h"
#include "model/fabric/naming.h"
#include "plan/config/configs.h"

namespace railfab {
namespace {

class DriftCheck {
 public:
  DriftCheck(const Inquiry& inquiry, Progress& progress) : inquiry_(inquiry), progress_(progress) {}

  void add(const Subject& subject) {
    const auto states = subject.all<DeviceState>();
    const Exhibit<DeviceState>* frr = nullptr;
    const Exhibit<DeviceState>* tree = nullptr;
    for (const auto& state : states) {
      frr = state->running_config ? &state : frr;
      tree = state->config_tree ? &state : tree;
    }
    // NVUE writes FRR's config in its own words.
    if (frr != nullptr && system_of(subject.id) == NetworkOs::cumulus) {
      if (tree == nullptr) {
        skip(subject.name, "on Cumulus, that takes `nv config show`");
      }
    } else if (frr != nullptr) {
      compare_frr(subject.id, *frr);
    }
    if (tree != nullptr) {
      compare_tree(subject.id, *tree);
    }
  }

  CheckResult finish() && {
    for (const auto& [reason, names] : skipped_) {
      result_.findings.push_back(
          {.code = "config_not_compared",
           .severity = Severity::info,
           .message = fmt::format("the config of {} is not compared: {}", first_few(names), reason),
           .fix = "compare it with the output of `railfab render` by hand"});
    }
    return std::move(result_);
  }

 private:
  struct Rendering {
    /// In order of path.
    std::vector<File> files;
    std::string obstacle = "railfab renders none for it";
  };

  void skip(std::string name, const std::string& reason) {
    skipped_[reason].push_back(std::move(name));
  }

  const Rendering& rendering(std::string_view target) {
    const auto [entry, is_new] = renderings_.try_emplace(target);
    if (is_new) {
      Warnings left_to_render;
      try {
        entry->second.files = render_targets(
            inquiry_.plans, {*std::ranges::find(config_targets(), target, &Target::name)},
            left_to_render, progress_);
      } catch (const InfeasibleError& error) {
        entry->second.obstacle = error.diagnostic().cause;
      }
    }
    return entry->second;
  }

  /// Null if there is none.
  const File* rendered(std::string_view target, DeviceId device, std::string_view name) {
    const std::vector<File>& files = rendering(target).files;
    const std::string path = fmt::format("{}/{}", plain_name(name_of(device)), name);
    const auto found = std::ranges::lower_bound(files, path, {}, &File::path);
    return found == files.end() || found->path != path ? nullptr : &*found;
  }

  const std::string& name_of(DeviceId device) const { return inquiry_.fabric.devices[device].name; }

  NetworkOs system_of(DeviceId device) const {
    const Fabric& fabric = inquiry_.fabric;
    return fabric.networks[fabric.devices[device].network].settings.os.value;
  }

  void compare_frr(DeviceId device, const Exhibit<DeviceState>& running) {
    const bool is_sonic = system_of(device) == NetworkOs::sonic;
    const std::string_view target = is_sonic ? "sonic" : "frr";
    const File* file = rendered(target, device, "frr.conf");
    if (file == nullptr) {
      skip(name_of(device), rendering(target).obstacle);
      return;
    }
    std::vector<ConfigLine> wanted = read_frr_config(*file);
    if (const File* more = rendered(target, device, "frr-sonic.conf")) {
      std::ranges::move(read_frr_config(*more), std::back_inserter(wanted));
    }
    judge(device, "frr.conf", frr_drift(std::move(wanted), *running->running_config, is_sonic),
          *running.document);
  }

  void compare_tree(DeviceId device, const Exhibit<DeviceState>& running) {
    const bool is_sonic = running.document->kind == "sonic-config";
    const std::string_view target = is_sonic ? "sonic" : "cumulus";
    const std::string_view name = is_sonic ? "config_db.json" : "startup.yaml";
    const File* file = rendered(target, device, name);
    if (file == nullptr) {
      skip(name_of(device), rendering(target).obstacle);
      return;
    }
    const ScannedFile scanned = scan_file(*file);
    const auto& wanted = *std::get<DeviceState>(scanned.documents.at(0).body).config_tree;
    const auto& found = *running->config_tree;
    judge(device, name, is_sonic ? config_db_drift(wanted, found) : nvue_drift(wanted, found),
          *running.document);
  }

  void judge(DeviceId device, std::string_view file, ConfigDiff diff, const Document& running) {
    ++result_.compared;
    if (running.is_partial()) {
      diff.missing.clear();
      skip(name_of(device), "it is cut or filtered, so only its extra lines count");
    }
    if (!diff.missing.empty() || !diff.extra.empty()) {
      result_.findings.push_back(drift_finding(inquiry_, device, file, diff));
    }
  }

  const Inquiry& inquiry_;
  Progress& progress_;
  std::map<std::string_view, Rendering> renderings_;
  /// By the reason.
  std::map<std::string, std::vector<std::string>> skipped_;
  CheckResult result_;
};

}  // namespace

CheckResult check_drift(const Inquiry& inquiry, const Dossier& dossier, Progress& progress) {
  DriftCheck check(inquiry, progress);
  for (const auto& [name, subject] : dossier.subjects) {
    if (subject.id != kNoId<DeviceId> && !inquiry.fabric.is_host(subject.id)) {
      check.add(subject);
    }
  }
  return std::move(check).finish();
}

}  // namespace railfab
