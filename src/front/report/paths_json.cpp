// The paths go straight into the text, one a line: a tree of a million would take gigabytes.
#include <fmt/format.h>

#include <cmath>

#include "front/report/paths_report.h"
#include "front/report/route_report.h"
#include "model/fabric/naming.h"
#include "plan/routing/micro_sids.h"

namespace railfab {
namespace {

std::string json_string(const std::string& text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  return std::ranges::all_of(text, is_plain) ? '"' + text + '"' : compact_json(text);
}

void start_list_item(std::string& out) { out += out.back() == '[' ? "\n    " : ",\n    "; }

class PathListWriter {
 public:
  PathListWriter(const Fabric& fabric, std::string& out)
      : fabric_(fabric),
        out_(out),
        hop_texts_(2 * fabric.links.size()),
        is_crossed_(fabric.devices.size()) {}

  void write_paths(const PathStudy& study, Progress& progress) {
    const auto& flows = study.traffic.flows;
    for (std::size_t first = 0, end = 0; first < flows.size(); first = end) {
      if (flows[first].row % 4096 == 0) {
        progress.check();
      }
      double bytes = 0;
      for (; end < flows.size() && flows[end].row == flows[first].row; ++end) {
        bytes += flows[end].bytes;
      }
      start_list_item(out_);
      write_ends(study.traffic, flows[first], bytes);
      const std::size_t width = study.steering.paths_per_flow;
      write_way(study, first * width);
      for (std::size_t index = first * width + 1; index < end * width; ++index) {
        out_ += index == first * width + 1 ? R"(,"other_paths":[{)" : ",{";
        write_way(study, index);
        out_ += index + 1 == end * width ? "}]" : "}";
      }
      out_ += '}';
    }
  }

  /// Of the switches that the paths so far cross.
  void write_sid_table(const PathStudy& study) {
    for (const DeviceId id : fabric_.networks[study.traffic.network].switches) {
      if (!study.sids || is_crossed_[id] == 0) {
        continue;
      }
      for (const LocalSid& sid : study.sids->table_of(id)) {
        start_list_item(out_);
        out_ += fmt::format(
            R"({{"device":{},"prefix":"{}/{}","behavior":"{}","port":{},"peer":{},"vrf":{}}})",
            json_string(fabric_.devices[id].name), to_text(sid.prefix), sid.length, sid.behavior,
            sid.arc == kNoId<ArcId> ? "null" : json_string(port_name(fabric_, sid.arc)),
            sid.arc == kNoId<ArcId>
                ? "null"
                : json_string(fabric_.devices[fabric_.head(sid.arc).device].name),
            sid.tenant == kNoLabel ? "null" : json_string(fabric_.tenants[sid.tenant]));
      }
    }
  }

 private:
  /// A part of `all_hop_texts_`.
  struct Slice {
    std::uint32_t start = 0;
    std::uint32_t length = 0;
  };

  void write_number(std::string_view before, std::int64_t number) {
    const fmt::format_int digits(number);
    out_.append(before).append(digits.data(), digits.size());
  }

  void write_end(std::string_view before, GpuId gpu, LinkId link) {
    if (gpu == kNoId<GpuId>) {
      out_.append(before).append(json_string(fabric_.devices[fabric_.links[link].a.device].name));
    } else {
      write_number(before, index_of(gpu));
    }
  }

  void write_ends(const Traffic& traffic, const JobFlow& flow, double bytes) {
    write_end(R"({"src":)", flow.source, flow.from);
    write_end(R"(,"dst":)", flow.destination, flow.to);
    write_number(R"(,"bytes":)", std::llround(bytes * traffic.scale));
    if (!traffic.jobs.empty()) {
      out_.append(R"(,"job":)").append(json_string(traffic.jobs[flow.job]));
      write_number(R"(,"round":)", flow.round);
    }
    out_ += ',';
  }

  void write_way(const PathStudy& study, std::size_t index) {
    const JobFlow& flow = study.traffic.flows[index / study.steering.paths_per_flow];
    write_hops_and_sids(study, flow, study.plan.paths[index]);
    if (index < study.backups.size() && !study.backups[index].empty()) {
      out_ += R"(,"backup":{)";
      write_hops_and_sids(study, flow, study.backups[index]);
      out_ += '}';
    } else {
      out_ += R"(,"backup":null)";
    }
  }

