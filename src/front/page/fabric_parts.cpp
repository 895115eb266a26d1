#include "analysis/study/fault_names.h"
#include "analysis/study/trace.h"
#include "core/quantity.h"
#include "front/page/fabric_archive.h"
#include "front/page/fabric_device.h"
#include "front/page/fabric_load.h"
#include "front/page/fabric_routing.h"
#include "front/page/fabric_sections.h"
#include "front/page/fabric_server.h"
#include "front/page/page.h"
#include "front/report/trace_report.h"

namespace railfab {
namespace {

std::string outline_part(const PageModel& model, const PageQuery& /*query*/,
                         Progress& /*progress*/) {
  return compact_json(fabric_outline_json(model));
}

std::string section_part(const PageModel& model, const PageQuery& query, Progress& /*progress*/) {
  const Fabric& fabric = model.cluster().fabric;
  const auto network = id_at<NetworkId>(
      choose_index(query_parameter(query, "network"), "the network", names_in(fabric.networks)));
  const FabricSections cut = cut_into_sections(fabric, network);
  const auto index = parse_integer(query_parameter(query, "index"), "the section",
                                   {0, static_cast<int>(cut.sections.size()) - 1});
  return compact_json(fabric_section_json(model, cut, static_cast<std::size_t>(index)));
}

std::string device_part(const PageModel& model, const PageQuery& query, Progress& /*progress*/) {
  const Fabric& fabric = model.cluster().fabric;
  const Text name = query_parameter(query, "name");
  const auto device = device_named(fabric, name.value);
  if (!device) {
    refuse_unknown_device(fabric, name);
  }
  return compact_json(DeviceDescriber(model).describe(fabric.chassis(*device)));
}

std::string trace_part(const PageModel& model, const PageQuery& query, Progress& /*progress*/) {
  const RunOptions& options = model.options;
  TraceQuery asked{.from = query_parameter(query, "from"),
                   .to = query_parameter(query, "to"),
                   .pxn = options.pxn,
                   .seed = options.seed,
                   .conditions = options.conditions,
                   .load_balancing = options.load_balancing,
                   .steering = options.steering};
  if (query.contains("lb")) {
    asked.load_balancing = {
        choose(query_parameter(query, "lb"), "the load balancing", kLoadBalancers).value};
  }
  Warnings told_already;
  return format_trace(trace_packet(model.cluster(), asked, told_already), Format::json);
}

std::string routing_part(const PageModel& model, const PageQuery& /*query*/, Progress& progress) {
  return compact_json(routing_totals_json(model, progress));
}

std::string link_load_part(const PageModel& model, const PageQuery& /*query*/, Progress& progress) {
  return compact_json(link_load_json(model, progress));
}

std::string server_part(const PageModel& model, const PageQuery& /*query*/,
                        Progress& /*progress*/) {
  return compact_json(server_insides_json(model));
}

std::string archive_part(const PageModel& model, const PageQuery& /*query*/, Progress& progress) {
  return compact_json(model.is_live ? Json() : fabric_archive_json(model, progress));
}

std::vector<PageQuery> never_held_as_such(const PageModel& /*model*/) { return {}; }

}  // namespace

std::vector<PagePart> fabric_parts() {
  return {{"fabric", outline_part},
          {"link_load", link_load_part},
          {"server", server_part},
          // Offline, this one stands in for the next three.
          {"fabric_archive", archive_part},
          {"section", section_part, never_held_as_such},
          {"device", device_part, never_held_as_such},
          {"trace", trace_part, never_held_as_such},
          {"routing", routing_part, never_held_as_such}};
}

}  // namespace railfab
