#include "plan/routing/adaptive_routing.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/fabric/switch_model.h"

namespace railfab {

std::optional<Diagnostic> speed_without_adaptive_routing(const Fabric& fabric,
                                                         const Network& network) {
  for (const DeviceId id : network.switches) {
    const SwitchSpec& model = model_of_switch(fabric, id);
    const auto& speeds = model.platform.adaptive_speeds;
    if (speeds.empty()) {
      continue;
    }
    for (const ArcId arc : fabric.arcs_from(id)) {
      if (!fabric.is_host(fabric.head(arc).device) &&
          std::ranges::count(speeds, fabric.speed(arc)) == 0) {
        return Diagnostic{
            .cause = fmt::format("{} cannot do '{}.load_balancing: adaptive' on {} links",
                                 switch_title(model), network.name, to_text(fabric.speed(arc))),
            .fix = fmt::format("set {}.uplink_speed to {}", network.name,
                               to_text(std::ranges::max(speeds)))};
      }
    }
  }
  return std::nullopt;
}

std::vector<std::string> balancing_notes(const Fabric& fabric, const Network& network,
                                         LoadBalancing balancing) {
  if (balancing != LoadBalancing::adaptive || network.technology != Technology::ethernet ||
      network.tiers.empty()) {
    return {};
  }
  for (const Tier& tier : network.tiers) {
    const auto& features = tier.model.platform.features;
    if (features && std::ranges::count(*features, ChipFeature::adaptive_routing) == 0) {
      return {fmt::format("This cannot be configured: {} has no adaptive routing.",
                          switch_title(tier.model))};
    }
  }
  if (const auto obstacle = speed_without_adaptive_routing(fabric, network)) {
    return {fmt::format("This cannot be configured: {}; {}.", obstacle->cause, obstacle->fix)};
  }
  return {};
}

}  // namespace railfab
