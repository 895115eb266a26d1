#include <cmath>
#include <numeric>
#include <set>

#include "model/fabric/naming.h"
#include "model/physical/planned.h"
#include "model/topology/random_spec.h"
#include "support/errors.h"

namespace railfab {
namespace {

Settings random_plant(Dice& dice) {
  Settings settings = random_clos(dice);
  const auto sometimes = [&](int one_in, const char* key, auto value) {
    if (dice.one_in(one_in)) {
      settings.push_back(fmt::format("{}={}", key, value));
    }
  };
  if (dice.one_in(4)) {
    sometimes(1, "backend.topology", dice.pick({"dragonfly", "torus"}));
    sometimes(1, "backend.planes", 1);
  }
  sometimes(3, "servers.model", dice.pick({"dgx-h100", "dgx-a100"}));
  sometimes(6, "servers.per_rack", dice.between(1, 2));
  sometimes(3, "backend.switch.ports_per_cage", 2);
  sometimes(8, "backend.zones", "{count: 2, distance: 3km}");
  sometimes(4, "storage", "{nodes: 3, nic_speed: 100G, switch: {ports: 16, speed: 200G}}");
  sometimes(2, "site.switch_placement", dice.pick({"top-of-rack", "end-of-row"}));
  sometimes(2, "site.rack_kw", dice.between(21, 50));
  sometimes(3, "site.rack_units", dice.between(16, 52));
  sometimes(4, "site.cooling_kw", dice.between(21, 50));
  sometimes(3, "site.racks_per_row", dice.between(1, 6));
  sometimes(3, "site.row_pitch", "20m");
  sometimes(4, "site.media", dice.pick({"standard,lpo", "dac,single-mode"}));
  return settings;
}

// Every limit above holds two servers, so only the fabric may be infeasible.
template <class Check>
void for_random_plants(Check check) {
  int checked = 0;
  for (std::uint64_t seed = 0; seed < 80; ++seed) {
    Dice dice(seed);
    Settings settings = random_plant(dice);
    const int count = spec_from(settings).servers.count.value;
    settings.push_back(fmt::format("servers.max_count={}", count + dice.pick({0, 1, 7, count})));
    SCOPED_TRACE(as_flags(settings));
    if (Spec spec = spec_from(settings); feasible_fabric(spec)) {
      check(Planned(std::move(spec)), settings);
      ++checked;
    }
  }
  EXPECT_GT(checked, 25);
}

void expect_racks_within_limits(const Planned& planned) {
  const SiteSpec& site = planned.spec.site;
  std::set<std::pair<RackId, int>> taken;
  for (const Mount& mount : planned.plant.mounts) {
    EXPECT_GE(mount.unit, 1);
    EXPECT_LE(mount.unit + mount.height - 1, site.rack_units ? site.rack_units->value : 48);
    for (int unit = mount.unit; unit < mount.unit + mount.height; ++unit) {
      EXPECT_TRUE(taken.emplace(mount.rack, unit).second);
    }
  }
  for (const Rack& rack : planned.plant.racks) {
    EXPECT_LT(rack.column, site.racks_per_row);
    for (const auto& limit : {site.rack_power, site.rack_cooling}) {
      EXPECT_TRUE(!limit || rack.power.count <= limit->value.count + 1e-3) << rack.name;
    }
  }
}

void expect_each_link_in_one_cable_that_reaches(const Planned& planned) {
  const Plant& plant = planned.plant;
  IdVector<LinkId, int> cables(planned.fabric.links.size());
  for (const CableId id : plant.cables.ids()) {
    const Cable& cable = plant.cables[id];
    const Medium& medium = planned.spec.supplies.media[cable.medium];
    EXPECT_LE(cable.length, medium.reach);
    for (const LinkId link : plant.cable_links[id]) {
      ++cables[link];
      const Rack& a = plant.racks[plant.mounts[planned.fabric.links[link].a.device].rack];
      const Rack& b = plant.racks[plant.mounts[planned.fabric.links[link].b.device].rack];
      EXPECT_GE(cable.length.count, std::hypot(a.x.count - b.x.count, a.y.count - b.y.count));
      for (const ArcId arc : {upward(link), downward(link)}) {
        const PartId module = plant.cages[plant.cage_of[arc]].module;
        ASSERT_EQ(module == kNoId<PartId>, medium.is_assembly());
        EXPECT_TRUE(medium.is_assembly() || plant.parts[module].name.starts_with(medium.name));
        // A cage holds one plug, so an assembly shares none with another cable.
        for (const ArcId other : plant.arcs_sharing_cage(arc)) {
          EXPECT_TRUE(!medium.is_assembly() || plant.cable_of[link_of(other)] == id);
        }
      }
    }
  }
  EXPECT_EQ(std::ranges::count(cables, 1), cables.size());
}

bool is_cabling(PartKind kind) {
  return kind == PartKind::transceiver || kind == PartKind::cable || kind == PartKind::fibre;
}

void expect_bill_to_match(const Planned& planned) {
  const Plant& plant = planned.plant;
  IdVector<PartId, std::int64_t> used(plant.parts.size());
  for (const Cable& cable : plant.cables) {
    ++used[cable.part];
  }
  for (const Cage& cage : plant.cages) {
    if (cage.module != kNoId<PartId>) {
      ++used[cage.module];
    }
  }
  std::map<PartKind, std::size_t> by_kind;
  for (const PartId id : plant.parts.ids()) {
    const Part& part = plant.parts[id];
    by_kind[part.kind] += part.quantity;
    EXPECT_EQ(used[id], is_cabling(part.kind) ? part.quantity : 0) << part.name;
  }
  EXPECT_EQ(by_kind[PartKind::server] + by_kind[PartKind::network_switch],
            planned.fabric.devices.size());
  EXPECT_EQ(by_kind[PartKind::nic], planned.fabric.nics.size());
}

// What an installer has done, as text.
std::set<std::string> installed_work(const Planned& planned) {
  const Plant& plant = planned.plant;
  std::set<std::string> work;
  for (const DeviceId id : planned.fabric.devices.ids()) {
    work.insert(fmt::format("{} {} {}", planned.fabric.devices[id].name,
                            plant.racks[plant.mounts[id].rack].name, plant.mounts[id].unit));
    for (const ArcId arc : planned.fabric.arcs_from(id)) {
      const PartId module = plant.cages[plant.cage_of[arc]].module;
      work.insert(fmt::format("{} {} {}", device_and_port(planned.fabric, arc),
                              plant.parts[plant.cables[plant.cable_of[link_of(arc)]].part].name,
                              module == kNoId<PartId> ? "" : plant.parts[module].name));
    }
  }
  return work;
}

double cabling_price(const Planned& planned) {
  double price = 0;
  for (const Part& part : planned.plant.parts) {
    price += is_cabling(part.kind) ? part.price.count * static_cast<double>(part.quantity) : 0;
  }
  return price;
}

TEST(PlantProperties, RacksCablesAndTheBillAgree) {
  for_random_plants([](const Planned& planned, const Settings& /*settings*/) {
    expect_racks_within_limits(planned);
    expect_each_link_in_one_cable_that_reaches(planned);
    expect_bill_to_match(planned);
  });
}

TEST(PlantProperties, GrowthMovesNothing) {
  for_random_plants([](const Planned& today, Settings settings) {
    const ServerSpec& servers = today.spec.servers;
    settings.push_back(
        fmt::format("servers.count={}", (servers.count.value + servers.max_count.value + 1) / 2));
    EXPECT_TRUE(
        std::ranges::includes(installed_work(Planned(spec_from(settings))), installed_work(today)));
  });
}

// If each choice is the cheapest, then forbidding a medium never saves money.
TEST(PlantProperties, NoOtherMediumIsCheaper) {
  for_random_plants([](const Planned& planned, const Settings& /*settings*/) {
    Spec spec = planned.spec;
    spec.servers.count = spec.servers.max_count;
    spec.site.media.allowed.resize(spec.supplies.media.size());
    std::iota(spec.site.media.allowed.begin(), spec.site.media.allowed.end(), 0);
    const Planned cheapest(spec);
    const int medium = cheapest.plant.cables[CableId{0}].medium;
    std::erase(spec.site.media.allowed, medium);
    EXPECT_GE(cabling_price(Planned(spec)), cabling_price(cheapest) - 1e-6);
  });
}

}  // namespace
}  // namespace railfab
