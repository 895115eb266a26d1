// Adoption against the designs that the evidence was written from.
#include "analysis/adopt/adoption.h"

#include <gmock/gmock.h>

#include <fstream>

#include "field/site.h"
#include "model/fabric/naming.h"
#include "support/clusters.h"
#include "support/pasted_evidence.h"

namespace railfab {
namespace {
namespace adopting {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// The adoption, and the cluster that its spec gives.
struct Adopted {
  explicit Adopted(const std::vector<File>& files) {
    std::vector<Document> documents;
    for (const File& file : files) {
      std::ranges::move(scan_file(file).documents, std::back_inserter(documents));
    }
    adoption = adopt(documents, {"evidence", "site"});
    Warnings ignored;
    cluster = std::make_unique<Cluster>(read_spec({"site.yaml", adoption.spec}, {}), ignored);
  }

  const Network& backend() const { return cluster->fabric.networks[kBackend]; }
  std::vector<std::string> odd_cables() const {
    return pasted::faults_in({.findings = adoption.findings});
  }
  std::vector<std::string> items(std::string_view code) const {
    const Remarks& all = adoption.remarks;
    for (const auto* list : {&all.inferred, &all.unseen, &all.left_out}) {
      if (const auto found = std::ranges::find(*list, code, &Remark::code); found != list->end()) {
        return found->items;
      }
    }
    return {};
  }

