#include "plan/addressing/inventory.h"

#include <fmt/format.h>

#include "core/csv_reader.h"
#include "core/short_names.h"
#include "core/spelling.h"
#include "core/text_match.h"
#include "model/fabric/naming.h"

namespace railfab {
namespace {

/// Without the marks that keep a cell text in a spreadsheet. Empty for a placeholder.
Text plain_cell(const Text& cell) {
  std::string_view text = cell.value;
  text = trim(text.substr(text.starts_with('\'') ? 1 : 0));
  if (text.starts_with('#')) {
    throw InputError({.where = cell.where,
                      .cause = in_quotes(text) + " is a spreadsheet's error",
                      .fix = "correct the formula, or empty the cell"});
  }
  constexpr std::array<std::string_view, 7> kUnknown{"-",   "?",    "n/a",    "na",
                                                     "tbd", "none", "unknown"};
  return {std::ranges::count(kUnknown, to_lower(text)) > 0 ? "" : std::string(text), cell.where};
}

[[noreturn]] void refuse_as_number(const Text& cell, std::string_view what) {
  throw InputError({.where = cell.where,
                    .cause = fmt::format("{} is no {}: a spreadsheet has taken it for a number",
                                         in_quotes(cell.value), what),
                    .fix = "format the column as text, and enter it again"});
}

void require_not_rounded(const Text& cell, std::string_view what) {
  const std::string text = to_lower(cell.value);
  if (text.find("e+") != std::string::npos &&
      text.find_first_not_of("0123456789.,e+") == std::string::npos) {
    refuse_as_number(cell, what);
  }
}

/// Twelve hex digits in any grouping; six groups may each lack a leading zero.
std::string mac_digits(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '-' || c == '.' || c == ' '; }, ':');
  const std::vector<std::string> groups = split(text.substr(text.starts_with("0x") ? 2 : 0), ':');
  std::string digits;
  for (const std::string& group : groups) {
    digits += groups.size() == 6 && group.size() == 1 ? '0' + group : group;
    if (digits.size() * groups.size() % 12 != 0 && groups.size() > 1) {
      return "";
    }
  }
  return digits;
}

std::string parse_mac(const Text& cell) {
  require_not_rounded(cell, "MAC address");
  const std::string digits = mac_digits(to_lower(cell.value));
  if (cell.value.size() < 12 && is_all_digits(cell.value)) {
    refuse_as_number(cell, "MAC address");
  }
  if (digits.size() != 12 || digits.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw InputError({.where = cell.where,
                      .cause = in_quotes(cell.value) + " is not a MAC address",
                      .fix = "write its 12 hex digits, as in b8:3f:d2:00:a1:b2 or b83f.d200.a1b2"});
  }
  if (std::string_view("13579bdf").find(digits[1]) != std::string_view::npos ||
      digits == "000000000000") {
    throw InputError(
        {.where = cell.where,
         .cause = in_quotes(cell.value) + " is a group's address or zero, and no port's",
         .fix = "copy the management port's MAC address from the device's label"});
  }
  std::string mac;
  for (std::size_t i = 0; i < digits.size(); i += 2) {
    mac += (i == 0 ? "" : ":") + digits.substr(i, 2);
  }
  return mac;
}

std::string parse_serial(const Text& cell) {
  // ONIE's EEPROM format holds 255 bytes of ASCII.
  constexpr std::size_t kLongestSerial = 255;
  require_not_rounded(cell, "serial number");
  if (cell.value.size() > kLongestSerial ||
      !std::ranges::all_of(cell.value, [](char c) { return c >= ' ' && c <= '~'; })) {
    throw InputError({.where = cell.where,
                      .cause = in_quotes(cell.value) + " is not a serial number",
                      .fix = "write up to 255 ASCII characters, on one line"});
  }
  return cell.value;
}

