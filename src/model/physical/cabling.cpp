#include "model/physical/cabling.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "model/fabric/naming.h"
#include "model/physical/harnesses.h"

namespace railfab {
namespace {

enum class FibreId : std::uint32_t {};

/// What would join two modules' connectors, if the harness is optical.
struct Fibre {
  Star star;
  Metres length;
  bool is_shuffled = false;
};

/// What a medium must manage to serve a harness.
struct Demands {
  Metres length;
  BitRate cage_speed;
  BitRate lane_speed;
  int connector_legs = 1;
  std::optional<Star> star;
};

/// All that decides the medium of a link that shares no cage.
struct LoneLink {
  NetworkId network{};
  Metres length;
  std::array<ShapeId, 2> shapes{};
  std::array<int, 2> legs{};

  bool operator==(const LoneLink&) const = default;
};

bool meets(const Medium& medium, const Demands& demands) {
  const bool has_shape = medium.is_assembly()
                             ? demands.star && demands.star->legs <= medium.most_legs
                             : demands.connector_legs <= medium.most_legs;
  return has_shape && demands.length <= medium.reach &&
         demands.cage_speed <= medium.fastest_cage.value_or(demands.cage_speed) &&
         demands.lane_speed <= medium.fastest_lane.value_or(demands.lane_speed);
}

MediaChoice media_of(const Spec& spec, const NetworkSpec& network) {
  const bool site_decides = network.media.allowed.empty() ||
                            (network.has_preset_media && !spec.site.media.allowed.empty());
  MediaChoice choice = site_decides ? spec.site.media : network.media;
  if (choice.allowed.empty()) {
    choice.where = network.where;
    for (int i = 0; i < std::ssize(spec.supplies.media); ++i) {
      if (!spec.supplies.media[i].is_optional) {
        choice.allowed.push_back(i);
      }
    }
  }
  return choice;
}

class CableChooser {
 public:
  CableChooser(const Spec& spec, const Fabric& fabric, const CageDetails& cages,
               const IdVector<LinkId, Metres>& lengths, PartShelf& shelf, Plant& plant)
      : media_(spec.supplies.media),
        fabric_(fabric),
        cages_(cages),
        lengths_(lengths),
        shelf_(shelf),
        plant_(plant),
        harnesses_(harnesses_by_cage()) {
    for (const NetworkId network : fabric.networks.ids()) {
      choices_.add(media_of(spec, spec.network_at(index_of(network))));
    }
    find_fibres();
    IdVector<CageId, HarnessId> harness_of(plant.cages.size());
    for (const CageId cage : plant.cages.ids()) {
      harness_of[cage] = harnesses_.of_link[link_of(plant.cage_arcs[cage][0])];
    }
    cages_in_ = invert(harness_of, harnesses_.stars.size());
  }

  void choose() {
    plant_.cable_of = IdVector<LinkId, CableId>(fabric_.links.size(), kNoId<CableId>);
    plant_.cables.reserve(fibres_.size());
    std::optional<LoneLink> previous;
    int medium = 0;
    for (const HarnessId harness : harnesses_.stars.ids()) {
      const Demands demands = demands_of(harness);
      // Most links are like the one before, and pricing every medium again is the slow part.
      const std::optional<LoneLink> lone = as_lone_link(harness);
      medium = lone && lone == previous ? medium : cheapest_medium(harness, demands);
      previous = lone;
      if (media_[medium].is_assembly()) {
        add_assembly(harness, demands, medium);
      } else {
        add_optics(harness, medium);
      }
    }
    plant_.cable_links = invert(plant_.cable_of, plant_.cables.size());
  }

 private:
  const CageShape& shape_at(ArcId arc) const { return cages_.shape(plant_.cage_of[arc]); }
  std::uint32_t connector_at(ArcId arc) const {
    return 2 * index_of(plant_.cage_of[arc]) + cages_.plugs[arc].connector;
  }

