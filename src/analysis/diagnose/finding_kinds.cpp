#include "analysis/diagnose/finding_kinds.h"

#include <stdexcept>

namespace railfab {

std::span<const FindingKind> finding_kinds() {
  using enum AcceptanceGate;
  using enum Likelihood;
  static constexpr auto kKinds = std::to_array<FindingKind>({
      {"wrong_rail", physical, cause},
      {"swapped_cables", physical, cause},
      {"wrong_cable", physical, cause},
      {"missing_cable", physical, cause},
      {"unplanned_cable", physical, contributor},
      {"unknown_names", physical, contributor},
      {"missing_port", physical, cause},
      {"port_down", physical, cause},
      {"link_down", physical, cause},
      {"port_slow", physical, cause},
      {"link_errors", physical, cause},
      {"link_flaps", physical, cause},
      {"weak_signal", physical, contributor},
      {"mtu_mismatch", physical, cause},
      {"firmware_differs", physical, contributor},
      {"software_differs", physical, contributor},
      {"unread_evidence", physical, remark},
      {"assumed_ports", physical, remark},
      {"one_snapshot", physical, remark},
      {"counters_reset", physical, remark},

      {"missing_address", routing, cause},
      {"no_subnet_manager", routing, cause},
      {"wrong_gid", routing, cause},
      {"missing_gid", routing, cause},
      {"bgp_not_running", routing, cause},
      {"wrong_asn", routing, cause},
      {"wrong_peer", routing, cause},
      {"missing_session", routing, cause},
      {"session_down", routing, cause},
      {"missing_policy", routing, cause},
      {"bfd_down", routing, cause},
      {"wrong_bfd_timers", routing, contributor},
      {"missing_prefix", routing, cause},
      {"route_not_installed", routing, cause},
      {"wrong_next_hops", routing, cause},
      {"wrong_weights", routing, contributor},
      {"unbalanced_uplinks", routing, symptom},
      {"config_differs", routing, contributor},
      {"config_not_compared", routing, remark},
      {"own_addressing", routing, remark},

      {"dscp_mismatch", qos, cause},
      {"pfc_mismatch", qos, cause},
      {"pfc_off", qos, remark},
      {"wrong_traffic_class", qos, contributor},
      {"lossless_drops", qos, contributor},
      {"pauses_without_ecn", qos, contributor},
      {"host_pauses", qos, symptom},
      {"sequence_errors", qos, symptom},

      {"pcie_downgraded", locality, cause},
      {"pcie_too_slow", locality, cause},
      {"acs_on_path", locality, cause},
      {"iommu_translates", locality, cause},
      {"flat_pcie_tree", locality, cause},
      {"gpu_far_from_nic", locality, cause},
      {"nvlink_differs", locality, cause},
      {"gpu_direct_off", locality, cause},
      {"socket_fallback", locality, cause},
      {"wrong_hca", locality, cause},
      {"unequal_nics", locality, cause},
      {"shared_nic", locality, contributor},
      {"unbalanced_rails", locality, symptom},

      {"wrong_values", performance, wrong_result},
      {"harmful_setting", performance, cause},
      {"nccl_error", performance, breakdown},
      {"completion_error", performance, breakdown},
      {"failed_run", performance, breakdown},
      {"cut_off_run", performance, breakdown},
      {"bandwidth_collapse", performance, symptom},
      {"slow_nic", performance, symptom},
      {"slow_server", performance, symptom},
      {"slow_leaf", performance, symptom},
      {"slow_uplinks", performance, symptom},
      {"slow_rail", performance, symptom},
      {"tail_latency", performance, symptom},
      {"slow_run", performance, speed},
      {"unsteady_run", performance, speed},
      {"below_prediction", performance, speed},
      {"below_line_rate", performance, speed},
      {"high_latency", performance, speed},
      {"above_bound", performance, speed},
      {"above_prediction", performance, speed},
      {"regression", performance, speed},
      {"as_expected", performance, speed},
      {"not_judged", performance, speed},

      {"slow_rerouting", failure, symptom},
      {"slow_job_recovery", failure, symptom},
      {"drill_incomplete", failure, remark},
  });
  return kKinds;
}

const FindingKind& kind_of_finding(std::string_view code) {
  const auto found = std::ranges::find(finding_kinds(), code, &FindingKind::name);
  if (found == finding_kinds().end()) {
    throw std::logic_error("no kind of finding is listed for " + std::string(code));
  }
  return *found;
}

}  // namespace railfab
