#include "plan/addressing/management.h"

#include <fmt/format.h>

#include <set>

#include "model/spec/spec_reader.h"
#include "model/topology/topology.h"
#include "support/dice.h"
#include "support/errors.h"

namespace railfab {
namespace {

struct ManagedCluster {
  std::map<std::string, ManagedDevice> devices;
  Warnings warnings;
};

ManagedCluster managed_cluster(const std::string& list, const std::string& keys = "",
                               const std::string& servers = "count: 4") {
  const std::string text = fmt::format(
      "servers: {{{}, gpus: 1, nics: 1, nic_speed: 400G}}\n"
      "backend: {{topology: fat-tree, switch: {{ports: 8, speed: 400G}}, tiers: 2}}\n"
      "inventory: {{file: list.csv, {}}}\n",
      servers, keys);
  const Spec spec = read_spec({"spec.yaml", text}, {}, [&](const Text& path, Bytes /*limit*/) {
    return File{path.value, list};
  });
  Warnings of_sizing;
  const Fabric fabric = build_fabric(spec, of_sizing);
  ManagedCluster cluster;
  for (const ManagedDevice& device : plan_management(spec, fabric, cluster.warnings)) {
    cluster.devices[device.name] = device;
  }
  return cluster;
}

TEST(Inventory, EveryUsualSpellingOfAMacIsOne) {
  for (const char* mac :
       {"b8:3f:02:00:a1:b2", "B8-3F-02-00-A1-B2", "b83f.0200.a1b2", "B83F0200A1B2", "b83f02-00a1b2",
        "b83f-0200-a1b2", "b8:3f:2:0:a1:b2", "b8 3f 02 00 a1 b2", "0xb83f0200a1b2", "'b83f0200a1b2",
        "=\"b83f0200a1b2\""}) {
    const auto list =
        fmt::format("Host Name;MAC Address;Serial Number\nLEAF01.example.net;{};'007\n", mac);
    const ManagedDevice leaf = managed_cluster(list).devices.at("leaf01");
    EXPECT_EQ(leaf.mac, "b8:3f:02:00:a1:b2") << mac;
    EXPECT_EQ(leaf.serial, "007");
  }
}

TEST(Inventory, ABadRowIsNamedWithItsCause) {
  for (const auto& [row, cause] : std::vector<std::pair<std::string, std::string>>{
           {"leaf1,B,02:00:00:00:00:02,", "did you mean leaf01"},
           {"Leaf01,B,02:00:00:00:00:02,", "line 2 already has this device"},
           {"spine01,a,02:00:00:00:00:02,", "line 2 already has this serial"},
           {"spine01,B,0200.0000.0001,", "line 2 already has this MAC"},
           {"spine01,B,02:00:00:00:00,", "not a MAC"},
           {"spine01,B,0:200:00:00:00:02,", "not a MAC"},
           {"spine01,B,01:00:5e:00:00:01,", "a group's address"},
           {"spine01,B,20000000002,", "taken it for a number"},
           {"spine01,B,2.00E+10,", "taken it for a number"},
           {"spine01,1.23457E+11,02:00:00:00:00:02,", "taken it for a number"},
           {"spine01,#N/A,02:00:00:00:00:02,", "a spreadsheet's error"},
           {"spine01,B,02:00:00:00:00:02,10.0.0.1", "no host's address"},
           {"spine01,B,02:00:00:00:00:02,192.168.255.255", "no host's address"},
           {"spine01,B,02:00:00:00:00:02,192.168.0.1", "the gateway"},
           {"spine01,B,02:00:00:00:00:02,192.168.8.1", "both have the address"}}) {
    const std::string list =
        "device,serial,mac,address\nleaf01,A,02:00:00:00:00:01,\n" + row + '\n';
    EXPECT_THAT(error_of([&] { managed_cluster(list); }),
                AllOf(HasSubstr("list.csv:3"), HasSubstr(cause)));
  }
}

TEST(Inventory, GapsAndSparesGetWarnings) {
  const auto cluster =
      managed_cluster("device,serial,mac\nleaf01,A,02:00:00:00:00:01\nspine01,TBD,-\n,S,\n");
  ASSERT_EQ(cluster.warnings.size(), 2);
  EXPECT_EQ(cluster.warnings[0].code, "spare_row");
  EXPECT_THAT(cluster.warnings[1].cause, HasSubstr("spine[01-02]"));
}

TEST(Inventory, BadKeysAreRefused) {
  const std::string list = "device,serial,mac\nleaf01,A,02:00:00:00:00:01\n";
  for (const char* keys :
       {"gateway: 10.0.0.1", "url: 'http://a/\"b'", "url: configs", "subnet: 192.168.0.1/24"}) {
    EXPECT_THAT(error_of([&] { managed_cluster(list, keys); }), HasSubstr("spec.yaml:3")) << keys;
  }
  EXPECT_THAT(error_of<InfeasibleError>([&] { managed_cluster(list, "subnet: 192.168.0.0/30"); }),
              HasSubstr("no room"));
}

TEST(Inventory, AddressesAreDistinctAndStayWhenRowsMoveAndTheClusterGrows) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const int length = dice.pick({16, 22, 24, 26});
    const auto with_servers = [&](int count) {
      std::vector<std::string> rows;
      for (int server = 1; server <= count; ++server) {
        rows.insert(rows.begin() + dice.between(0, server - 1),
                    fmt::format("gpu{0:03},S{0},02:00:00:00:00:{0:02x}\n", server));
      }
      // A wide subnet needs no max_count.
      return managed_cluster(
                 fmt::format("device,serial,mac\n{}", fmt::join(rows, "")),
                 fmt::format("subnet: 192.168.0.0/{}", length),
                 fmt::format("count: {}{}", count, length <= 22 ? "" : ", max_count: 32"))
          .devices;
    };
    const auto small = with_servers(dice.between(5, 16));
    const auto large = with_servers(dice.between(17, 32));
    for (const auto& [name, device] : small) {
      EXPECT_EQ(to_text(device.address), to_text(large.at(name).address)) << name;
    }
    std::set<std::uint32_t> offsets;
    for (const auto& [name, device] : large) {
      offsets.insert(index_of(device.address) - (192U << 24 | 168U << 16));
    }
    EXPECT_EQ(offsets.size(), large.size());
    EXPECT_GT(*offsets.begin(), 1);
    EXPECT_LT(*offsets.rbegin(), (1U << (32 - length)) - 1);
  }
}

}  // namespace
}  // namespace railfab