  Adoption adoption;
  std::unique_ptr<Cluster> cluster;
};

using PortName = std::function<std::string(ArcId)>;

std::set<std::string> cables_of(const Fabric& fabric, const PortName& port = {}) {
  std::set<std::string> cables;
  const auto end = [&](ArcId arc) {
    return fabric.devices[fabric.tail(arc).device].name + ':' +
           (port ? port(arc) : port_name(fabric, arc));
  };
  for (const LinkId link : fabric.networks[kBackend].links) {
    cables.insert(end(upward(link)) + ' ' + end(downward(link)));
  }
  return cables;
}

std::string heard(std::string_view port, std::string_view peer, std::string_view far) {
  return fmt::format("lldp.{0}.via=LLDP\nlldp.{0}.chassis.name={1}\nlldp.{0}.port.ifname={2}\n",
                     port, peer, far);
}

/// One file for each device. `far_port` gives the port that a port's cable leads to.
std::vector<File> lldp_of(const Fabric& fabric, bool with_hosts = true,
                          const std::function<ArcId(ArcId)>& far_port = reversed) {
  std::vector<File> files;
  for (const DeviceId device : fabric.devices.ids()) {
    std::string text;
    for (const ArcId arc : fabric.arcs_from(device)) {
      if (const ArcId far = far_port(arc); far != kNoId<ArcId>) {
        text += heard(port_name(fabric, arc), fabric.devices[fabric.tail(far).device].name,
                      port_name(fabric, far));
      }
    }
    if (with_hosts || !fabric.is_host(device)) {
      files.push_back({"lldp/" + fabric.devices[device].name + ".txt", text});
    }
  }
  return files;
}

std::vector<File> state_of(const field::Site& site) {
  std::vector<File> files;
  for (const DeviceId device : site.fabric.devices.ids()) {
    const bool is_server = site.fabric.is_host(device);
    if (is_server || site.is_ethernet) {
      files.push_back({site.name(device) + "/state.txt",
                       fmt::format("#railfab host={}\n", site.name(device)) +
                           (is_server ? host_hardware(site, device) + host_nics(site, device)
                                      : switch_state(site, device))});
    }
  }
  if (!site.is_ethernet) {
    files.push_back({"subnet.txt", subnet_listing(site)});
  }
  return files;
}

TEST(Adoption, SimulatedSitesGiveTheirOwnCablingAndPassTheirDiagnosis) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const field::Site site(seed, field::random_spec(seed));
    const std::vector<File> files = state_of(site);
    const Adopted adopted(files);
    const PortName real_name = [&](ArcId arc) {
      const Endpoint& end = site.fabric.tail(arc);
      if (site.is_ethernet) {
        return site.interface(arc);
      }
      return site.fabric.is_host(end.device) ? site.card(end.port).device
                                             : std::to_string(end.port + 1);
    };
    EXPECT_EQ(cables_of(adopted.cluster->fabric), cables_of(site.fabric, real_name));
    EXPECT_EQ(adopted.cluster->fabric.gpu_count(), site.fabric.gpu_count());
    EXPECT_EQ(adopted.backend().nic_speed, site.backend.nic_speed);
    EXPECT_EQ(adopted.backend().technology, site.backend.technology);
    EXPECT_THAT(adopted.odd_cables(), IsEmpty());
    EXPECT_THAT(pasted::faults_of(files, adopted.cluster.get()), IsEmpty());
  }
}

struct Shape {
  const char* servers;
  const char* backend;
};
constexpr auto kShapes = std::to_array<Shape>({
    {"count: 12, gpus: 4", "switch: {ports: 8, speed: 400G}, tiers: 3"},
    {"count: 9, gpus: 4", "switch: {ports: 32, speed: 400G}, tiers: 2, servers_per_leaf: 3"},
    {"count: 8, gpus: 4", "topology: fat-tree, switch: {ports: 16, speed: 400G}"},
    {"count: 6, gpus: 4", "topology: rail-only, switch: {ports: 8, speed: 400G}"},
    {"count: 8, gpus: 2", "switch: {ports: 8, speed: 200G}, planes: 2"},
    {"count: 8, gpus: 2, nic_ports: 2", "switch: {ports: 8, speed: 200G}"},
    {"count: 9, gpus: 4", "topology: fat-tree, switch: {ports: 20, speed: 400G}"},
});

TEST(Adoption, EveryShapeComesBackFromItsSwitchesAlone) {
  for (const auto& [servers, backend] : kShapes) {
    SCOPED_TRACE(backend);
    const auto design = cluster_of(servers, backend, "storage: {switch: {ports: 64, speed: 200G}}");
    const Network& planned = design->fabric.networks[kBackend];
    const Adopted adopted(lldp_of(design->fabric, false));
    EXPECT_EQ(cables_of(adopted.cluster->fabric), cables_of(design->fabric));
    EXPECT_EQ(adopted.backend().tiers.size(), planned.tiers.size());
    EXPECT_EQ(adopted.backend().planes, planned.planes);
    EXPECT_EQ(adopted.backend().nics_per_server, planned.nics_per_server);
    EXPECT_EQ(adopted.items("one_end").size(), planned.nics.size() * planned.links_per_nic);
    EXPECT_EQ(std::ssize(adopted.items("other_network")), design->fabric.servers.count);
    EXPECT_THAT(adopted.odd_cables(), IsEmpty());
  }
}

TEST(Adoption, ASwapBetweenSwitchesIsNamedAndNothingElseIs) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const Shape& shape = kShapes[seed % 2];
    const auto design = cluster_of(shape.servers, shape.backend);
    const Fabric& fabric = design->fabric;
    const auto any_link = [&] {
      return id_at<LinkId>(dice.between(0, static_cast<int>(fabric.links.size()) - 1));
    };
    const auto tier = [&](LinkId link) { return fabric.devices[fabric.links[link].a.device].tier; };
    LinkId one = any_link();
    LinkId other = one;
    while (tier(one) != tier(other) || tier(one) > 1 ||
           fabric.links[one].b.device == fabric.links[other].b.device) {
      one = any_link();
      other = any_link();
    }
    const std::map<ArcId, ArcId> moved{{upward(one), downward(other)},
                                       {downward(other), upward(one)},
                                       {upward(other), downward(one)},
                                       {downward(one), upward(other)}};
    const Adopted adopted(lldp_of(fabric, true, [&](ArcId arc) {
      return moved.contains(arc) ? moved.at(arc) : reversed(arc);
    }));
    std::set<std::string> ends;
    for (const auto& [arc, far] : moved) {
      ends.insert(device_and_port(fabric, arc));
    }
    const auto is_at_swap = [&](const Finding& finding) {
      return ends.contains(finding.device + ':' + finding.port);
    };
    EXPECT_THAT(adopted.odd_cables(), ::testing::Not(IsEmpty()));
    EXPECT_TRUE(std::ranges::all_of(adopted.adoption.findings, is_at_swap))
        << ::testing::PrintToString(adopted.odd_cables()) << ::testing::PrintToString(ends);
  }
}