Ipv4 parse_management_address(const Text& cell, Ipv4Prefix subnet) {
  const bool has_length = cell.value.find('/') != std::string::npos;
  const auto own =
      parse_ipv4_prefix(has_length ? cell.value : fmt::format("{}/{}", cell.value, subnet.length));
  if (!own || own->length != subnet.length || !is_host_address(own->address, subnet)) {
    throw InputError({.where = cell.where,
                      .cause = fmt::format("{} is no host's address in {}", in_quotes(cell.value),
                                           to_text(subnet)),
                      .fix = "set inventory.subnet, or empty the cell to have an address chosen"});
  }
  return own->address;
}

class InventoryReader {
 public:
  InventoryReader(const InventorySpec& inventory, const Fabric& fabric, Warnings& warnings)
      : inventory_(inventory), warnings_(warnings) {
    for (const DeviceId id : fabric.devices.ids()) {
      if (fabric.chassis(id) == id) {
        names_.push_back(plain_name(fabric.devices[id].name));
        ids_.emplace(to_lower(names_.back()), id);
      }
    }
  }

  std::vector<InventoryRow> read() {
    const std::vector<CsvColumn> columns{
        {.names = {"device", "name", "device_name", "hostname", "host", "switch"},
         .may_be_empty = true},
        {.names = {"serial", "serial_number", "serial_no", "serial_no.", "serial_#", "sn", "s/n",
                   "service_tag"},
         .may_be_empty = true},
        {.names = {"mac", "mac_address", "mac_addr", "mgmt_mac", "management_mac", "eth0_mac"},
         .may_be_empty = true},
        {.names = {"address", "ip", "ip_address", "mgmt_ip", "management_ip"}, .required = false},
        {.names = {"role"}, .required = false}};
    read_csv(inventory_.list, columns, warnings_,
             [&](const std::vector<Text>& cells) { read_row(cells); });
    return std::move(rows_);
  }

 private:
  DeviceId device_named(const Text& name) const {
    const std::string whole = to_lower(plain_name(name.value));
    for (const std::string& spelling : {whole, without_domain(whole)}) {
      if (const auto found = ids_.find(spelling); found != ids_.end()) {
        return found->second;
      }
    }
    if (inventory_.skips_unknown_devices) {
      return kNoId<DeviceId>;
    }
    throw InputError({"unknown_name", name.where, "the spec has no device " + in_quotes(name.value),
                      fmt::format("did you mean {}? For a spare, empty this cell",
                                  nearest(name.value, names_))});
  }

  void require_first(std::string_view what, const std::string& value, const Position& where) {
    const auto [earlier, is_new] =
        lines_.emplace(fmt::format("{} {}", what, to_lower(value)), where.line);
    if (!is_new && !value.empty()) {
      throw InputError({"repeated_name", where,
                        fmt::format("line {} already has this {}", earlier->second, what),
                        "list each device once, with its own serial number and MAC address"});
    }
  }

  void read_row(const std::vector<Text>& cells) {
    const Text name = plain_cell(cells[0]);
    const Text mac = plain_cell(cells[2]);
    const Text address = plain_cell(cells[3]);
    InventoryRow row{.where = name.where, .serial = parse_serial(plain_cell(cells[1]))};
    row.mac = mac.value.empty() ? "" : parse_mac(mac);
    require_first("serial number", row.serial, cells[1].where);
    require_first("MAC address", row.mac, mac.where);
    if (name.value.empty()) {
      warnings_.push_back({"spare_row", name.where, "this row names no device, and is left out"});
      return;
    }
    row.device = device_named(name);
    if (row.device == kNoId<DeviceId>) {
      return;
    }
    require_first("device", std::to_string(index_of(row.device)), name.where);
    if (!address.value.empty()) {
      row.address = parse_management_address(address, inventory_.subnet.value);
    }
    rows_.push_back(std::move(row));
  }

  const InventorySpec& inventory_;
  Warnings& warnings_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, DeviceId> ids_;
  std::unordered_map<std::string, int> lines_;
  std::vector<InventoryRow> rows_;
};

}  // namespace

std::vector<InventoryRow> read_inventory(const InventorySpec& inventory, const Fabric& fabric,
                                         Warnings& warnings) {
  return InventoryReader(inventory, fabric, warnings).read();
}

}  // namespace railfab
