#include "model/spec/platform_keys.h"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace railfab {
namespace {

template <class Read>
auto each_item(const Field& list, const Read& read) {
  std::vector<decltype(read(list))> values;
  std::ranges::transform(list.items(), std::back_inserter(values), read);
  return values;
}

// SONiC makes a folder's path of these.
std::string sonic_folder_name(const Field& field) {
  std::string name = field.text().value;
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  };
  if (name.empty() || name.size() > 255 || name[0] == '.' || !std::ranges::all_of(name, is_plain)) {
    field.refuse("is no name of a folder in SONiC",
                 "copy it from 'show platform summary' on the switch");
  }
  return name;
}

std::vector<SonicPlatform::Sku> read_skus(const Field& field) {
  if (field.node.kind == YamlNode::Kind::scalar) {
    return {{BitRate{}, sonic_folder_name(field)}};
  }
  std::vector<SonicPlatform::Sku> skus;
  for (const Field& entry : field.entries()) {
    skus.push_back({parse_bit_rate(entry.node.key, field.path), sonic_folder_name(entry)});
  }
  return skus;
}

Keys sonic_platform_keys(SonicPlatform& sonic) {
  return {
      {"platform", "x86_64-nvidia_sn5600-r0", "as 'show platform summary' prints it",
       [&](const Field& field) { sonic.name = sonic_folder_name(field); }},
      {"hwsku", "ACS-SN5600", "or one for each speed of the ports",
       value_or_map_of({{kAnyKey}}, [&](const Field& field) { sonic.skus = read_skus(field); })},
      {"first_lanes", "[17, 1, 9, 25]", "of each port, from platform.json",
       list_of([&](const Field& field) {
         sonic.first_lanes = {
             each_item(field, [](const Field& item) { return item.integer(0, 65535).value; }),
             field.node.where};
       })},
      {"breakout_modes", "[1x800G, \"2x400G[200G]\"]", "from platform.json",
       list_of([&](const Field& field) {
         sonic.breakout_modes = each_item(field, [](const Field& item) {
           std::string mode = item.text().value;
           if (mode.size() > 64 ||
               mode.find_first_not_of("0123456789xG.,[]()+") != std::string::npos) {
             item.refuse("is no breakout mode", "write it like \"2x400G[200G]\"");
           }
           return mode;
         });
       })},
      {"cable_lengths", "[5m, 40m, 300m]", "the rows of pg_profile_lookup.ini",
       list_of([&](const Field& field) {
         sonic.cable_lengths = each_item(field, [](const Field& item) {
           return static_cast<int>(std::ceil(item.length().count));
         });
         std::ranges::sort(sonic.cable_lengths);
       })},
  };
}

}  // namespace

Keys platform_keys(SwitchPlatform& platform) {
  return {
      {"systems", "[sonic, cumulus]", "those that run on it",
       list_of(one_of(names_in(kNetworkSystems),
                      [&](const Field& field) {
                        platform.systems = each_item(field, [](const Field& item) {
                          return item.choice(kNetworkSystems).value;
                        });
                      }))},
      {"features", "[vxlan, srv6, adaptive-routing]", "of its chip, or none",
       list_of(suggesting(names_in(kChipFeatures),
                          [&](const Field& field) {
                            platform.features.emplace();
                            if (field.node.kind != YamlNode::Kind::scalar ||
                                canonical(field.text().value) != "none") {
                              platform.features = each_item(field, [](const Field& item) {
                                return item.choice(kChipFeatures).value;
                              });
                            }
                          }))},
      {"adaptive_speeds", "[200G, 400G]", "the only links that it routes adaptively",
       list_of([&](const Field& field) {
         platform.adaptive_speeds =
             each_item(field, [](const Field& item) { return item.rate().value; });
       })},
      {"lanes", "8", "of one port", into(platform.lanes, 1, 16)},
      {"max_mtu", "9216", "the largest IP packet, in bytes", into(platform.most_mtu, 1280, 65535)},
      {.name = "sonic",
       .help = "how SONiC knows it",
       .children = sonic_platform_keys(platform.sonic)},
  };
}

}  // namespace railfab