  template <class SocketAt>
  Harnesses harnesses_by(std::size_t socket_count, SocketAt socket_at) const {
    IdVector<ArcId, Socket> sockets(plant_.cage_of.size());
    for (const ArcId arc : plant_.cage_arcs.items) {
      sockets[arc] = socket_at(arc);
    }
    return find_harnesses(fabric_, sockets, socket_count);
  }

  Harnesses harnesses_by_cage() const {
    return harnesses_by(plant_.cages.size(), [this](ArcId arc) {
      return Socket{index_of(plant_.cage_of[arc]),
                    cages_.plugs[arc].legs * shape_at(arc).connectors};
    });
  }

  // Where both ends split, and differently, each lower connector has a trunk to a shuffle box.
  void find_fibres() {
    const Harnesses by_connector = harnesses_by(2 * plant_.cages.size(), [this](ArcId arc) {
      return Socket{connector_at(arc), cages_.plugs[arc].legs};
    });
    std::vector<FibreId> at_connector(2 * plant_.cages.size(), kNoId<FibreId>);
    IdVector<FibreId, HarnessId> harness_of;
    fibre_of_ = IdVector<LinkId, FibreId>(fabric_.links.size());
    for (const LinkId link : by_connector.links.items) {
      const auto& star = by_connector.stars[by_connector.of_link[link]];
      const Star own = star.value_or(Star{upward(link)});
      FibreId& fibre = at_connector[connector_at(own.trunk)];
      if (fibre == kNoId<FibreId>) {
        fibre = fibres_.add({.star = own, .is_shuffled = !star});
        harness_of.add(harnesses_.of_link[link]);
      }
      fibres_[fibre].length = std::max(fibres_[fibre].length, lengths_[link]);
      fibre_of_[link] = fibre;
    }
    fibres_in_ = invert(harness_of, harnesses_.stars.size());
  }

  std::optional<LoneLink> as_lone_link(HarnessId harness) const {
    const auto links = harnesses_.links[harness];
    if (links.size() > 1) {
      return std::nullopt;
    }
    const ArcId up = upward(links[0]);
    const ArcId down = downward(links[0]);
    return LoneLink{fabric_.network_of(links[0]),
                    lengths_[links[0]],
                    {cages_.shape_of[plant_.cage_of[up]], cages_.shape_of[plant_.cage_of[down]]},
                    {cages_.plugs[up].legs, cages_.plugs[down].legs}};
  }

  Demands demands_of(HarnessId harness) const {
    Demands demands{.star = harnesses_.stars[harness]};
    for (const LinkId link : harnesses_.links[harness]) {
      demands.length = std::max(demands.length, lengths_[link]);
      for (const ArcId arc : {upward(link), downward(link)}) {
        demands.cage_speed = std::max(demands.cage_speed, shape_at(arc).speed);
        demands.lane_speed = std::max(demands.lane_speed, shape_at(arc).lane_speed);
        demands.connector_legs = std::max<int>(demands.connector_legs, cages_.plugs[arc].legs);
      }
    }
    return demands;
  }

  PartId assembly_part(const Demands& demands, int medium) {
    const auto [trunk, legs] = *demands.star;
    return shelf_.assembly(medium, shape_at(trunk).speed, legs, shape_at(reversed(trunk)).speed,
                           demands.length);
  }
  PartId fibre_part(FibreId fibre, int medium) {
    return shelf_.fibre(medium, fibres_[fibre].star.legs, fibres_[fibre].length);
  }

  // Stops adding once the sum is no longer under `to_beat`.
  Dollars optics_price(HarnessId harness, int medium, Dollars to_beat) {
    Dollars price;
    for (const CageId cage : cages_in_[harness]) {
      price += shelf_.price(shelf_.module(medium, cages_.shape(cage)));
    }
    for (const FibreId fibre : fibres_in_[harness]) {
      if (price >= to_beat) {
        break;
      }
      price += shelf_.price(fibre_part(fibre, medium));
    }
    return price;
  }

