#include "analysis/slowdown/exported_names.h"

#include <fmt/core.h>

#include "analysis/diagnose/examination.h"
#include "core/short_names.h"
#include "model/fabric/naming.h"

namespace railfab {
namespace {

// The others follow from these, or come with any load.
bool tells_of_slowdown(Measure measure) {
  constexpr auto kOthers =
      std::to_array({Measure::received_bytes, Measure::sent_packets, Measure::received_packets,
                     Measure::drops, Measure::ecn_marks, Measure::cnps, Measure::watermark});
  return std::ranges::count(kOthers, measure) == 0;
}

std::string_view without_tcp_port(std::string_view address) {
  const std::size_t colon = address.find_last_not_of("0123456789");
  return colon != std::string_view::npos && address[colon] == ':' ? address.substr(0, colon)
                                                                  : address;
}

}  // namespace

void warn_of_names(const std::set<std::string>& names, std::string_view cause, std::string fix,
                   Warnings& warnings) {
  if (!names.empty()) {
    warnings.push_back(
        {.code = "unknown_names",
         .cause = fmt::format("{}: {}", cause, printable(first_few({names.begin(), names.end()}))),
         .fix = std::move(fix)});
  }
}

ExportedNames::ExportedNames(const Cluster* cluster) : cluster_(cluster) {
  std::set<Reporter> reporters;
  for (const SignalRow& row : signal_rows()) {
    reporters.insert(row.reporter);
  }
  if (cluster == nullptr) {
    // Nothing then tells a switch's interfaces from a server's.
    reporters.erase(Reporter::linux_switch_port);
  } else {
    const Fabric& fabric = cluster->fabric;
    devices_ = DeviceNames(fabric);
    std::set<Reporter> present{Reporter::gpu};
    for (const LinkId link : fabric.networks[kBackend].links) {
      for (const ArcId arc : {upward(link), downward(link)}) {
        for (const Reporter reporter : reporters) {
          if (is_reported(fabric, reporter, arc)) {
            present.insert(reporter);
            arcs_[{reporter, fabric.tail(arc).device,
                   exported_port(cluster->spec, fabric, cluster->addresses, reporter, arc)}] = arc;
          }
        }
      }
    }
    reporters = present;
  }
  const Spec usual;
  for (const SignalRow& row : signal_rows()) {
    if (reporters.contains(row.reporter) && tells_of_slowdown(row.measure)) {
      signals_.push_back({&row, metric_of(cluster == nullptr ? usual : cluster->spec, row.value)});
    }
  }
}

const SiteSignal* ExportedNames::signal_of(const TimeSeries& series) const {
  const std::string_view name = series.label("__name__");
  const auto found = std::ranges::find_if(signals_, [&](const SiteSignal& signal) {
    return signal.metric.name == name &&
           std::ranges::all_of(signal.metric.match, [&](const auto& matcher) {
             return series.label(matcher.first) == matcher.second;
           });
  });
  return found == signals_.end() ? nullptr : &*found;
}

std::string ExportedNames::device(std::string_view exported) const {
  const std::string_view host = without_tcp_port(exported);
  if (cluster_ != nullptr) {
    const DeviceId id = devices_.find(plain_name(host));
    return id == kNoId<DeviceId> ? "" : cluster_->fabric.devices[id].name;
  }
  return to_lower(without_domain(host));
}

std::optional<WatchedPart> ExportedNames::part(Reporter reporter, const std::string& device,
                                               const std::string& exported_port) const {
  if (reporter == Reporter::gpu) {
    return WatchedPart{device, "GPU" + exported_port};
  }
  if (cluster_ == nullptr) {
    return WatchedPart{device, exported_port};
  }
  const Fabric& fabric = cluster_->fabric;
  const DeviceId id = devices_.find(plain_name(device));
  if (const auto found = arcs_.find({reporter, id, exported_port}); found != arcs_.end()) {
    return WatchedPart{device, port_name(fabric, found->second), found->second};
  }
  // Where the spec does not name a server's ports, any of them may be the backend's.
  const HostsSpec& hosts = cluster_->spec.hosts;
  const bool may_be_backend = reporter == Reporter::host_interface
                                  ? hosts.interfaces.empty()
                                  : reporter <= Reporter::ib_port && hosts.rdma_devices.empty();
  return fabric.is_host(id) && may_be_backend ? std::optional(WatchedPart{device, exported_port})
                                              : std::nullopt;
}

}  // namespace railfab
