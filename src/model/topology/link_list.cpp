#include "model/topology/link_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/csv_reader.h"
#include "core/quantity.h"
#include "core/text_match.h"
#include "model/fabric/naming.h"

namespace railfab {
namespace {

constexpr std::size_t kLongestListedName = 100;

std::vector<CsvColumn> link_columns() {
  const auto named = [](std::initializer_list<const char*> sides,
                        std::initializer_list<const char*> nouns) {
    CsvColumn column;
    for (const std::string side : sides) {
      for (const std::string noun : nouns) {
        column.names.push_back(fmt::format("{}_{}", side, noun));
        column.names.push_back(fmt::format("{}_{}", noun, side));
      }
    }
    return column;
  };
  const auto a = {"a", "side_a", "a_end", "a_side", "source", "src", "from", "local", "1"};
  const auto b = {"b",    "side_b", "b_end", "b_side", "z",    "z_end",  "z_side", "destination",
                  "dest", "dst",    "to",    "remote", "peer", "target", "2"};
  const auto device = {"device", "host", "hostname", "switch", "node", ""};
  const auto port = {"port", "interface", "intf"};
  // NetBox's export calls a port a name.
  const auto with = [](CsvColumn column, const char* name) {
    column.names.emplace_back(name);
    return column;
  };
  return {named(a, device),
          with(named(a, port), "side_a_name"),
          named(b, device),
          with(named(b, port), "side_b_name"),
          {{"speed_gbps", "speed", "gbps", "speed_gb/s", "link_speed", "link_speed_gbps",
            "link_speed_gb/s"},
           false},
          {{"fabric", "network"}, false},
          // Our own lists have these, and they need no warning.
          {{"note"}, false},
          {{"a_address"}, false},
          {{"b_address"}, false},
          {{"a_address_ipv6"}, false},
          {{"b_address_ipv6"}, false}};
}

// A spreadsheet takes the port 1/2 for a date, and saves it as 2-Jan; 1/49 becomes Jan-49.
bool is_spreadsheet_date(const std::string& name) {
  constexpr auto kMonths = std::to_array<std::string_view>(
      {"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"});
  const auto parts = split(name, '-');
  const auto is_day_or_year = [](const std::string& part) {
    return part.size() <= 2 && is_all_digits(part);
  };
  return parts.size() == 2 && std::ranges::count_if(parts, is_day_or_year) == 1 &&
         std::ranges::find_first_of(parts, kMonths) != parts.end();
}

class LinkListReader {
 public:
  explicit LinkListReader(const std::string& path) : list_{path} {}

  void add(const std::vector<Text>& row) {
    const Position& where = row[0].where;
    ListedLink link{{device_named(row[0]), device_named(row[2])},
                    {checked_port(row[1]), checked_port(row[3])},
                    row[4].value.empty() ? BitRate{} : parse_bit_rate(row[4], "the speed"),
                    where.line};
    if (link.devices[0] == link.devices[1]) {
      throw InputError({"bad_link", where,
                        fmt::format("this row joins {} to itself", in_quotes(row[0].value)),
                        std::string(kHostLinkFix)});
    }
    const auto port_key = [&](int side) {
      return std::pair{link.devices[side], to_lower(link.ports[side])};
    };
    const auto index = static_cast<int>(list_.links.size());
    const std::array users{users_.try_emplace(port_key(0), index).first->second,
                           users_.try_emplace(port_key(1), index).first->second};
    if (users[0] != index && users[0] == users[1] && list_.links[users[0]].speed == link.speed) {
      return;
    }
    for (const int side : {0, 1}) {
      if (users[side] != index) {
        throw InputError(
            {"port_used_twice", where,
             fmt::format("port {} of {} is already cabled on line {}", in_quotes(link.ports[side]),
                         in_quotes(list_.devices[link.devices[side]].name),
                         list_.links[users[side]].line),
             "correct the port in one of the two rows"});
      }
      list_.devices[link.devices[side]].ends.push_back({index, side});
    }
    list_.links.push_back(std::move(link));
  }

  LinkList finish() {
    for (ListedDevice& device : list_.devices) {
      std::ranges::sort(device.ends, naturally_before,
                        [&](ListedEnd end) { return std::string_view(list_.port(end)); });
    }
    return std::move(list_);
  }

 private:
  static std::string checked_name(const Text& cell) {
    // The apostrophe with which a spreadsheet, or our own CSV, keeps a name as text.
    const std::string name =
        cell.value.substr(cell.value.size() > 1 && cell.value[0] == '\'' ? 1 : 0);
    if (name.size() > kLongestListedName || printable(name) != name) {
      throw InputError({.where = cell.where,
                        .cause = in_quotes(name) + " is not a name",
                        .fix = fmt::format("use one line of up to {} bytes", kLongestListedName)});
    }
    return name;
  }

  static std::string checked_port(const Text& cell) {
    if (is_spreadsheet_date(cell.value)) {
      throw InputError(
          {.where = cell.where,
           .cause = in_quotes(cell.value) + " is no port: a spreadsheet has taken it for a date",
           .fix = "format the column as text, and enter it again"});
    }
    return checked_name(cell);
  }

  int device_named(const Text& cell) {
    std::string name = checked_name(cell);
    const auto [entry, fresh] =
        ids_.try_emplace(to_lower(name), static_cast<int>(list_.devices.size()));
    if (fresh) {
      if (const auto [other, unique] = plain_names_.try_emplace(to_lower(plain_name(name)), name);
          !unique) {
        throw InputError({"bad_link", cell.where,
                          fmt::format("{} differs from {} only in punctuation", in_quotes(name),
                                      in_quotes(other->second)),
                          "spell one device one way, and give two devices different names"});
      }
      list_.devices.push_back({std::move(name)});
    }
    return entry->second;
  }

  LinkList list_;
  std::unordered_map<std::string, int> ids_;
  std::unordered_map<std::string, std::string> plain_names_;
  std::map<std::pair<int, std::string>, int> users_;
};

}  // namespace

Position LinkList::where(int device) const {
  return where(std::ranges::min(devices[device].ends, {}, &ListedEnd::link));
}

LinkList read_link_list(const File& file, const std::string& network, Warnings& warnings) {
  LinkListReader reader(file.path);
  read_csv(file, link_columns(), warnings, [&](const std::vector<Text>& row) {
    const Text& fabric = row[5];
    const std::vector<std::string> known{"backend", "storage", "frontend", "management"};
    if (fabric.value.empty() || known[choose_index(fabric, "the fabric", known)] == network) {
      reader.add(row);
    }
  });
  LinkList list = reader.finish();
  if (list.links.empty()) {
    throw InputError({.where = {file.path, 1},
                      .cause = fmt::format("the list has no {} link", network),
                      .fix = "add one row for each cable"});
  }
  return list;
}

}  // namespace railfab