  int cheapest_medium(HarnessId harness, const Demands& demands) {
    const MediaChoice& choice = choices_[fabric_.network_of(harnesses_.links[harness][0])];
    std::optional<int> cheapest;
    Dollars lowest{std::numeric_limits<double>::infinity()};
    for (const int medium : choice.allowed) {
      if (!meets(media_[medium], demands)) {
        continue;
      }
      const Dollars price = media_[medium].is_assembly()
                                ? shelf_.price(assembly_part(demands, medium))
                                : optics_price(harness, medium, lowest);
      if (price < lowest) {
        lowest = price;
        cheapest = medium;
      }
    }
    if (!cheapest) {
      refuse(harness, demands, choice);
    }
    return *cheapest;
  }

  [[noreturn]] void refuse(HarnessId harness, const Demands& demands,
                           const MediaChoice& choice) const {
    const LinkId longest = std::ranges::max(harnesses_.links[harness], {},
                                            [this](LinkId link) { return lengths_[link]; });
    std::vector<std::string> able;
    for (const Medium& medium : media_) {
      if (meets(medium, demands)) {
        able.push_back(medium.name);
      }
    }
    throw InfeasibleError(
        {.where = choice.where,
         .cause =
             fmt::format("none of the allowed media serves the {:.10g} m from {} to {}{}",
                         demands.length.count, printable(device_and_port(fabric_, upward(longest))),
                         printable(device_and_port(fabric_, downward(longest))),
                         demands.star ? "" : ", whose cages both lead to other places too"),
         .fix =
             able.empty() ? "add one that does to catalog.media" : "allow " + alternatives(able)});
  }

  void add_assembly(HarnessId harness, const Demands& demands, int medium) {
    const CableId cable = plant_.cables.add({.part = assembly_part(demands, medium),
                                             .medium = medium,
                                             .length = demands.length,
                                             .trunk = plant_.cage_of[demands.star->trunk]});
    for (const LinkId link : harnesses_.links[harness]) {
      plant_.cable_of[link] = cable;
    }
  }

  void add_optics(HarnessId harness, int medium) {
    for (const CageId cage : cages_in_[harness]) {
      plant_.cages[cage].module = shelf_.module(medium, cages_.shape(cage));
    }
    const auto fibres = fibres_in_[harness];
    const std::uint32_t first_cable = index_of(plant_.cables.next_id());
    for (const FibreId id : fibres) {
      const Fibre& fibre = fibres_[id];
      const ArcId trunk = fibre.star.trunk;
      plant_.cables.add(
          {fibre_part(id, medium), medium, fibre.length, fibre.is_shuffled, plant_.cage_of[trunk],
           shape_at(trunk).connectors == 2 ? std::optional(cages_.plugs[trunk].connector)
                                           : std::nullopt});
    }
    for (const LinkId link : harnesses_.links[harness]) {
      const auto place = std::ranges::lower_bound(fibres, fibre_of_[link]) - fibres.begin();
      plant_.cable_of[link] = id_at<CableId>(first_cable + place);
    }
  }

  const std::vector<Medium>& media_;
  const Fabric& fabric_;
  const CageDetails& cages_;
  const IdVector<LinkId, Metres>& lengths_;
  PartShelf& shelf_;
  Plant& plant_;
  const Harnesses harnesses_;
  IdVector<NetworkId, MediaChoice> choices_;
  IdVector<FibreId, Fibre> fibres_;
  IdVector<LinkId, FibreId> fibre_of_;
  Groups<HarnessId, FibreId> fibres_in_;
  Groups<HarnessId, CageId> cages_in_;
};

}  // namespace

void choose_cables(const Spec& spec, const Fabric& fabric, const CageDetails& cages,
                   const IdVector<LinkId, Metres>& lengths, PartShelf& shelf, Plant& plant) {
  CableChooser(spec, fabric, cages, lengths, shelf, plant).choose();
}

}  // namespace railfab
