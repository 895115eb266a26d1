#include "model/spec/hosts_keys.h"

#include <fmt/core.h>

#include <cctype>
#include <set>

#include "core/host_list.h"

namespace railfab {
namespace {

// IFNAMSIZ and IB_DEVICE_NAME_MAX, less the final zero.
constexpr std::size_t kLongestNetdevName = 15;
constexpr std::size_t kLongestRdmaName = 63;
constexpr std::size_t kMostHostPorts = 4096;

// A host list's names hold only letters, digits, '-', '_' and '.'.
std::vector<Text> read_device_names(const Field& field, std::size_t longest) {
  std::vector<Text> names;
  std::set<std::string> seen;
  for (const Field& item : field.items()) {
    for (std::string& name : expand_host_list(item.text(), kMostHostPorts)) {
      if (name == "lo" || name == "all" || name == "default") {
        item.refuse(fmt::format("has {}, a name that Linux keeps for itself", in_quotes(name)),
                    "use the NIC's own name, such as ens1np0 or mlx5_0");
      }
      if (name.size() > longest || std::isalpha(static_cast<unsigned char>(name[0])) == 0) {
        item.refuse(fmt::format("has {}, which cannot name a NIC in Linux", in_quotes(name)),
                    fmt::format("use up to {} characters, starting with a letter", longest));
      }
      if (!seen.insert(name).second) {
        item.refuse("repeats " + in_quotes(name), "give each port its own name");
      }
      names.push_back({std::move(name), item.node.where});
    }
  }
  return names;
}

KeyReader into_interfaces(HostsSpec& hosts) {
  Keys networks;
  for (const char* name : {"backend", "storage", "frontend", "management"}) {
    networks.push_back({name, "[eth0, eth1]", "the names of its ports in a server",
                        list_of([&hosts, name](const Field& list) {
                          hosts.interfaces[name] = read_device_names(list, kLongestNetdevName);
                        })});
  }
  return list_of(value_or_map_of(networks, [networks](const Field& field) {
    if (field.node.kind == YamlNode::Kind::map) {
      read_keys(field, networks);
    } else {
      networks.front().read(field);
    }
  }));
}

}  // namespace

Key hosts_section(HostsSpec& hosts) {
  return {
      .name = "hosts",
      .help = "names and settings of the servers' NICs",
      .starter = Key::Starter::omitted,
      .children = {
          {"interfaces", "\"rail[0-7]\"", "the backend's, or a list for each network",
           into_interfaces(hosts)},
          {"rdma_devices", "\"mlx5_[0-7]\"", "for NCCL_IB_HCA", list_of([&](const Field& field) {
             hosts.rdma_devices = read_device_names(field, kLongestRdmaName);
           })},
          {"ring_size", "8192", "entries in a NIC's receive and transmit rings",
           into(hosts.ring_size, 64, 65'536)},
      }};
}

}  // namespace railfab
