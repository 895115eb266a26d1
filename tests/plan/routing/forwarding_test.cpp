#include "plan/routing/forwarding.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "plan/routing/ecmp.h"
#include "plan/routing/spray.h"
#include "support/clusters.h"

namespace railfab {
namespace {

std::vector<std::unique_ptr<Cluster>> small_clos_fabrics() {
  std::vector<std::unique_ptr<Cluster>> clusters;
  clusters.push_back(cluster_of("count: 7, gpus: 2", "switch: {ports: 8, speed: 400G}"));
  clusters.push_back(cluster_of("count: 21, gpus: 2", "switch: {ports: 8, speed: 400G}"));
  clusters.push_back(cluster_of("count: 9, gpus: 2", "planes: 2, switch: {ports: 4, speed: 400G}"));
  clusters.push_back(cluster_of("count: 19, gpus: 1", "tiers: 4, switch: {ports: 4, speed: 400G}"));
  return clusters;
}

std::vector<DeviceId> leaves_of(const Fabric& fabric) {
  std::vector<DeviceId> leaves;
  for (const DeviceId id : fabric.networks[kBackend].switches) {
    if (fabric.devices[id].tier == 1) {
      leaves.push_back(id);
    }
  }
  return leaves;
}

// BGP itself: routes spread from the leaf, a switch drops those that hold its own ASN, and it keeps
// every neighbour that offers the shortest AS path.
std::map<DeviceId, std::set<ArcId>> bgp_next_hops(const Cluster& cluster, DeviceId leaf) {
  const Fabric& fabric = cluster.fabric;
  std::map<DeviceId, std::set<ArcId>> next_hops;
  std::map<DeviceId, std::set<std::uint32_t>> as_path{{leaf, {cluster.addresses.asn(leaf)}}};
  for (auto newest = as_path; !newest.empty(); as_path.insert(newest.begin(), newest.end())) {
    for (const auto& [speaker, path] : std::exchange(newest, {})) {
      for (const ArcId arc : fabric.arcs_from(speaker)) {
        const DeviceId peer = fabric.head(arc).device;
        if (!fabric.is_host(peer) && !as_path.contains(peer) &&
            !path.contains(cluster.addresses.asn(peer))) {
          next_hops[peer].insert(reversed(arc));
          newest.try_emplace(peer, path).first->second.insert(cluster.addresses.asn(peer));
        }
      }
    }
  }
  return next_hops;
}

TEST(Forwarding, NextHopsAreThoseOfBgpUnderTheAsnPlan) {
  for (const auto& cluster : small_clos_fabrics()) {
    const Forwarding forwarding(cluster->fabric, kBackend);
    for (const DeviceId leaf : leaves_of(cluster->fabric)) {
      auto expected = bgp_next_hops(*cluster, leaf);
      for (const DeviceId at : cluster->fabric.networks[kBackend].switches) {
        if (at != leaf) {
          const auto hops = forwarding.next_hops(at, leaf);
          ASSERT_EQ(std::set(hops.begin(), hops.end()), expected[at])
              << cluster->fabric.devices[at].name;
        }
      }
    }
  }
}

void spray_link_by_link(const Forwarding& forwarding, DeviceId at, DeviceId leaf, double share,
                        std::map<ArcId, double>& load) {
  const auto hops = at == leaf ? std::vector<ArcId>{} : forwarding.next_hops(at, leaf);
  for (const ArcId arc : hops) {
    const double part = share / static_cast<double>(hops.size());
    load[arc] += part;
    spray_link_by_link(forwarding, forwarding.fabric.head(arc).device, leaf, part, load);
  }
}

TEST(Spray, BundlesCarryWhatTheirLinksWouldOneByOne) {
  for (const auto& cluster : small_clos_fabrics()) {
    const Fabric& fabric = cluster->fabric;
    const Forwarding forwarding(fabric, kBackend);
    const auto leaves = leaves_of(fabric);
    for (const DeviceId to : leaves) {
      std::map<ArcId, double> load;
      spray_link_by_link(forwarding, leaves.front(), to, 1, load);
      std::size_t links = 0;
      for (const auto [bundle, share] : spray_shares(forwarding, leaves.front(), to)) {
        for (const DeviceId member : fabric.networks[kBackend].switches) {
          if (forwarding.graph.class_of(member) != forwarding.graph.bundles[bundle].from) {
            continue;
          }
          for (const ArcId arc : forwarding.graph.arcs(member, bundle)) {
            EXPECT_NEAR(load[arc], share / forwarding.graph.link_count(bundle), 1e-12);
            ++links;
          }
        }
      }
      EXPECT_EQ(links, load.size());
    }
  }
}

// With one seed for all, or a linear hash, the choice at one tier would fix that at the next.
TEST(Ecmp, UsesEveryPathOfThreeTiersEqually) {
  const auto cluster = cluster_of("count: 128, gpus: 1", "switch: {ports: 8, speed: 400G}");
  const Forwarding forwarding(cluster->fabric, kBackend);
  const auto leaves = leaves_of(cluster->fabric);
  std::map<Path, int> uses;
  Path path;
  for (std::uint64_t launch = 0; launch < 16'000; ++launch) {
    const FiveTuple tuple = roce_tuple(Ipv4{1}, Ipv4{2}, 0, launch);
    ASSERT_GE(tuple.source_port, 0xC000);
    hash_path(forwarding, leaves.front(), leaves.back(), tuple, path);
    ++uses[path];
  }
  EXPECT_EQ(uses.size(), 16);
  for (const auto& [used, count] : uses) {
    EXPECT_NEAR(count, 1000, 170);
  }
}

}  // namespace
}  // namespace railfab
