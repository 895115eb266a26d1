#include "model/spec/addressing_keys.h"

#include <fmt/core.h>

#include <cctype>
#include <charconv>

namespace railfab {
namespace {

// What no interface can use as its own address (RFC 6890).
bool is_unicast_pool(Ipv4Prefix pool) {
  constexpr auto kSpecial = std::to_array<Ipv4Prefix>({{Ipv4{0}, 8},
                                                       {Ipv4{127U << 24}, 8},
                                                       {Ipv4{169U << 24 | 254U << 16}, 16},
                                                       {Ipv4{224U << 24}, 3}});
  return std::ranges::none_of(kSpecial, [&](Ipv4Prefix special) { return overlap(pool, special); });
}

bool is_unicast_pool(const Ipv6Prefix& pool) {
  constexpr auto kUnicast = std::to_array<Ipv6Prefix>({{{{0x2000}}, 3}, {{{0xfc00}}, 7}});
  return std::ranges::any_of(kUnicast, [&](const Ipv6Prefix& unicast) {
    return pool.length >= unicast.length && overlap(pool, unicast);
  });
}

template <class Prefix>
Key pool_key(std::string_view name, std::string_view example, std::string_view help,
             Located<Prefix>& pool, std::optional<Prefix> (*parse)(std::string_view)) {
  return {name, example, help, [&pool, example, parse](const Field& field) {
            const std::string text = field.text().value;
            const std::optional<Prefix> prefix = parse(text);
            if (!prefix) {
              field.refuse(fmt::format("is {}, which is not an {} prefix", in_quotes(text),
                                       std::is_same_v<Prefix, Ipv4Prefix> ? "IPv4" : "IPv6"),
                           fmt::format("write it like {}", example));
            }
            if (masked(*prefix) != *prefix) {
              field.refuse(fmt::format("is {}, which has bits set beyond its length", text),
                           "write " + to_text(masked(*prefix)));
            }
            if (!is_unicast_pool(*prefix)) {
              field.refuse(
                  fmt::format("is {}, which holds addresses that no interface can have", text),
                  fmt::format("use a unicast range, such as {}", example));
            }
            pool = {*prefix, field.node.where};
          }};
}

Located<AsnRange> asn_range_in(const Field& field) {
  const std::string text = field.text().value;
  const std::vector<std::string> ends = split(text, '-');
  const auto number = [](const std::string& digits) {
    std::uint32_t value = 0;
    const char* last = digits.data() + digits.size();
    return std::from_chars(digits.data(), last, value).ptr == last ? value : 0;
  };
  const AsnRange range = ends.size() == 2 ? AsnRange{number(ends[0]), number(ends[1])} : AsnRange{};
  if (range.first == 0 || range.last < range.first) {
    field.refuse(fmt::format("is {}, which is not a range of ASNs", in_quotes(text)),
                 "write the first and the last, like 64512-65534");
  }
  // AS_TRANS (RFC 6793) and the last ASN of each size (RFC 7300).
  for (const std::uint32_t reserved : {23'456U, 65'535U, 4'294'967'295U}) {
    if (range.first <= reserved && reserved <= range.last) {
      field.refuse(fmt::format("holds {}, which is reserved", reserved),
                   "stay within 64512-65534 or 4200000000-4294967294, the private ranges");
    }
  }
  return {range, field.node.where};
}

Ipv4 gateway_in(const Field& field, Ipv4Prefix subnet) {
  const std::string text = field.text().value;
  const auto gateway = parse_ipv4_prefix(text + "/32");
  if (!gateway || !is_host_address(gateway->address, subnet)) {
    field.refuse(
        fmt::format("is {}, which is no host's address in {}", in_quotes(text), to_text(subnet)),
        "write an address of inventory.subnet, without a length");
  }
  return gateway->address;
}

// It goes into dnsmasq's config and curl's command line.
std::string url_in(const Field& field) {
  // A DHCP option holds 255 bytes, and a device's name and `/ztp.json` follow.
  constexpr std::size_t kLongestUrl = 180;
  std::string url = field.text().value;
  url.erase(url.find_last_not_of('/') + 1);
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view(":/.-_~%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  const bool has_scheme =
      std::ranges::any_of(std::array{"http://", "https://", "tftp://", "ftp://"},
                          [&](const char* start) { return url.starts_with(start); });
  if (!has_scheme || url.size() > kLongestUrl || !std::ranges::all_of(url, is_plain)) {
    field.refuse(
        fmt::format("is {}, which is no plain URL of up to {} bytes", in_quotes(url), kLongestUrl),
        "write it like http://192.168.0.1/configs, with https, tftp or ftp if you like");
  }
  return url;
}

}  // namespace

Key inventory_section(InventorySpec& inventory, const Loader& load) {
  // Rows of 128 bytes for 131,072 devices.
  constexpr Bytes kLargestInventory{16 << 20};
  const auto read_list = [&inventory, &load, kLargestInventory](const Field& field) {
    inventory.list = load(field.text(), kLargestInventory);
  };
  const Keys keys{
      {"file", "inventory.csv", "each device's serial number and MAC address", read_list},
      pool_key("subnet", "192.168.0.0/16", "of the management ports", inventory.subnet,
               parse_ipv4_prefix),
      {"gateway", "192.168.0.1", "default: the subnet's first address",
       [&](const Field& field) { inventory.gateway = gateway_in(field, inventory.subnet.value); }},
      {"url", "http://192.168.0.1", "where the output folder is served",
       [&](const Field& field) { inventory.url = url_in(field); }},
  };
  const auto read = [&inventory, read_list, keys](const Field& field) {
    inventory.subnet.where = field.node.where;
    if (field.node.kind == YamlNode::Kind::scalar) {
      read_list(field);
    } else {
      read_keys(field, keys);
    }
    if (!inventory.is_given()) {
      field.refuse("names no file", "add 'file: inventory.csv'");
    }
    if (inventory.gateway == Ipv4{}) {
      inventory.gateway = Ipv4{static_cast<std::uint32_t>(inventory.subnet.value.address) + 1};
    }
    if (inventory.url.empty()) {
      inventory.url = "http://" + to_text(inventory.gateway);
    }
  };
  return {"inventory",
          "",
          "management addresses and first boot; or only the file",
          value_or_map_of(keys, read),
          Key::Starter::omitted,
          keys};
}

Key addressing_section(AddressingSpec& addressing) {
  return {.name = "addressing",
          .help = "the pools of addresses and ASNs",
          .starter = Key::Starter::omitted,
          .children = {
              pool_key("hosts", "10.0.0.0/8", "a /31 for each host link", addressing.hosts,
                       parse_ipv4_prefix),
              pool_key("loopbacks", "172.16.0.0/12", "also the router IDs", addressing.loopbacks,
                       parse_ipv4_prefix),
              pool_key("links", "100.64.0.0/10", "with numbered peering", addressing.links,
                       parse_ipv4_prefix),
              pool_key("hosts_ipv6", "\"fd00:1::/32\"", "a /64 for each host link",
                       addressing.hosts_ipv6, parse_ipv6_prefix),
              pool_key("loopbacks_ipv6", "\"fd00:2::/64\"", "a /128 for each switch",
                       addressing.loopbacks_ipv6, parse_ipv6_prefix),
              pool_key("links_ipv6", "\"fd00:3::/64\"", "with numbered peering",
                       addressing.links_ipv6, parse_ipv6_prefix),
              {"asns", "64512-65534", "the first and the last",
               [&](const Field& field) { addressing.asns = asn_range_in(field); }},
          }};
}

}  // namespace railfab