TEST(Adoption, AMissingNicIsAssumedAloudAndDiagnoseStillMissesIt) {
  const auto design = cluster_of(kShapes[1].servers, kShapes[1].backend);
  const Fabric& fabric = design->fabric;
  const LinkId dead = link_of(fabric.arcs_from(DeviceId{4})[2]);
  const auto files = lldp_of(
      fabric, true, [&](ArcId arc) { return link_of(arc) == dead ? kNoId<ArcId> : reversed(arc); });
  const Adopted adopted(files);
  EXPECT_EQ(cables_of(adopted.cluster->fabric), cables_of(fabric));
  EXPECT_THAT(adopted.items("assumed_cables"), ElementsAre(HasSubstr("gpu005:nic2 to ")));
  EXPECT_THAT(adopted.odd_cables(), ElementsAre("missing_cable gpu005:nic2"));
  EXPECT_THAT(pasted::faults_of(files, adopted.cluster.get()),
              ElementsAre("missing_cable gpu005:nic2"));
}

TEST(Adoption, NamesComeFromEachPortsOwnDevice) {
  const Adopted adopted(
      {{"Leaf-A.txt", heard("Ethernet0", "N1.example.net", "eth1") +
                          heard("Ethernet4", "n2", "eth1") +
                          heard("Ethernet8", "top.example.net", "etp2") +
                          heard("Ethernet12", "top", "etp1") + heard("eth0", "lab-3", "Gi0/1")},
       {"top.example.net.txt",
        heard("Ethernet0", "Leaf-A", "etp4") + heard("Ethernet4", "leaf-a", "etp3")},
       {"n1.txt", heard("eth1", "leaf-a.example.net", "etp1") + heard("eno1", "lab-3", "Gi0/2")}});
  EXPECT_THAT(cables_of(adopted.cluster->fabric),
              ElementsAre("Leaf-A:Ethernet12 top:Ethernet0", "Leaf-A:Ethernet8 top:Ethernet4",
                          "N1:eth1 Leaf-A:Ethernet0", "n2:eth1 Leaf-A:Ethernet4"));
  EXPECT_EQ(adopted.items("management_network").size(), 2U);
  EXPECT_EQ(adopted.items("speeds").size(), 4U);
}

TEST(Adoption, RailsFollowTheLeavesWhereHostsAnnounceOnlyMacs) {
  std::vector<File> files;
  for (const int leaf : {1, 2}) {
    std::string table = "Interface Speed Type Remote Host Remote Port\n";
    for (const int server : {1, 2, 3}) {
      table +=
          fmt::format("swp{0} 100G swp n{0} 00:00:5e:00:5{0}:0{1}\n", server, (leaf + server) % 2);
    }
    files.push_back({fmt::format("r1-leaf{}.txt", leaf), table});
  }
  const Adopted adopted(files);
  EXPECT_EQ(adopted.backend().nics_per_server, 2);
  EXPECT_EQ(adopted.backend().nic_speed, gbps(100));
  EXPECT_THAT(adopted.items("unnamed_ports"), ElementsAre("n1", "n2", "n3"));
  EXPECT_THAT(adopted.odd_cables(), IsEmpty());
  EXPECT_THAT(pasted::faults_of(files, adopted.cluster.get()), IsEmpty());
}

