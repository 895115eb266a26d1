// What a device runs, read back from its rendered files. A patch leads from one setup to another,
// and its rollback is the patch the other way.
#pragma once
#include "analysis/change/frr_patch.h"
#include "analysis/change/kernel_setup.h"

namespace railfab {

enum class DeviceSystem { none, host, frr, sonic, cumulus };

/// Whether a device's setup is read from a file of this name.
bool is_setup_file(std::string_view name);
DeviceSystem system_of(const FileTexts& files);

struct DeviceSetup {
  DeviceSystem system = DeviceSystem::none;
  /// Those that are not read into the fields below.
  FileTexts files;
  /// Without the line that drains it.
  FrrLines frr;
  KernelSetup kernel;
  bool is_drained = false;

  bool is_switch() const { return system != DeviceSystem::none && system != DeviceSystem::host; }
  DeviceSetup drained(bool is_on = true) const {
    DeviceSetup copy = *this;
    copy.is_drained = is_on && is_switch();
    return copy;
  }
};

/// `folder` is for errors.
DeviceSetup read_device_setup(const std::string& folder, const FileTexts& files);

/// The setups on the way: `own`, with what can be added of `other` before any traffic moves.
DeviceSetup widened(const DeviceSetup& own, const DeviceSetup& other);

/// Writes the commands that make a running `from` into `to`, and names the files that differ.
std::vector<std::string> write_patch(const DeviceSetup& from, const DeviceSetup& to,
                                     PatchScript& script);

}  // namespace railfab
