// From the files of one render to those of the next, as steps on a running cluster. Only files are
// compared, so an old spec and the folder that it gave lead to the same plan.
#pragma once
#include "analysis/change/patch_script.h"
#include "plan/config/plans.h"

namespace railfab {

/// Beside the devices' folders.
constexpr std::string_view kPatchFolder = "patches";

struct ChangeStep {
  /// A step's place in the plan: what is made comes before what is broken.
  enum class Phase {
    drain,
    provision,
    add,
    prepare,
    change,
    replace,
    restore,
    retire,
    clean_up,
    remove
  };

  Phase phase = Phase::change;
  /// One word.
  std::string action;
  /// Or a service, such as `dnsmasq`.
  std::string device;
  std::string summary;
  /// Where a service's scripts run. Empty for a device.
  std::string place;
  PatchScript apply{"apply"};
  PatchScript rollback{"rollback"};
  /// In the output folder, as in `patches/03-leaf01`.
  std::string folder;
};

struct ChangePlan {
  std::vector<ChangeStep> steps;
  /// Exports that differ, and that no device runs.
  std::vector<std::string> other_files;
};

struct EarlierRender {
  /// The spec or folder, for errors.
  std::string source;
  std::vector<File> files;
};

/// Whether a plan reads the earlier render's file of this path even where the new one has none.
bool is_patched_file(std::string_view path);

/// `files` are those of `plans`, whose spec is in the file `spec_path`.
ChangePlan plan_change(const EarlierRender& earlier, const std::vector<File>& files,
                       const Plans& plans, const std::string& spec_path, Warnings& warnings,
                       Progress& progress);

/// Each step's scripts, and what they read.
std::vector<File> patch_files(const ChangePlan& plan);

}  // namespace railfab
