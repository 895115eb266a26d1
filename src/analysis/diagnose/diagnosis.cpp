#include "analysis/diagnose/diagnosis.h"

#include "model/fabric/interface_name.h"
#include "model/fabric/naming.h"
#include "plan/config/host_network.h"

namespace railfab {

void CheckResult::add(const CheckResult& other) {
  compared += other.compared;
  findings.insert(findings.end(), other.findings.begin(), other.findings.end());
  consequences += other.consequences;
}

const DeviceState& Inquiry::state(DeviceId device) const {
  static const DeviceState kUnknown;
  const auto found = evidence.find(device);
  return found == evidence.end() ? kUnknown : found->second;
}

std::string Inquiry::linux_name(ArcId arc) const {
  return linux_interface_name(plans.spec, fabric, arc);
}

bool Inquiry::runs_bgp(DeviceId device) const {
  return !fabric.is_host(device) && plans.addresses.runs_bgp(fabric.devices[device].network);
}

bool Inquiry::explains(ArcId arc) const {
  return faulty_links.contains(link_of(arc)) || faulty_devices.contains(fabric.tail(arc).device) ||
         faulty_devices.contains(fabric.head(arc).device);
}

Finding Inquiry::at(DeviceId device, Finding finding) const {
  finding.device = fabric.devices[device].name;
  return finding;
}

Finding Inquiry::at(ArcId arc, Finding finding) const {
  finding.port = port_name(fabric, arc);
  finding.link = link_of(arc);
  return at(fabric.tail(arc).device, std::move(finding));
}

}  // namespace railfab