TEST(Adoption, ASiteWithItsOwnAddressesIsJudgedByItsCablesAndSessions) {
  const std::string spec =
      "servers: {count: 4, gpus: 2}\nbackend: {switch: {ports: 8, speed: 400G}, tiers: 2}\n";
  field::Site site(1, spec + "addressing: {hosts: 100.64.0.0/10}\n");
  const Adopted adopted(state_of(site));
  const Diagnosis healthy = pasted::diagnosis_of(state_of(site), adopted.cluster.get());
  EXPECT_THAT(pasted::faults_in(healthy), IsEmpty());
  EXPECT_EQ(std::ranges::count(healthy.findings, "own_addressing", &Finding::code), 1);
  ASSERT_TRUE(plant(site, field::FaultKind::session_shut));
  EXPECT_THAT(pasted::faults_of(state_of(site), adopted.cluster.get()),
              Contains(HasSubstr("session_down")));
}

TEST(Adoption, NcclsXmlGivesTheInsides) {
  std::string xml = "<system version=\"1\">\n<cpu numaid=\"0\">\n<pci busid=\"0000:01:00.0\">\n";
  for (const int bus : {2, 3}) {
    xml += fmt::format(
        "<pci busid=\"0000:0{}:00.0\" class=\"0x030200\" link_speed=\"32.0 GT/s\" "
        "link_width=\"16\">"
        "<gpu sm=\"100\"><nvlink count=\"9\"/><nvlink count=\"9\"/></gpu></pci>\n",
        bus);
  }
  const Adopted adopted({{"leaf1.txt", heard("swp1", "gpu1", "eth1") +
                                           "lldp.swp1.port.auto-negotiation.current=200GbaseCR4\n"},
                         {"topo.xml", xml + "</pci>\n</cpu>\n</system>\n"}});
  const Servers& servers = adopted.cluster->fabric.servers;
  EXPECT_EQ(servers.gpus, 2);
  EXPECT_EQ(servers.scale_up.bandwidth, gbps(7200));
  EXPECT_EQ(servers.host.gpus_per_pcie_switch, 2);
  EXPECT_EQ(servers.host.numa_nodes, 1);
  EXPECT_EQ(adopted.backend().nic_speed, gbps(200));
}

TEST(Adoption, RealPartialDumpsGiveSpecs) {
  const auto sample = [](const std::string& name) {
    std::ifstream file(RAILFAB_SOURCE_DIR "/../shared/field/files/" + name);
    return File{name, {std::istreambuf_iterator<char>(file), {}}};
  };
  const File dump = sample("ibnetdiscover-01.txt");
  if (dump.content.empty()) {
    GTEST_SKIP() << "../shared/field is absent";
  }
  // By grep: 16 and 14 hosts have four adapters, and 12 leaves lead to 9 spines.
  const Adopted infiniband({dump});
  EXPECT_EQ(infiniband.adoption.servers, 30);
  EXPECT_EQ(infiniband.adoption.switches, 21);
  EXPECT_THAT(infiniband.odd_cables(), Contains("swapped_cables b08-p1-dgx-08-c01:HCA-5"));
  EXPECT_EQ(infiniband.backend().tiers.size(), 2U);
  EXPECT_THAT(cables_of(infiniband.cluster->fabric),
              Contains("a08-p1-dgx-04-c01:mlx5_5 A09-P1-IBLEAF-04-04:1"));
  EXPECT_THAT(pasted::faults_of({dump}, infiniband.cluster.get()), IsEmpty());

  const Adopted ethernet({sample("lldp-02.txt")});
  EXPECT_THAT(cables_of(ethernet.cluster->fabric),
              Contains("sonic:Ethernet112 T1-1:hundredGigE1/2"));
  EXPECT_THAT(ethernet.items("placeholder_servers"),
              ElementsAre(HasSubstr("to sonic:"), HasSubstr("to sonic:")));
}

}  // namespace adopting
}  // namespace
}  // namespace railfab
