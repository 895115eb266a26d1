#include "plan/config/opensm_guids.h"

#include <fmt/core.h>

#include <charconv>
#include <unordered_set>

#include "core/csv_reader.h"
#include "core/csv_writer.h"
#include "core/random.h"
#include "model/fabric/naming.h"

namespace railfab {
namespace {

constexpr std::uint64_t kLocallyAssigned = std::uint64_t{2} << 56;

// As ibstat prints it, or as sysfs does: 0xb83fd20300a1b2c4, b83f:d203:00a1:b2c4.
std::uint64_t parse_guid(const Text& cell) {
  const std::string digits = replace_all(
      to_lower(cell.value).substr(to_lower(cell.value).starts_with("0x") ? 2 : 0), ":", "");
  std::uint64_t guid = 0;
  const char* last = digits.data() + digits.size();
  // ibnetdiscover drops a GUID's leading zeros, of which a vendor's prefix has up to three.
  if (digits.size() < 13 || digits.size() > 16 ||
      std::from_chars(digits.data(), last, guid, 16).ptr != last || guid == 0) {
    throw InputError({.where = cell.where,
                      .cause = in_quotes(cell.value) + " is not a GUID",
                      .fix = "write its 16 hexadecimal digits, like 0xb83fd20300a1b2c4"});
  }
  return guid;
}

}  // namespace

Guids::Guids(const Fabric& fabric, const File& list, Warnings& warnings)
    : fabric_(fabric), entry_of_(2 * fabric.links.size()) {
  for (const DeviceId id : fabric.devices.ids()) {
    for (const ArcId arc : fabric.arcs_from(id)) {
      if (fabric.networks[fabric.network_of(link_of(arc))].technology != Technology::infiniband) {
        continue;
      }
      if (fabric.is_host(id) || arc == fabric.arcs_from(id).front()) {
        entries_.push_back(
            {fabric.devices[id].name, fabric.is_host(id) ? port_name(fabric, arc) : ""});
      }
      entry_of_[arc] = static_cast<std::uint32_t>(entries_.size() - 1);
    }
  }
  if (!list.path.empty()) {
    read(list, warnings);
  }
  make_up_the_rest(list, warnings);
}

void Guids::read(const File& list, Warnings& warnings) {
  std::unordered_map<std::string, Entry*> by_name;
  for (Entry& entry : entries_) {
    by_name.emplace(to_lower(entry.device + '\n' + entry.port), &entry);
  }
  std::unordered_map<std::uint64_t, int> line_of_guid;
  const auto read_row = [&](const std::vector<Text>& cells) {
    const auto& [device, where] = cells[0];
    const std::string& port = cells[1].value;
    auto found = by_name.find(to_lower(device + '\n' + port));
    if (found == by_name.end()) {
      throw InputError({"unknown_name", where,
                        port.empty() ? "there is no InfiniBand switch " + in_quotes(device)
                                     : fmt::format("there is no InfiniBand port {} on a host {}",
                                                   in_quotes(port), in_quotes(device)),
                        "name hosts and ports as links.csv does, and give a switch no port"});
    }
    const std::uint64_t guid = cells[2].value.empty() ? 0 : parse_guid(cells[2]);
    // A row of railfab's own list that the user has yet to fill in.
    if (guid == 0 || (cells[3].value == "made-up" && guid >> 56 == kLocallyAssigned >> 56)) {
      return;
    }
    const auto [earlier, is_new] = line_of_guid.emplace(guid, where.line);
    if (!is_new || found->second->guid.value != 0) {
      const int line = is_new ? line_of_guid[found->second->guid.value] : earlier->second;
      throw InputError({"repeated_name", where,
                        fmt::format("line {} already has this {}", line, is_new ? "port" : "GUID"),
                        "list each switch and NIC port once, with its own GUID"});
    }
    found->second->guid.value = guid;
  };
  read_csv(list,
           {{{"device", "name", "host"}},
            {{"port"}, false},
            {{"guid"}, true, true},
            {{"source"}, false}},
           warnings, read_row);
}

void Guids::make_up_the_rest(const File& list, Warnings& warnings) {
  std::unordered_set<std::uint64_t> taken;
  std::int64_t count = 0;
  std::string first;
  for (Entry& entry : entries_) {
    if (entry.guid.value != 0) {
      continue;
    }
    const std::string name = entry.port.empty() ? entry.device : entry.device + ':' + entry.port;
    std::uint64_t bits = hash_name(name);
    while (!taken.insert(bits >> 16).second) {
      bits = draw(bits);
    }
    entry.guid = {kLocallyAssigned | bits >> 16 << 8 | (entry.port.empty() ? 0 : 1), true};
    if (count++ == 0) {
      first = name;
    }
  }
  if (count > 0) {
    warnings.push_back(
        {"made_up_guids",
         {list.path},
         fmt::format("railfab made up {}, starting with that of {}; they serve only in ibsim",
                     counted(count, "GUID"), printable(first)),
         "put the real ones in a copy of opensm/guids.csv, and name it in 'infiniband.guids'"});
  }
}

std::string Guids::csv() const {
  std::string text = "device,port,guid,source\n";
  for (const Entry& entry : entries_) {
    append_csv_row(text, {entry.device, entry.port, fmt::format("{:#018x}", entry.guid.value),
                          entry.guid.is_made_up ? "made-up" : "listed"});
  }
  return text;
}

}  // namespace railfab
