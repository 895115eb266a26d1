#include "plan/addressing/address_plan.h"

#include <gtest/gtest.h>

#include <set>

#include "support/clusters.h"

namespace railfab {
namespace {

TEST(AddressPlan, AddressesAreDistinctAndLieInTheirLeafsBlock) {
  const auto cluster =
      cluster_of("count: 70, gpus: 2, nic_speed: 200G",
                 "planes: 2, oversubscription: 2:1, switch: {ports: 6, speed: 200G}");
  const auto& [spec, fabric, addresses] = *cluster;
  std::set<Ipv4> used;
  for (const DeviceId device : fabric.networks[kBackend].switches) {
    EXPECT_TRUE(used.insert(addresses.loopback(device)).second);
    EXPECT_GT(addresses.asn(device), 4'200'000'000);
  }
  for (const Nic& nic : fabric.nics) {
    for (const LinkId link : nic.links) {
      const auto [block, length] = addresses.host_block(fabric.links[link].b.device);
      EXPECT_EQ(index_of(addresses.host_address(link)) / 2,
                index_of(addresses.gateway_address(link)) / 2);
      for (const Ipv4 address : {addresses.host_address(link), addresses.gateway_address(link)}) {
        EXPECT_TRUE(used.insert(address).second);
        EXPECT_EQ(index_of(address) >> (32 - length) << (32 - length), index_of(block));
      }
    }
  }
}

}  // namespace
}  // namespace railfab
