#include "analysis/study/trace.h"

#include "analysis/study/fault_flags.h"
#include "support/clusters.h"
#include "support/errors.h"

namespace railfab {
namespace {

constexpr std::string_view kTracedServers = "count: 12, gpus: 2, nics: 2, nic_speed: 400G";
constexpr std::string_view kTracedSwitch = "switch: {ports: 8, speed: 400G, latency: 500ns}";

Trace traced(const Cluster& cluster, const TraceQuery& query) {
  Warnings warnings;
  return trace_packet(cluster, query, warnings);
}

std::string hop_kinds(const TracedRoute& route) {
  std::string kinds;
  for (const TraceHop& hop : route.hops) {
    if (hop.kind != HopKind::cable) {
      kinds += fmt::format("{}{}", kinds.empty() ? "" : " ", row_of(kHopKinds, hop.kind).name);
    }
  }
  return kinds;
}

std::vector<std::string> domains_in(const Trace& trace) {
  std::vector<std::string> names(trace.routes.size());
  std::ranges::transform(trace.routes, names.begin(), &TracedRoute::domain);
  return names;
}

TEST(TracePacket, PxnTradesASpineForAScaleUpHop) {
  const auto cluster = cluster_of(kTracedServers, kTracedSwitch);
  const TracedRoute with = traced(*cluster, {{"gpu001:0"}, {"gpu002:1"}}).routes.at(0);
  EXPECT_EQ(hop_kinds(with), "scale-up pcie nic switch nic pcie");
  const TracedRoute without =
      traced(*cluster, {.from = {"0"}, .to = {"3"}, .pxn = false}).routes[0];
  EXPECT_EQ(hop_kinds(without), "pcie nic switch switch switch nic pcie");
  EXPECT_EQ(without.hops[3].next_hops, 4);

  const ServerSpec& server = cluster->spec.servers;
  Duration expected =
      2 * (server.pcie_latency + server.nic_latency) + std::chrono::nanoseconds{1500};
  for (const TraceHop& hop : without.hops) {
    expected += propagation_delay(hop.length);
  }
  EXPECT_EQ(without.latency(), expected);
}

void expect_unbroken_cables(const Fabric& fabric, const Conditions& conditions,
                            const TracedRoute& route, DeviceId from, DeviceId to) {
  DeviceId at = from;
  for (const TraceHop& hop : route.hops) {
    if (hop.kind == HopKind::cable) {
      EXPECT_EQ(fabric.chassis(fabric.tail(hop.arc).device), at);
      EXPECT_TRUE(conditions.is_up(link_of(hop.arc)));
      at = fabric.chassis(fabric.head(hop.arc).device);
    }
  }
  EXPECT_EQ(at, to);
}

TEST(TracePacket, CablesAreRealAndJoinEndToEndOnEveryTopology) {
  std::vector<std::unique_ptr<Cluster>> clusters;
  for (const char* backend : {"topology: fat-tree", "tiers: 3", "topology: rail-only", "planes: 2",
                              "topology: dragonfly", "topology: torus"}) {
    clusters.push_back(cluster_of(kTracedServers, fmt::format("{}, {}", kTracedSwitch, backend)));
  }
  clusters.push_back(cluster_of("count: 12, gpus: 2, nic_speed: 400G", "topology: torus"));
  for (const auto& cluster : clusters) {
    const Fabric& fabric = cluster->fabric;
    SCOPED_TRACE(fabric.networks[kBackend].topology);
    for (int rank = 2; rank < fabric.gpu_count(); rank += 3) {
      TraceQuery query{.from = {"0"}, .to = {std::to_string(rank)}, .pxn = rank % 4 == 0};
      const DeviceId target = fabric.server_of(id_at<GpuId>(rank));
      const TracedRoute healthy = traced(*cluster, query).routes.at(0);
      expect_unbroken_cables(fabric, {}, healthy, DeviceId{0}, target);
      for (const TraceHop& hop : healthy.hops) {
        if (hop.kind == HopKind::cable &&
            !fabric.is_host(fabric.links[link_of(hop.arc)].a.device)) {
          query.conditions.fail(link_of(hop.arc));
          break;
        }
      }
      expect_unbroken_cables(fabric, query.conditions, traced(*cluster, query).routes.at(0),
                             DeviceId{0}, target);
    }
  }
}

TEST(TracePacket, RailOnlyChangesRailInTheSenderAndHasNoWayRoundADeadNic) {
  const auto cluster =
      cluster_of(kTracedServers, fmt::format("{}, topology: rail-only", kTracedSwitch));
  TraceQuery query{.from = {"0"}, .to = {"3"}, .pxn = false};
  EXPECT_TRUE(traced(*cluster, query).routes.at(0).pxn);
  query.conditions = read_conditions(*cluster, {{{"gpu002:nic1"}}});
  const TracedRoute blocked = traced(*cluster, query).routes.at(0);
  EXPECT_THAT(blocked.hops, IsEmpty());
  EXPECT_THAT(blocked.notes, ElementsAre(HasSubstr("gpu002:nic1 has no link")));
}

TEST(TracePacket, AnotherNicStandsInForADeadOne) {
  const auto cluster = cluster_of(kTracedServers, kTracedSwitch);
  const TraceQuery query{
      .from = {"0"}, .to = {"3"}, .conditions = read_conditions(*cluster, {{{"gpu002:nic1"}}})};
  EXPECT_EQ(hop_kinds(traced(*cluster, query).routes.at(0)), "pcie nic switch nic pcie scale-up");
}

TEST(TracePacket, ListsTheDomainsThatJoinTheEnds) {
  const auto cluster = cluster_of(kTracedServers, kTracedSwitch,
                                  "storage: {shared_with: backend, nodes: 2}\n"
                                  "frontend: {nodes: 1, switch: {ports: 16, speed: 100G}}");
  const auto between = [&](const char* from, const char* to) {
    return domains_in(traced(*cluster, {{from}, {to}}));
  };
  EXPECT_THAT(between("0", "1"), ElementsAre("scale-up"));
  EXPECT_THAT(between("0", "gpu009"), ElementsAre("backend", "storage", "frontend"));
  EXPECT_THAT(between("storage02", "5"), ElementsAre("storage"));
  EXPECT_THAT(error_of<InfeasibleError>([&] { between("storage01", "frontend01"); }),
              HasSubstr("no traffic domain joins"));
  EXPECT_THAT(error_of([&] { between("0", "gpu001"); }), HasSubstr("both ends"));
  EXPECT_THAT(error_of([&] { between("0", "leaf01"); }), HasSubstr("is a switch"));
  EXPECT_THAT(error_of([&] { between("0", "gpu02:1"); }), HasSubstr("nearest is gpu002"));
}

}  // namespace
}  // namespace railfab
