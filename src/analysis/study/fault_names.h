// From the names that users type to devices, ports and GPUs. A name from a link list may hold
// any character, so the whole text is tried before it is split.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/fabric/fabric.h"

namespace railfab {

/// Case matters only where two names differ in nothing else.
std::optional<DeviceId> device_named(const Fabric& fabric, std::string_view name);

/// The arcs that leave by `device:port`: one, or every leg of a port that is broken out. Empty
/// if there is no such port.
std::vector<ArcId> arcs_named(const Fabric& fabric, std::string_view name);

/// A rank or `server:index`; empty if the text has neither form. Throws if it is out of range.
std::optional<GpuId> gpu_named(const Fabric& fabric, const Text& name);

/// Throws for a name that is neither a device nor a port, offering the nearest.
[[noreturn]] void refuse_unknown_device(const Fabric& fabric, const Text& name);

/// `gpu001:3`
std::string gpu_label(const Fabric& fabric, GpuId gpu);
/// `gpu001:nic3`, however many ports it has.
std::string nic_label(const Fabric& fabric, NicId nic);

}  // namespace railfab
