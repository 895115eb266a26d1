#include "front/report/jobs_report.h"

#include <fmt/core.h>

#include "core/host_list_writer.h"
#include "core/text.h"
#include "front/report/route_report.h"
#include "front/report/table.h"
#include "model/fabric/naming.h"

namespace railfab {
namespace {

std::string job_speed_text(double speed) { return fmt::format("{:g}%", speed * 100); }

Json job_route_json(const std::string& job, const HeadendRoute& route) {
  Json json = route_json(route);
  json["job"] = job;
  return json;
}

Json job_routes_json(const std::vector<JobRoute>& routes) {
  Json list = Json::array();
  for (const auto& [job, route] : routes) {
    list.push_back(job_route_json(job, route));
  }
  return list;
}

std::string job_route_line(std::string_view verb, const std::string& job,
                           const HeadendRoute& route) {
  return fmt::format("{} {} {}\n", verb, job, route_text(route));
}

Json job_effects_json(const std::vector<JobEffect>& effects) {
  Json list = Json::array();
  for (const JobEffect& effect : effects) {
    list.push_back({{"job", effect.job},
                    {"speed_before", json_number(effect.speed_before)},
                    {"speed_after", json_number(effect.speed_after)},
                    {"moved_flows", effect.moved},
                    {"restored_flows", effect.restored},
                    {"stranded_flows", effect.stranded},
                    {"undrained_flows", effect.undrained}});
  }
  return list;
}

std::string job_effects_text(const std::vector<JobEffect>& effects) {
  std::string text;
  for (const JobEffect& effect : effects) {
    text += fmt::format("  job {}: speed {}", effect.job, job_speed_text(effect.speed_before));
    text += effect.is_slow_alone ? " even alone" : "";
    if (effect.speed_after != effect.speed_before) {
      text += " -> " + job_speed_text(effect.speed_after);
    }
    for (const auto& [count, what] : {std::pair{effect.moved, "moved"},
                                      {effect.restored, "restored"},
                                      {effect.stranded, "stranded"},
                                      {effect.undrained, "left on what is drained"}}) {
      text += count > 0 ? fmt::format(", {} {}", counted(count, "flow"), what) : "";
    }
    text += '\n';
  }
  return text;
}

/// Of the jobs whose flows have been read.
Json stranded_flows_json(const Fabric& fabric, const JobState& state) {
  Json list = Json::array();
  for (const AdmittedJob& job : state.jobs) {
    for (std::size_t i = 0; job.flows && i < job.flows->size(); ++i) {
      if (const RoutedFlow& flow = (*job.flows)[i]; flow.is_stranded) {
        list.push_back({{"job", job.name},
                        {"from", device_and_port(fabric, upward(flow.from))},
                        {"to", device_and_port(fabric, upward(flow.to))},
                        {"queue_pair", flow.queue_pair}});
      }
    }
  }
  return list;
}

std::string stranded_flows_text(const Fabric& fabric, const JobState& state) {
  constexpr std::size_t kMostShown = 8;
  const Json flows = stranded_flows_json(fabric, state);
  std::string text = flows.empty() ? "" : "Stranded, with no route until a repair:\n";
  for (std::size_t i = 0; i < std::min(flows.size(), kMostShown); ++i) {
    const auto field = [&](const char* key) { return printable(flows[i][key].get<std::string>()); };
    text += fmt::format("  job {}: {} -> {} qp {}\n", field("job"), field("from"), field("to"),
                        flows[i]["queue_pair"].get<int>());
  }
  return flows.size() > kMostShown
             ? fmt::format("{}  and {} more, which --json lists\n", text, flows.size() - kMostShown)
             : text;
}

const char* outage_kind(const Outage& outage) { return outage.is_drain ? "drained" : "failed"; }

std::string job_list_json(const Fabric& fabric, JobState& state, bool with_routes) {
  Json json{{"fabric", fabric.name},
            {"revision", state.revision},
            {"jobs", Json::array()},
            {"outages", Json::array()},
            {"stranded", stranded_flows_json(fabric, state)}};
  const auto speeds = job_speeds(fabric, state.jobs);
  Json routes = Json::array();
  for (std::size_t i = 0; i < speeds.size(); ++i) {
    AdmittedJob& job = state.jobs[i];
    json["jobs"].push_back({{"name", job.name},
                            {"servers", plain_names(fabric, servers_of(fabric, job))},
                            {"gpus", job.gpus.size()},
                            {"headend", row_of(kHeadends, job.headend).name},
                            {"flows", job.flow_count},
                            {"stranded_flows", job.stranded_count},
                            {"routes", job.route_count},
                            {"speed", json_number(speeds[i])}});
    if (with_routes) {
      for (const HeadendRoute& route : state.routes_of(job)) {
        routes.push_back(job_route_json(job.name, route));
      }
    }
  }
  for (const Outage& outage : state.outages) {
    json["outages"].push_back(
        {{"name", outage_name(fabric, outage)}, {"kind", outage_kind(outage)}});
  }
  if (with_routes) {
    json["routes"] = std::move(routes);
  }
  return document(json);
}

std::string job_list_text(const Fabric& fabric, JobState& state, bool with_routes) {
  std::vector<Row> rows{{"job", "GPUs", "flows", "stranded", "routes", "speed", "servers"}};
  const auto speeds = job_speeds(fabric, state.jobs);
  std::string routes;
  for (std::size_t i = 0; i < speeds.size(); ++i) {
    AdmittedJob& job = state.jobs[i];
    rows.push_back({job.name, with_commas(std::ssize(job.gpus)), with_commas(job.flow_count),
                    with_commas(job.stranded_count), with_commas(job.route_count),
                    job_speed_text(speeds[i]),
                    compact_host_list(plain_names(fabric, servers_of(fabric, job)))});
    if (with_routes) {
      for (const HeadendRoute& route : state.routes_of(job)) {
        routes += job_route_line("add", job.name, route);
      }
    }
  }
  std::string text = fmt::format("{} on {}, at revision {}\n", counted(std::ssize(speeds), "job"),
                                 printable(fabric.name), state.revision);
  text += speeds.empty() ? "" : format_table("lrrrrrl", rows);
  for (const Outage& outage : state.outages) {
    text += fmt::format("{} is {}\n", printable(outage_name(fabric, outage)), outage_kind(outage));
  }
  text += stranded_flows_text(fabric, state);
  return with_routes ? as_comments(text) + routes : text;
}

}  // namespace

std::string outage_name(const Fabric& fabric, const Outage& outage) {
  return outage.device == kNoId<DeviceId> ? device_and_port(fabric, upward(outage.link))
                                          : fabric.devices[outage.device].name;
}

std::string format_job_change(const Fabric& fabric, const JobState& state, const JobChange& change,
                              const std::string& done, bool is_dry_run, Format format) {
  const auto& offer = change.rebalance;
  if (format == Format::json) {
    Json json{{"revision", state.revision},
              {"changed", change.is_changed},
              {"dry_run", is_dry_run},
              {"released", change.released},
              {"effects", job_effects_json(change.effects)},
              {"stranded", stranded_flows_json(fabric, state)},
              {"rebalance", offer ? Json{{"applied", offer->is_applied},
                                         {"moved_flows", offer->moved},
                                         {"effects", job_effects_json(offer->effects)}}
                                  : Json()},
              {"add", nullptr},
              {"remove", nullptr}};
    json["add"] = job_routes_json(change.add);
    json["remove"] = job_routes_json(change.remove);
    return document(json);
  }
  std::string text = (is_dry_run ? "Dry run; nothing is saved.\n" : "") + printable(done) + '\n' +
                     job_effects_text(change.effects) + stranded_flows_text(fabric, state);
  if (offer) {
    text += fmt::format("{} {}:\n{}",
                        offer->is_applied ? "The rebalance moves" : "--rebalance would move",
                        counted(offer->moved, "running flow"), job_effects_text(offer->effects));
  }
  text = as_comments(fmt::format("{}Revision {}: {} to add, then {} to remove\n", text,
                                 state.revision, counted(std::ssize(change.add), "route"),
                                 with_commas(std::ssize(change.remove))));
  for (const auto& [job, route] : change.add) {
    text += job_route_line("add", job, route);
  }
  for (const auto& [job, route] : change.remove) {
    text += job_route_line("remove", job, route);
  }
  return text;
}

std::string format_job_list(const Fabric& fabric, JobState& state, bool with_routes,
                            Format format) {
  for (AdmittedJob& job : state.jobs) {
    if (job.stranded_count > 0) {
      state.flows_of(job);
    }
  }
  return format == Format::json ? job_list_json(fabric, state, with_routes)
                                : job_list_text(fabric, state, with_routes);
}

}  // namespace railfab
