#include "analysis/diagnose/own_addressing.h"

namespace railfab {
namespace {

bool most_asns_differ(const Inquiry& inquiry) {
  int lead = 0;
  for (const auto& [device, state] : inquiry.evidence) {
    if (inquiry.runs_bgp(device) && state.bgp && !state.bgp->empty() &&
        state.bgp->front().local_asn != 0) {
      lead += state.bgp->front().local_asn == inquiry.plans.addresses.asn(device) ? -1 : 1;
    }
  }
  return lead > 0;
}

bool most_addresses_differ(const Inquiry& inquiry) {
  const auto lists_addresses = [&](DeviceId device) {
    const auto& interfaces = inquiry.state(device).interfaces;
    return interfaces && !interfaces->empty() && interfaces->front().addresses;
  };
  const Fabric& fabric = inquiry.fabric;
  const auto seen = std::ranges::count_if(fabric.links, [&](const Link& link) {
    return fabric.is_host(link.a.device) &&
           (lists_addresses(link.a.device) || lists_addresses(link.b.device));
  });
  Inquiry trial = inquiry;
  return 2 * std::ranges::count(check_links(trial).findings, "missing_address", &Finding::code) >
         seen;
}

void forget_addressing(DeviceState& state) {
  state.bfd.reset();
  for (InterfaceState& interface :
       state.interfaces ? std::span(*state.interfaces) : std::span<InterfaceState>{}) {
    interface.addresses.reset();
  }
  for (BgpSession& session : state.bgp ? std::span(*state.bgp) : std::span<BgpSession>{}) {
    session.local_asn = session.peer_asn = 0;
    session.peer_router_id.clear();
  }
}

}  // namespace

bool has_own_addressing(const Inquiry& inquiry) {
  return !inquiry.plans.spec.backend.custom.links.content.empty() &&
         (most_asns_differ(inquiry) || most_addresses_differ(inquiry));
}

CheckResult check_without_addressing(Inquiry& inquiry, Evidence& evidence) {
  for (auto& [device, state] : evidence) {
    forget_addressing(state);
  }
  CheckResult result = check_links(inquiry);
  result.add(check_sessions(inquiry));
  // A numbered session cannot be told from a missing one without its address.
  std::erase_if(result.findings,
                [](const Finding& finding) { return finding.code == "missing_session"; });
  result.findings.push_back(
      {.code = "own_addressing",
       .severity = Severity::info,
       .message = "most addresses or ASNs are the site's own and not the spec's, so addresses, "
                  "routes and configs are not compared",
       .fix = "give the site's pools under 'addressing', or deploy the rendered configs"});
  return result;
}

}  // namespace railfab
