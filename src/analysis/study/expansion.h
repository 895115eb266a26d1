// The way from one cluster to another, as a value: what to buy, cable, rename and reconfigure.
//
// Devices are matched by name (expansion_match.h). The links of both fabrics then form one graph
// (expansion_wiring.h), in which the work is ordered (expansion_batches.h) and each step is
// measured (expansion_service.h).
#pragma once
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "analysis/study/cluster.h"
#include "core/progress.h"
#include "model/physical/plant.h"
#include "model/topology/growth_limit.h"

namespace railfab {

/// A line of the bill of materials whose quantity, spares included, differs.
struct PartChange {
  std::string name;
  std::string description;
  bool is_network = false;
  std::int64_t before = 0;
  std::int64_t after = 0;
  Dollars price;
  PriceBasis basis{};

  std::int64_t to_buy() const { return std::max<std::int64_t>(after - before, 0); }
  std::int64_t freed() const { return std::max<std::int64_t>(before - after, 0); }
  Dollars cost() const { return price * static_cast<double>(to_buy()); }
};

struct DeviceChange {
  std::string name;
  std::string role;
  /// Otherwise it is removed. A switch of another model is removed and added.
  bool is_added = false;
};

/// A name, address or ASN of something that stays.
struct IdentityChange {
  enum class Kind { name, asn, loopback, host_block, address };

  Kind kind{};
  /// A device or `device:port`, by its new name.
  std::string of;
  /// Empty where there is none, as on InfiniBand.
  std::string before;
  std::string after;
};

struct ConfigChange {
  /// An extended config keeps every line that it had.
  enum class Kind { added, extended, changed, removed };

  Kind kind{};
  std::string path;
};

/// Two `device:port`s.
using LinkEnds = std::array<std::string, 2>;

struct LinkChange {
  /// Empty for a new link. Devices that stay go by their new names.
  std::optional<LinkEnds> from;
  /// Empty for a link that is removed. In a move, the first end is the one that stays.
  std::optional<LinkEnds> to;
  BitRate speed;
};

/// What the hosts that are in both clusters get from a network.
struct Service {
  /// Those with a NIC that has no link, or no route to the others.
  std::vector<std::string> offline;
  /// These two are of the hosts that are online. The bisection is a maximum flow, so a bound.
  BitRate injection;
  BitRate bisection;
  /// The least share that a switch with such hosts has of its links to other switches, measured
  /// against the old cluster or the new, whichever has less.
  double weakest_leaf = 1;
};

struct Batch {
  std::vector<LinkChange> changes;
  /// While the batch's old links are out and its new ones are not yet in.
  Service during;
};

struct NetworkExpansion {
  std::string name;
  int tiers_before = 0;
  int tiers_after = 0;
  /// Hosts that are on it in both clusters.
  int running_hosts = 0;
  /// Those with a NIC whose only link changes: no order of work keeps them online.
  int hosts_recabled = 0;
  std::int64_t links_kept = 0;
  Service before;
  Service after;
  std::vector<Batch> batches;
  std::optional<GrowthLimit> limit;

  /// The most hosts that a batch takes offline.
  int most_offline() const;
};

struct ExpansionSide {
  std::string name;
  int servers = 0;
  int max_count = 0;
  int gpus = 0;
  Watts network_power;
};

struct Expansion {
  ExpansionSide before;
  ExpansionSide after;
  std::vector<PartChange> parts;
  std::vector<DeviceChange> devices;
  std::vector<IdentityChange> identities;
  std::vector<ConfigChange> configs;
  std::vector<NetworkExpansion> networks;

  /// Whether every device, link, name and address that exists stays as it is.
  bool only_adds() const;
  Dollars network_cost() const;
  /// Servers and racks.
  Dollars other_cost() const;
  bool has_placeholder_prices() const;
};

Expansion plan_expansion(const Cluster& before, const Cluster& after, Warnings& warnings,
                         Progress& progress);

}  // namespace railfab