  void write_hops_and_sids(const PathStudy& study, const JobFlow& flow,
                           std::span<const ArcId> path) {
    out_ += R"("hops":[)";
    if (flow.uses_network()) {
      write_hop(upward(flow.from));
      for (const ArcId arc : path) {
        write_hop(arc);
      }
      write_hop(downward(flow.to));
    }
    out_ += R"(],"sids":[)";
    if (study.sids) {
      encode_path(fabric_, *study.sids, path, flow.to, containers_);
      for (const Ipv6& container : containers_) {
        out_ += out_.back() == '[' ? "\"" : ",\"";
        append_text(out_, container);
        out_ += '"';
      }
    }
    out_ += ']';
  }

  void write_hop(ArcId arc) {
    Slice& slice = hop_texts_[arc];
    if (slice.length == 0) {
      const DeviceId device = fabric_.tail(arc).device;
      is_crossed_[device] = 1;
      if (fabric_.is_internal(link_of(arc))) {
        return;
      }
      slice.start = static_cast<std::uint32_t>(all_hop_texts_.size());
      all_hop_texts_ += fmt::format(R"({{"device":{},"port":{}}})",
                                    json_string(fabric_.devices[fabric_.chassis(device)].name),
                                    json_string(port_name(fabric_, arc)));
      slice.length = static_cast<std::uint32_t>(all_hop_texts_.size()) - slice.start;
    }
    if (out_.back() != '[') {
      out_ += ',';
    }
    out_.append(all_hop_texts_, slice.start, slice.length);
  }

  const Fabric& fabric_;
  std::string& out_;
  std::string all_hop_texts_;
  IdVector<ArcId, Slice> hop_texts_;
  IdVector<DeviceId, char> is_crossed_;
  std::vector<Ipv6> containers_;
};

Json proving_cut_json(const Fabric& fabric, const PathStudy& study) {
  const ProvingCut& cut = study.plan.cut;
  if (cut.switches.empty()) {
    return {};
  }
  Json switches = Json::array();
  for (const DeviceId id : cut.switches) {
    switches.push_back(fabric.devices[id].name);
  }
  return {{"switches", switches},
          {"direction", cut.is_outward ? "out" : "in"},
          {"flows", cut.flows},
          {"links", cut.links},
          {"class", !cut.is_of_class || cut.traffic_class < 0
                        ? Json()
                        : Json(kTrafficClasses[cut.traffic_class].name)},
          {"proof", proof_text(fabric, study)},
          {"time_proof", time_proof_text(fabric, study)}};
}

// Of several networks, each figure is the highest.
Json plan_figures_json(const Fabric& fabric, std::span<const PathStudy> studies) {
  const auto highest = [&](auto figure) -> const PathStudy& {
    return *std::ranges::max_element(studies, {}, figure);
  };
  const auto bytes = [&](double PathPlan::* field) {
    const auto scaled = [&](const PathStudy& own) { return own.plan.*field * own.traffic.scale; };
    return std::llround(scaled(highest(scaled)));
  };
  const PathStudy& busiest = highest([](const auto& own) { return own.plan.max_link_load; });
  const PathStudy& tightest = highest([](const auto& own) { return own.plan.lower_bound; });
  const auto& ecmp = highest(&PathStudy::ecmp_link_load).ecmp_link_load;
  return {{"headend", row_of(kHeadends, busiest.steering.headend).name},
          {"paths_per_flow", busiest.steering.paths_per_flow},
          {"max_link_load", busiest.plan.max_link_load},
          {"max_link_bytes", bytes(&PathPlan::max_link_bytes)},
          {"lower_bound", tightest.plan.lower_bound},
          {"lower_bound_bytes", bytes(&PathPlan::lower_bound_bytes)},
          {"optimal", std::ranges::all_of(studies, &PathPlan::is_optimal, &PathStudy::plan)},
          {"cut", proving_cut_json(fabric, tightest)},
          {"ecmp_max_link_load", ecmp ? json_number(*ecmp) : Json()}};
}

}  // namespace

std::string paths_json(const Fabric& fabric, std::span<const PathStudy> studies,
                       Progress& progress) {
  // Pages that are never written cost nothing, and growing would copy it all.
  constexpr std::size_t kRoomForPath = 768;
  std::string out = document(plan_figures_json(fabric, studies));
  out.resize(out.rfind("\n}"));
  out.reserve(out.size() + kRoomForPath * studies.front().plan.paths.size());
  PathListWriter writer(fabric, out);
  out += ",\n  \"paths\": [";
  for (const PathStudy& study : studies) {
    writer.write_paths(study, progress);
  }
  out += "\n  ],\n  \"sid_table\": [";
  for (const PathStudy& study : studies) {
    writer.write_sid_table(study);
  }
  out += "\n  ]\n}\n";
  return out;
}

}  // namespace railfab
