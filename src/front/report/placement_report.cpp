#include "front/report/placement_report.h"

#include <fmt/core.h>

#include <cmath>

#include "core/host_list_writer.h"
#include "front/report/json.h"
#include "front/report/table.h"
#include "model/fabric/naming.h"

namespace railfab {
namespace {

struct NamedSeating {
  const char* key;
  const char* title;
  const SeatingResult& result;
};

std::array<NamedSeating, 3> seatings_in(const PlacementStudy& study) {
  return {{{"placed", "placed", study.placed},
           {"in_order", "in order", study.in_order},
           {"random", "random", study.random}}};
}

std::string seated_hosts(const Fabric& fabric, const std::vector<DeviceId>& servers) {
  return compact_host_list(plain_names(fabric, servers));
}

std::optional<std::string> tenant_of_seats(const Fabric& fabric,
                                           const std::vector<DeviceId>& servers) {
  const int tenant = servers.empty() ? 0 : fabric.devices[servers.front()].tenant;
  return tenant == 0 ? std::nullopt : std::optional(fabric.tenants[tenant]);
}

std::optional<double> speedup_over(const PlacementStudy& study, const SeatingResult& other) {
  if (!study.placed.times || !other.times) {
    return std::nullopt;
  }
  const Seconds own = study.placed.times->end;
  return own > Seconds{} ? other.times->end / own : 1;
}

// Of one job, or of all.
Json seating_json(const PlacementStudy& study, const SeatingResult& result,
                  std::optional<std::size_t> job) {
  Json crossing = Json::object();
  for (std::size_t level = 0; level < study.levels.size(); ++level) {
    const double bytes = job ? result.crossing[*job][level] : result.crossing_in_all(level);
    crossing[study.levels[level]] = bytes < 0x1p62 ? Json(std::llround(bytes)) : Json(bytes);
  }
  Json time;
  if (result.times) {
    time = json_number(Microseconds{job ? result.times->jobs[*job] : result.times->end}.count());
  }
  return {{"time_us", time}, {"crossing_bytes", crossing}};
}

Json placement_json(const Fabric& fabric, const PlacementStudy& study) {
  Json json{{"free_servers", study.free_servers}, {"jobs", Json::array()}};
  for (std::size_t job = 0; job < study.jobs.size(); ++job) {
    const auto& servers = study.placed.seating[job];
    const auto tenant = tenant_of_seats(fabric, servers);
    Json own{{"name", study.jobs[job].name},
             {"tenant", tenant ? Json(*tenant) : Json()},
             {"hosts", plain_names(fabric, servers)}};
    for (const auto& [key, title, result] : seatings_in(study)) {
      own[key] = seating_json(study, result, job);
      own[key]["host_list"] = seated_hosts(fabric, result.seating[job]);
    }
    json["jobs"].push_back(std::move(own));
  }
  for (const auto& [key, title, result] : seatings_in(study)) {
    json[key] = seating_json(study, result, std::nullopt);
    if (&result != &study.placed) {
      const auto speedup = speedup_over(study, result);
      json[fmt::format("speedup_over_{}", key)] = speedup ? json_number(*speedup) : Json();
    }
  }
  json["notes"] = study.notes;
  return json;
}

std::string seatings_table(const PlacementStudy& study) {
  double most = 0;
  for (std::size_t level = 0; level < study.levels.size(); ++level) {
    most = std::max(
        {most, study.random.crossing_in_all(level), study.in_order.crossing_in_all(level)});
  }
  constexpr auto kUnits =
      std::to_array<Named<double>>({{"GiB", 0x1p30}, {"MiB", 0x1p20}, {"KiB", 0x1p10}});
  const auto [unit, bytes] = *std::find_if(kUnits.begin(), kUnits.end() - 1, [&](const auto& row) {
    return most >= row.value || most == 0;
  });
  std::vector<Row> rows{{"placement"}};
  for (const std::string& level : study.levels) {
    rows.front().push_back(fmt::format("{} ({})", level, unit));
  }
  if (study.placed.times) {
    rows.front().emplace_back("time (ms)");
  }
  for (const auto& [key, title, result] : seatings_in(study)) {
    Row& row = rows.emplace_back(Row{title});
    for (std::size_t level = 0; level < study.levels.size(); ++level) {
      row.push_back(fmt::format("{:.1f}", result.crossing_in_all(level) / bytes));
    }
    if (study.placed.times) {
      row.push_back(result.times ? fmt::format("{:.3f}", 1e3 * result.times->end.count()) : "-");
    }
  }
  return format_table("l" + std::string(rows.front().size() - 1, 'r'), rows);
}

std::string gain_sentence(const PlacementStudy& study) {
  const auto ratio = [&](const SeatingResult& other) {
    const auto speedup = speedup_over(study, other);
    return speedup ? fmt::format("{:.3f}x", *speedup) : "unknown";
  };
  return fmt::format(
      "Predicted gain: {} over in-order and {} over random placement ({}, seed {}).\n",
      ratio(study.in_order), ratio(study.random),
      row_of(kLoadBalancers, study.placed.times->load_balancing).name, study.seed);
}

std::string placement_text(const Fabric& fabric, const PlacementStudy& study,
                           std::size_t longest_list) {
  std::string text =
      fmt::format("Placement: {} among {}\n\n", counted(std::ssize(study.jobs), "job"),
                  counted(study.free_servers, "free server"));
  std::vector<Row> rows{{"job", "servers", "hosts, in rank order"}};
  for (std::size_t job = 0; job < study.jobs.size(); ++job) {
    const auto& servers = study.placed.seating[job];
    const auto tenant = tenant_of_seats(fabric, servers);
    const std::string list =
        servers.empty() ? "those that its flows name" : seated_hosts(fabric, servers);
    rows.push_back({study.jobs[job].name + (tenant ? fmt::format(" (tenant {})", *tenant) : ""),
                    servers.empty() ? "-" : with_commas(std::ssize(servers)),
                    list.size() > longest_list ? "as above" : list});
  }
  text += format_table("lrl", rows);
  text += study.levels.empty() ? "\nNo traffic leaves its switch.\n"
                               : "\nTraffic across each kind of border, in one iteration:\n";
  text += seatings_table(study) + "\n";
  text += study.placed.times ? gain_sentence(study) : "";
  for (const std::string& note : study.notes) {
    text += note + "\n";
  }
  return text;
}

}  // namespace

std::string host_file(const Fabric& fabric, const std::vector<DeviceId>& servers,
                      int tasks_per_server) {
  std::string text;
  for (const std::string& name : plain_names(fabric, servers)) {
    for (int task = 0; task < tasks_per_server; ++task) {
      text += name + "\n";
    }
  }
  return text;
}

std::string format_placement(const Fabric& fabric, const PlacementStudy& study, Format format) {
  return format == Format::json ? document(placement_json(fabric, study))
                                : placement_text(fabric, study, std::string::npos);
}

std::string commented_host_file(const Fabric& fabric, const PlacementStudy& study,
                                int tasks_per_server) {
  // Slurm refuses a host file with a line of over 1,023 characters, even a comment.
  constexpr std::size_t kLongestCommentedList = 800;
  return host_file(fabric, study.placed.seating.front(), tasks_per_server) +
         as_comments("\n" + placement_text(fabric, study, kLongestCommentedList));
}

}  // namespace railfab
