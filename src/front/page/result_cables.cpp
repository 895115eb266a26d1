// The cable list. Offline it holds what fits, for the page to search; live, one page of matches.
#include <fmt/format.h>

#include <unordered_map>

#include "front/page/result_json.h"
#include "model/fabric/naming.h"

namespace railfab {
namespace {

/// About 700 kB.
constexpr std::size_t kMostCablesOffline = 16'384;
constexpr std::size_t kCablesInAPage = 15;
constexpr std::size_t kLongestCableSearch = 200;

using CableCells = std::array<std::string, 11>;

CableCells cable_cells(const PageModel& model, LinkId id) {
  const Fabric& fabric = model.cluster().fabric;
  const Plant& plant = model.deployment.plant;
  const Link& link = fabric.links[id];
  const Cable& cable = plant.cables[plant.cable_of[id]];
  const auto name = [&](const Endpoint& end) {
    return fabric.devices[fabric.chassis(end.device)].name;
  };
  const auto rack = [&](const Endpoint& end) {
    return plant.racks[plant.mounts[end.device].rack].name;
  };
  return {name(link.a),
          port_name(fabric, upward(id)),
          rack(link.a),
          name(link.b),
          port_name(fabric, downward(id)),
          rack(link.b),
          fabric.networks[fabric.network_of(id)].name,
          to_text(link.speed),
          model.cluster().spec.supplies.media[static_cast<std::size_t>(cable.medium)].name,
          fmt::format("{:.10g} m", cable.length.count),
          plant.parts[cable.part].name};
}

/// The page searches the offline list by the same rule: every term is somewhere in the row.
bool cable_matches(const CableCells& cells, const std::vector<std::string>& terms) {
  const std::string text =
      to_lower(fmt::format("{0}:{1}--{3}:{4} {2} {5} {6}", cells[0], cells[1], cells[2], cells[3],
                           cells[4], cells[5], fmt::join(std::span(cells).subspan(6), " ")));
  return std::ranges::all_of(
      terms, [&](const std::string& term) { return text.find(term) != std::string::npos; });
}

void keep_cables_found(const PageModel& model, const PageQuery& query, std::vector<LinkId>& links,
                       Progress& progress) {
  const auto search = query.find("search");
  if (search == query.end() || trim(search->second).empty()) {
    return;
  }
  if (search->second.size() > kLongestCableSearch) {
    throw InputError({.code = "limit",
                      .cause = fmt::format("a search has at most {} bytes", kLongestCableSearch)});
  }
  const auto terms = split(to_lower(search->second), ' ');
  std::erase_if(links, [&](LinkId id) {
    progress.check();
    return !cable_matches(cable_cells(model, id), terms);
  });
}

/// Cells repeat, so a row lists their places in `words`.
Json cable_rows_json(const PageModel& model, std::span<const LinkId> links) {
  std::unordered_map<std::string, std::size_t> places;
  Json words = Json::array();
  Json rows = Json::array();
  for (const LinkId id : links) {
    Json& row = rows.emplace_back(Json::array());
    for (const std::string& cell : cable_cells(model, id)) {
      const auto [place, is_new] = places.try_emplace(cell, places.size());
      if (is_new) {
        words.push_back(cell);
      }
      row.push_back(place->second);
    }
  }
  return {{"words", words}, {"rows", rows}};
}

}  // namespace

std::string cables_part(const PageModel& model, const PageQuery& query, Progress& progress) {
  const Fabric& fabric = model.cluster().fabric;
  std::vector<LinkId> links;
  for (const LinkId id : fabric.links.ids()) {
    if (!fabric.is_internal(id)) {
      links.push_back(id);
    }
  }
  const std::size_t total = links.size();
  if (model.is_live) {
    keep_cables_found(model, query, links, progress);
  } else if (total > kMostCablesOffline) {
    const auto is_in_pod = devices_of_first_pod(fabric);
    std::erase_if(links, [&](LinkId id) { return is_in_pod[fabric.links[id].a.device] == 0; });
  }
  const auto rest = std::span(links).subspan(std::min(count_in_query(query, "skip"), links.size()));
  const std::size_t most = model.is_live ? kCablesInAPage : kMostCablesOffline;
  Json json = cable_rows_json(model, rest.first(std::min(rest.size(), most)));
  json.update({{"total", total}, {"matches", links.size()}, {"page_size", kCablesInAPage}});
  return compact_json(json);
}

}  // namespace railfab
