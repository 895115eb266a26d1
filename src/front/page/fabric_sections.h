// A network cut into pieces that one picture can show: its pods, or runs of its stripes.
#pragma once
#include "front/page/page.h"
#include "front/report/json.h"

namespace railfab {

struct FabricSections {
  struct Section {
    /// Empty for a run of hosts that is no whole pod, zone or site.
    std::string title;
    std::vector<DeviceId> hosts;
    /// Those that serve no other section's hosts.
    std::vector<DeviceId> switches;
  };

  NetworkId network{};
  std::vector<Section> sections;
  /// The switches that serve several.
  std::vector<DeviceId> shared;

  /// How many of the first sections the offline report tries to hold.
  std::size_t offline_count(const Fabric& fabric) const;
};

FabricSections cut_into_sections(const Fabric& fabric, NetworkId network);

/// The links of a host in one network, NIC by NIC.
std::vector<LinkId> links_in_network(const Fabric& fabric, DeviceId host, NetworkId network);

/// Whether none of its links is up.
bool has_failed(const Fabric& fabric, const Conditions& conditions, DeviceId device);

/// The traffic domains, and each network's totals by section.
Json fabric_outline_json(const PageModel& model);

/// A section's devices, their links, and the devices at the far ends.
Json fabric_section_json(const PageModel& model, const FabricSections& cut, std::size_t index);

}  // namespace railfab
