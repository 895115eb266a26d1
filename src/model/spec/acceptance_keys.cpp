#include "model/spec/acceptance_keys.h"

#include "core/host_list.h"

namespace railfab {
namespace {

Keys waiver_keys(Waiver& waiver) {
  constexpr std::size_t kMostWaivedDevices = 1 << 20;
  return {
      {"code", "firmware_differs", "of a finding",
       [&](const Field& field) { waiver.code = field.text(); }},
      {"gate", "failure", "in place of a code: all of a gate", into(waiver.gate, kAcceptanceGates)},
      {"devices", "\"gpu[001-004]\"", "default: all", list_of([&](const Field& field) {
         waiver.devices = expand_host_list(field.host_list(), kMostWaivedDevices);
       })},
      {"port", "nic3", "default: all", into(waiver.port)},
      {"reason", "agreed with the vendor", "for the report", into(waiver.reason)}};
}

Waiver read_waiver(const Field& item) {
  Waiver waiver{.where = item.node.where};
  read_keys(item, waiver_keys(waiver));
  if (waiver.gate.has_value() != waiver.code.value.empty()) {
    item.refuse("has a waiver that names both a code and a gate, or neither",
                "write it like {code: firmware_differs, reason: ...}");
  }
  if (waiver.gate && (!waiver.devices.empty() || !waiver.port.empty())) {
    item.refuse("has a waiver of a whole gate that names a device or a port",
                "name the code of the findings in place of the gate");
  }
  if (trim(waiver.reason).empty()) {
    item.refuse("has a waiver without a reason", "add 'reason:'; the report prints it");
  }
  return waiver;
}

}  // namespace

Key acceptance_section(AcceptanceSpec& acceptance) {
  const auto share = [](auto& target) {
    return [&target](const Field& field) { target = field.share(); };
  };
  const auto time = [](Seconds& target) {
    return [&target](const Field& field) { target = field.long_time().value; };
  };
  Waiver unused;
  return {
      .name = "acceptance",
      .help = "what commission demands of a real cluster",
      .starter = Key::Starter::omitted,
      .children = {
          {"nccl_share", "85%", "of the predicted bandwidth", share(acceptance.nccl_share)},
          {"size", "1G", "that NCCL's runs must reach",
           [&](const Field& field) { acceptance.size = parse_size(field.text(), field.path); }},
          {"perftest_share", "90%", "of the link's speed", share(acceptance.perftest_share)},
          {"latency", "5us", "of a small write, one way",
           [&](const Field& field) { acceptance.latency = field.duration(); }},
          {"tail_latency_ratio", "10", "the 99.9th percentile over the median",
           into(acceptance.tail_latency_ratio, 1, 1e6)},
          {"outlier", "15%", "below other runs of its kind", share(acceptance.outlier)},
          {"regression", "10%", "below the baseline", share(acceptance.regression)},
          {"imbalance", "50%", "below the other rails or uplinks", share(acceptance.imbalance)},
          {"bit_error_rate", "1e-12", "after correction", into(acceptance.bit_error_rate, 0, 1)},
          {"link_errors", "10", "on one port, under load",
           into(acceptance.link_errors, 0, INT32_MAX)},
          {"soak", "1h", "of the whole cluster; 0s for none", time(acceptance.soak)},
          {"drills", "[uplink, spine]", "the failures to try",
           list_of(suggesting(names_in(kDrillKinds),
                              [&](const Field& field) {
                                acceptance.drills.clear();
                                for (const Text& name : field.words()) {
                                  const DrillKind kind =
                                      choose(name, field.path, kDrillKinds).value;
                                  std::erase(acceptance.drills, kind);
                                  acceptance.drills.push_back(kind);
                                }
                              }))},
          {"routing_recovery", "3s", "in a drill", time(acceptance.routing_recovery)},
          {"job_recovery", "60s", "in a drill", time(acceptance.job_recovery)},
          {"waivers", "[{code: firmware_differs, reason: agreed}]", "findings that are accepted",
           list_of(map_of(waiver_keys(unused),
                          [&](const Field& field) {
                            for (const Field& item : field.items()) {
                              acceptance.waivers.push_back(read_waiver(item));
                            }
                          }))},
      }};
}

}  // namespace railfab
