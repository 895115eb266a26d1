#include "model/topology/ports.h"

#include <fmt/core.h>

#include "core/text.h"

namespace railfab {
namespace {

constexpr int kMostGenericLegs = 8;
constexpr BitRate kSlowestLane = gbps(10);

double as_number(Ratio ratio) {
  return static_cast<double>(ratio.down) / static_cast<double>(ratio.up);
}

// The bandwidth ratios on either side of `wanted` that whole ports can make.
std::vector<std::string> nearest_ratios(Ratio wanted, Ratio port_rates, int ports) {
  std::optional<Ratio> lower;
  std::optional<Ratio> higher;
  const double port_ratio = as_number(wanted) / as_number(port_rates);
  for (int up = 1; up < ports; ++up) {
    for (const double down : {port_ratio * up, port_ratio * up + 1}) {
      const auto whole = static_cast<int>(std::clamp<double>(down, 1, ports - up));
      const Ratio ratio = lowest_terms(whole * port_rates.down, up * port_rates.up);
      auto& best = as_number(ratio) < as_number(wanted) ? lower : higher;
      if (!best || std::abs(as_number(ratio) - as_number(wanted)) <
                       std::abs(as_number(*best) - as_number(wanted))) {
        best = ratio;
      }
    }
  }
  std::vector<std::string> names;
  for (const auto& ratio : {lower, higher}) {
    if (ratio) {
      names.push_back(fmt::format("\"{}\" ({:.4g})", to_text(*ratio), as_number(*ratio)));
    }
  }
  return names;
}

}  // namespace

Endpoint PortGroup::endpoint(DeviceId device, int link) const {
  return {device, static_cast<std::uint16_t>(first_port + link / legs),
          static_cast<std::uint8_t>(link % legs), static_cast<std::uint8_t>(legs)};
}

int usable_ports(const SwitchSpec& model) { return model.ports.value - model.reserved_ports.value; }

std::optional<int> legs_at(const SwitchSpec& model, BitRate speed) {
  const BitRate port = model.speed.value;
  if (speed >= port) {
    return speed == port ? std::optional(1) : std::nullopt;
  }
  if (!model.breakouts.empty()) {
    const auto mode = std::ranges::find(model.breakouts, speed, &Breakout::speed);
    return mode == model.breakouts.end() ? std::nullopt : std::optional(mode->legs);
  }
  if (speed < kSlowestLane) {
    return 1;
  }
  const auto parts = port.bits_per_second / speed.bits_per_second;
  return speed * parts == port ? static_cast<int>(std::min<std::int64_t>(parts, kMostGenericLegs))
                               : 1;
}

PortGroup port_group(const SwitchSpec& model, BitRate speed) {
  if (const auto legs = legs_at(model, speed)) {
    return {speed, *legs};
  }
  if (speed > model.speed.value) {
    throw InfeasibleError(
        {.where = model.speed.where,
         .cause = fmt::format("a {} link does not fit the switch's {} ports", to_text(speed),
                              to_text(model.speed.value)),
         .fix = fmt::format("use {} ports, or split each NIC with 'planes'", to_text(speed))});
  }
  std::vector<std::string> speeds{to_text(model.speed.value)};
  for (const Breakout& mode : model.breakouts) {
    speeds.push_back(to_text(mode.speed));
  }
  throw InfeasibleError({.where = model.where,
                         .cause = fmt::format("this switch has no {} breakout", to_text(speed)),
                         .fix = "use links of " + alternatives(speeds)});
}

void split_by_ratio(PortPlan& plan, const SwitchSpec& model, const Located<Ratio>& ratio) {
  const Ratio port_rates = lowest_terms((plan.down.speed * plan.down.legs).bits_per_second,
                                        (plan.up.speed * plan.up.legs).bits_per_second);
  const Ratio share =
      lowest_terms(ratio.value.down * port_rates.up, ratio.value.up * port_rates.down);
  const auto multiple = usable_ports(model) / (share.down + share.up);
  if (multiple == 0) {
    throw InfeasibleError(
        {.where = ratio.where,
         .cause = fmt::format("a ratio of {} takes at least {}, and the switch has {}",
                              to_text(ratio.value), counted(share.down + share.up, "port"),
                              usable_ports(model)),
         .fix = "use the nearest that fits: " +
                alternatives(nearest_ratios(ratio.value, port_rates, usable_ports(model)))});
  }
  plan.down.links = static_cast<int>(multiple * share.down) * plan.down.legs;
  plan.up.links = static_cast<int>(multiple * share.up) * plan.up.legs;
}

}  // namespace railfab
