// Whether a diagnosis of a simulated cluster in service has its hidden fault first.
#pragma once
#include <nlohmann/json.hpp>

#include "core/instant.h"
#include "series/case.h"

namespace railfab {

inline std::string times_of(const series::Case& source) {
  return "--before " + std::to_string(source.before) + " --after " + std::to_string(source.after);
}

/// The kind, the place and the job must be right, and the onset to ten minutes or four steps.
inline bool has_true_cause_first(const series::Case& source, const nlohmann::json& diagnosis) {
  using enum series::FaultKind;
  const series::Truth& truth = source.truth;
  const auto& findings = diagnosis.at("findings");
  if (truth.kind == none || findings.empty()) {
    return truth.kind == none && findings.empty();
  }
  const std::multimap<series::FaultKind, std::string> codes{
      {link_errors, "link_errors"},   {link_speed, "port_slow"},
      {lost_uplinks, "lost_uplinks"}, {pauses, "host_pauses"},
      {pauses, "congestion_pauses"},  {scattered_placement, "scattered_placement"},
      {new_neighbor, "new_neighbor"}, {gpu_throttle, "gpu_throttled"},
      {gpu_xid, "gpu_xid"},           {nvlink_errors, "nvlink_errors"}};
  const auto& first = findings.front();
  const auto text = [](const nlohmann::json& value) {
    return value.is_null() ? std::string() : value.get<std::string>();
  };
  const std::string device = text(first.at("where").at("device"));
  const std::string port = text(first.at("where").at("port"));
  const bool is_at_place =
      truth.kind == new_neighbor
          ? text(first.at("message")).find(truth.neighbor) != std::string::npos
          : truth.kind == scattered_placement ||
                (std::ranges::count(truth.devices, device) > 0 &&
                 (truth.gpu
                      ? port == "GPU" + std::to_string(*truth.gpu)
                      : port.empty() || std::ranges::count(truth.ports, device + ':' + port) > 0));
  const auto is_the_job = [&](const nlohmann::json& slowed) {
    const Seconds error = instant_in(text(slowed.at("since"))).value().time_since_epoch() -
                          std::chrono::seconds{truth.onset};
    return slowed.at("name") == truth.job &&
           std::abs(error.count()) <= std::max(600.0, 4 * diagnosis.at("step_s").get<double>());
  };
  return is_at_place && std::ranges::any_of(diagnosis.at("slowdowns"), is_the_job) &&
         std::ranges::count(codes, std::pair<const series::FaultKind, std::string>(
                                       truth.kind, text(first.at("code")))) > 0;
}

}  // namespace railfab
