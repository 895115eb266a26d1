#include "front/report/expansion_report.h"

#include <fmt/format.h>

#include <cmath>

#include "core/csv_writer.h"
#include "front/report/json.h"
#include "front/report/plant_report.h"
#include "front/report/table.h"

namespace railfab {
namespace {

/// In the order of their enums.
constexpr std::array kIdentityKinds{"name", "asn", "loopback", "host_block", "address"};
constexpr std::array kIdentityTitles{"names", "ASNs", "loopbacks", "host blocks", "NIC addresses"};
constexpr std::array kConfigKinds{"added", "extended", "changed", "removed"};

const char* kind_name(const IdentityChange& change) {
  return kIdentityKinds[static_cast<std::size_t>(change.kind)];
}
const char* kind_name(const ConfigChange& change) {
  return kConfigKinds[static_cast<std::size_t>(change.kind)];
}
const char* kind_name(const DeviceChange& change) { return change.is_added ? "add" : "remove"; }
const char* kind_name(const LinkChange& change) {
  if (!change.from) {
    return "add";
  }
  return change.to ? "move" : "remove";
}

template <class Change>
std::int64_t count_of_kind(const std::vector<Change>& changes, std::string_view kind) {
  return std::ranges::count_if(changes, [&](const Change& one) { return kind_name(one) == kind; });
}

Json expansion_side_json(const ExpansionSide& side) {
  return {{"name", side.name},
          {"servers", side.servers},
          {"max_count", side.max_count},
          {"gpus", side.gpus},
          {"network_power_w", json_number(side.network_power.count)}};
}

const char* basis_word(const PartChange& part) {
  return part.basis == PriceBasis::placeholder ? "placeholder" : "user";
}

Json service_json(const Service& service) {
  return {{"offline", service.offline},
          {"injection_tbps", json_number(service.injection.tbps())},
          {"bisection_tbps", json_number(service.bisection.tbps())},
          {"weakest_leaf", json_number(service.weakest_leaf)}};
}

Json network_expansion_json(const NetworkExpansion& network) {
  Json batches = Json::array();
  for (const Batch& batch : network.batches) {
    Json links = Json::array();
    for (const LinkChange& link : batch.changes) {
      links.push_back({{"action", kind_name(link)},
                       {"from", link.from ? Json(*link.from) : Json()},
                       {"to", link.to ? Json(*link.to) : Json()},
                       {"speed_gbps", json_number(link.speed.gbps())}});
    }
    batches.push_back({{"during", service_json(batch.during)}, {"links", std::move(links)}});
  }
  Json limit;
  if (network.limit) {
    limit = {{"servers", network.limit->servers},
             {"tiers", network.limit->tiers > 0 ? Json(network.limit->tiers) : Json()}};
  }
  return {{"tiers_before", network.tiers_before},
          {"tiers_after", network.tiers_after},
          {"running_hosts", network.running_hosts},
          {"hosts_recabled", network.hosts_recabled},
          {"most_offline", network.most_offline()},
          {"links_kept", network.links_kept},
          {"before", service_json(network.before)},
          {"after", service_json(network.after)},
          {"limit", limit},
          {"batches", std::move(batches)}};
}

Json expansion_json(const Expansion& expansion) {
  Json json{{"old", expansion_side_json(expansion.before)},
            {"new", expansion_side_json(expansion.after)},
            {"only_adds", expansion.only_adds()},
            {"network_cost_usd", json_number(expansion.network_cost().count)},
            {"other_cost_usd", json_number(expansion.other_cost().count)},
            {"placeholder_prices", expansion.has_placeholder_prices()}};
  for (const auto* list : {"parts", "devices", "identities", "configs"}) {
    json[list] = Json::array();
  }
  for (const PartChange& part : expansion.parts) {
    json["parts"].push_back({{"part", part.name},
                             {"description", part.description},
                             {"before", part.before},
                             {"after", part.after},
                             {"buy", part.to_buy()},
                             {"freed", part.freed()},
                             {"unit_cost_usd", json_number(part.price.count)},
                             {"cost_usd", json_number(part.cost().count)},
                             {"price_basis", basis_word(part)}});
  }
  for (const DeviceChange& device : expansion.devices) {
    json["devices"].push_back(
        {{"action", kind_name(device)}, {"name", device.name}, {"role", device.role}});
  }
  for (const IdentityChange& change : expansion.identities) {
    json["identities"].push_back({{"kind", kind_name(change)},
                                  {"of", change.of},
                                  {"before", change.before},
                                  {"after", change.after}});
  }
  for (const ConfigChange& config : expansion.configs) {
    json["configs"].push_back({{"change", kind_name(config)}, {"path", config.path}});
  }
  for (const NetworkExpansion& network : expansion.networks) {
    json["fabrics"][network.name] = network_expansion_json(network);
  }
  return json;
}

std::string expansion_headline(const Expansion& expansion) {
  const auto size = [](const ExpansionSide& side) {
    return fmt::format("{} ({})", counted(side.servers, "server"), counted(side.gpus, "GPU"));
  };
  const ExpansionSide& before = expansion.before;
  const bool within = expansion.after.servers <= before.max_count;
  std::string text = fmt::format("{}: from {} to {}\n", printable(expansion.after.name),
                                 size(before), size(expansion.after));
  if (expansion.only_adds()) {
    return text + fmt::format("{}o device, cable, name or address that exists changes.\n",
                              within && expansion.after.servers > before.servers
                                  ? "This is within servers.max_count: n"
                                  : "N");
  }
  if (!within) {
    text += fmt::format(
        "This is beyond the {} that the old cluster is laid out for "
        "(servers.max_count).\n",
        counted(before.max_count, "server"));
  }
  return text;
}

std::string expansion_parts_text(const Expansion& expansion) {
  std::vector<Row> rows{{"part", "before", "after", "buy", "freed", "cost"}};
  const auto unless_zero = [](std::int64_t count) { return count > 0 ? with_commas(count) : ""; };
  for (const PartChange& part : expansion.parts) {
    rows.push_back({printable(part.description.empty() ? part.name : part.description),
                    with_commas(part.before), with_commas(part.after), unless_zero(part.to_buy()),
                    unless_zero(part.freed()),
                    part.to_buy() > 0 ? whole_dollars(part.cost()) : ""});
  }
  if (expansion.parts.empty()) {
    return "\nNothing to buy.\n";
  }
  return fmt::format(
      "\n{}To buy, with spares: {} for the network and {} for servers and racks{}.\n"
      "The network's power goes from {:.1f} to {:.1f} kW.\n",
      format_table("lrrrrr", rows), whole_dollars(expansion.network_cost()),
      whole_dollars(expansion.other_cost()),
      expansion.has_placeholder_prices() ? ", at placeholder prices" : "",
      expansion.before.network_power.kilowatts(), expansion.after.network_power.kilowatts());
}

std::string batches_table(const NetworkExpansion& network) {
  std::vector<Row> rows{{"batch", "add", "move", "remove", "offline", "injection Tb/s",
                         "bisection Tb/s", "weakest leaf"}};
  const auto add_row = [&](Row row, const Service& service) {
    row.resize(4);
    row.insert(row.end(), {with_commas(std::ssize(service.offline)),
                           fmt::format("{:.1f}", service.injection.tbps()),
                           fmt::format("{:.1f}", service.bisection.tbps()),
                           fmt::format("{:.0f}%", 100 * service.weakest_leaf)});
    rows.push_back(std::move(row));
  };
  add_row({"before"}, network.before);
  for (const Batch& batch : network.batches) {
    const auto count = [&](const char* kind) {
      return with_commas(count_of_kind(batch.changes, kind));
    };
    add_row({std::to_string(rows.size() - 1), count("add"), count("move"), count("remove")},
            batch.during);
  }
  add_row({"after"}, network.after);
  return format_table("lrrrrrrr", rows) +
         fmt::format("Capacities are bounds, during each batch, among the {} in both clusters.\n",
                     counted(network.running_hosts, "host"));
}

std::string downtime_text(const NetworkExpansion& network) {
  const int most = network.most_offline();
  if (network.hosts_recabled > 0) {
    return fmt::format(
        "Downtime cannot be avoided: on {}, a NIC loses its only link while it is "
        "recabled.\nUp to {} offline at once.\n",
        counted(network.hosts_recabled, "host"), counted(most, "host"));
  }
  if (most > std::ssize(network.before.offline)) {
    return fmt::format(
        "Plan for downtime: railfab found no order that keeps every host "
        "connected.\nUp to {} offline at once.\n",
        counted(most, "host"));
  }
  return network.running_hosts > 0
             ? "No downtime: the running hosts stay connected.\n"
             : "No host is on this network both before and after, so none stays running on it.\n";
}

std::string network_expansion_text(const NetworkExpansion& network) {
  std::string text = fmt::format("\n{}: ", network.name);
  if (network.tiers_before != network.tiers_after) {
    text +=
        fmt::format("from {} to {}; ", network.tiers_before, counted(network.tiers_after, "tier"));
  }
  text += network.batches.empty()
              ? "no cable changes\n"
              : fmt::format("{} kept\n{}{}", counted(network.links_kept, "link"),
                            batches_table(network), downtime_text(network));
  if (const auto& limit = network.limit) {
    text +=
        fmt::format("This design holds up to {}; at {} it {}.\n",
                    counted(limit->servers - 1, "server"), with_commas(limit->servers),
                    limit->tiers > 0 ? "needs " + counted(limit->tiers, "tier") : "no longer fits");
  }
  return text;
}

std::string expansion_settings_text(const Expansion& expansion) {
  std::vector<Row> rows{{"what changes", "count", "for example"}};
  for (std::size_t kind = 0; kind < kIdentityKinds.size(); ++kind) {
    const auto first = std::ranges::find(
        expansion.identities, static_cast<IdentityChange::Kind>(kind), &IdentityChange::kind);
    if (first != expansion.identities.end()) {
      const auto shown = [](const std::string& value) { return value.empty() ? "none" : value; };
      rows.push_back(
          {kIdentityTitles[kind],
           with_commas(count_of_kind(expansion.identities, kIdentityKinds[kind])),
           printable(fmt::format("{}{} to {}", first->of == first->after ? "" : first->of + ", ",
                                 shown(first->before), shown(first->after)))});
    }
  }
  std::vector<std::string> configs;
  for (const char* kind : kConfigKinds) {
    if (const auto count = count_of_kind(expansion.configs, kind); count > 0) {
      configs.push_back(with_commas(count) + ' ' + kind);
    }
  }
  return fmt::format("\n{}Devices: {} added, {} removed.\nConfigs: {}.\n",
                     rows.size() > 1 ? format_table("lrl", rows) + '\n' : "",
                     with_commas(count_of_kind(expansion.devices, "add")),
                     with_commas(count_of_kind(expansion.devices, "remove")),
                     configs.empty() ? "none changes" : fmt::to_string(fmt::join(configs, ", ")));
}

std::string purchases_csv(const Expansion& expansion) {
  std::string csv = "part,description,before,after,buy,freed,unit_cost_usd,cost_usd,price_basis\n";
  for (const PartChange& part : expansion.parts) {
    append_csv_row(csv, {as_text(part.name), part.description, std::to_string(part.before),
                         std::to_string(part.after), std::to_string(part.to_buy()),
                         std::to_string(part.freed()), fmt::format("{:.2f}", part.price.count),
                         fmt::format("{:.2f}", part.cost().count), basis_word(part)});
  }
  return csv;
}

std::vector<File> cabling_files(const Expansion& expansion) {
  std::string links = "fabric,batch,action,from_a,from_b,to_a,to_b,speed_gbps\n";
  std::string batches = "fabric,batch,links,offline,injection_tbps,bisection_tbps,weakest_leaf\n";
  std::string offline = "fabric,batch,host\n";
  for (const NetworkExpansion& network : expansion.networks) {
    for (std::size_t i = 0; i < network.batches.size(); ++i) {
      const auto& [changes, during] = network.batches[i];
      const std::string number = std::to_string(i + 1);
      for (const LinkChange& link : changes) {
        const LinkEnds from = link.from.value_or(LinkEnds{});
        const LinkEnds to = link.to.value_or(LinkEnds{});
        append_csv_row(links,
                       {network.name, number, kind_name(link), as_text(from[0]), as_text(from[1]),
                        as_text(to[0]), as_text(to[1]), fmt::to_string(link.speed.gbps())});
      }
      append_csv_row(
          batches,
          {network.name, number, std::to_string(changes.size()),
           std::to_string(during.offline.size()), fmt::to_string(during.injection.tbps()),
           fmt::to_string(during.bisection.tbps()), fmt::format("{:.4g}", during.weakest_leaf)});
      for (const std::string& host : during.offline) {
        append_csv_row(offline, {network.name, number, as_text(host)});
      }
    }
  }
  return {{"cabling.csv", links}, {"batches.csv", batches}, {"offline.csv", offline}};
}

}  // namespace

std::string format_expansion(const Expansion& expansion, Format format) {
  if (format == Format::json) {
    return document(expansion_json(expansion));
  }
  std::string text = expansion_headline(expansion) + expansion_parts_text(expansion);
  for (const NetworkExpansion& network : expansion.networks) {
    text += network_expansion_text(network);
  }
  return text + expansion_settings_text(expansion);
}

std::vector<File> expansion_files(const Expansion& expansion) {
  std::string devices = "action,name,role\n";
  for (const DeviceChange& device : expansion.devices) {
    append_csv_row(devices, {kind_name(device), as_text(device.name), device.role});
  }
  std::string identities = "kind,of,before,after\n";
  for (const IdentityChange& change : expansion.identities) {
    const auto cell = [&](const std::string& value) {
      return change.kind == IdentityChange::Kind::name ? as_text(value) : value;
    };
    append_csv_row(identities, {kind_name(change), as_text(change.of), cell(change.before),
                                cell(change.after)});
  }
  std::string configs = "change,path\n";
  for (const ConfigChange& config : expansion.configs) {
    append_csv_row(configs, {kind_name(config), config.path});
  }
  std::vector<File> files = cabling_files(expansion);
  files.insert(files.end(), {{"purchases.csv", purchases_csv(expansion)},
                             {"devices.csv", devices},
                             {"identities.csv", identities},
                             {"configs.csv", configs}});
  for (File& file : files) {
    mark_as_utf8(file.content);
  }
  files.push_back({"expansion.json", format_expansion(expansion, Format::json)});
  return files;
}

}  // namespace railfab
