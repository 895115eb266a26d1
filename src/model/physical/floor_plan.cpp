#include "model/physical/floor_plan.h"

#include <fmt/core.h>

#include <cmath>

#include "model/fabric/naming.h"
#include "model/physical/rack_filling.h"

namespace railfab {
namespace {

constexpr Metres kRackUnit{0.04445};
constexpr Metres kTrayAboveRack{0.3};
constexpr Metres kCrossAisle{2.4};
constexpr Metres kMadeToOrderStep{10};
constexpr Metres kLongestRun{1e7};
constexpr int kLeastRowsInABay = 16;

double bay_width(const SiteSpec& site) {
  return site.racks_per_row * site.rack_pitch.count + kCrossAisle.count;
}

// A large hall is several bays of rows side by side, which keeps it near square.
int rows_in_a_bay(const SiteSpec& site, std::int64_t rows) {
  const double square =
      std::sqrt(static_cast<double>(rows) * bay_width(site) / std::max(site.row_pitch.count, 0.1));
  return std::max(static_cast<int>(std::ceil(square)), kLeastRowsInABay);
}

void mount_devices(const Fabric& fabric, const FilledRack& filled,
                   const IdVector<DeviceId, RackLoad>& loads, RackId rack, Plant& plant) {
  int lowest_free = 1;
  int highest_free = plant.racks[rack].height;
  for (const DeviceId device : filled.devices) {
    const int height = loads[device].units;
    if (fabric.is_host(device)) {
      plant.mounts[device] = {rack, lowest_free, height};
      lowest_free += height;
    } else {
      highest_free -= height;
      plant.mounts[device] = {rack, highest_free + 1, height};
    }
  }
}

IdRange<FeedId> add_feeds(const SiteSpec& site, int row, int rows, Plant& plant) {
  const FeedId first = plant.feeds.next_id();
  for (int i = 0; i < site.power_feeds; ++i) {
    plant.feeds.add(
        fmt::format("{}-{}", numbered_name("row", row, rows, 2), static_cast<char>('a' + i)));
  }
  return {first, plant.feeds.next_id()};
}

// Ports are halfway up a chassis.
double port_height(const Mount& mount) {
  return (mount.unit - 1 + mount.height / 2.0) * kRackUnit.count;
}

Metres route_length(const Plant& plant, const Mount& a, const Mount& b) {
  if (a.rack == b.rack) {
    return {std::abs(port_height(a) - port_height(b))};
  }
  const Rack& from = plant.racks[a.rack];
  const Rack& to = plant.racks[b.rack];
  const double tray = std::max(from.height, to.height) * kRackUnit.count + kTrayAboveRack.count;
  const double across =
      from.hall == to.hall
          ? std::abs(from.x.count - to.x.count) + std::abs(from.y.count - to.y.count)
          : from.x.count + from.y.count + to.x.count + to.y.count;
  return {2 * tray - port_height(a) - port_height(b) + across};
}

Metres stock_length(const SiteSpec& site, Metres needed) {
  // A sum of pitches may come out a hair over the length that it equals.
  needed.count -= 1e-6;
  const auto stock = std::ranges::lower_bound(site.stock_lengths, needed);
  return stock != site.stock_lengths.end()
             ? *stock
             : Metres{std::ceil(needed.count / kMadeToOrderStep.count) * kMadeToOrderStep.count};
}

/// The distances that the backend's zones and sites state, which hold for other networks too.
class HallDistances {
 public:
  HallDistances(const Fabric& fabric, const Plant& plant) : fabric_(fabric) {
    for (const DeviceId server : fabric.server_ids()) {
      servers_.resize(plant.racks[plant.mounts[server].rack].hall + 1, server);
    }
  }

  Metres between(int a, int b) const {
    const Seconds delay = fabric_.distance_delay(kBackend, servers_[a], servers_[b]);
    const double metres = delay / Seconds{propagation_delay(kLongestRun)} * kLongestRun.count;
    return std::min(Metres{std::round(metres)}, kLongestRun);
  }

 private:
  const Fabric& fabric_;
  /// One of each hall.
  std::vector<DeviceId> servers_;
};

}  // namespace

void lay_out_floor(const Spec& spec, const Fabric& fabric, Plant& plant) {
  const SiteSpec& site = spec.site;
  const auto loads = rack_loads(spec, fabric);
  const std::vector<FilledRow> rows = fill_racks(spec, fabric, loads);
  const auto row_count = static_cast<int>(rows.size());
  const int height = RackLimits(spec).height();
  plant.mounts = IdVector<DeviceId, Mount>(fabric.devices.size());
  for (int row = 0; row < row_count; ++row) {
    const auto hall = std::ranges::equal_range(rows, rows[row].hall, {}, &FilledRow::hall);
    const int depth = rows_in_a_bay(site, std::ssize(hall));
    const auto in_hall = static_cast<int>(row - (hall.begin() - rows.begin()));
    const int bay = in_hall / depth;
    // Every other bay runs backwards, so that consecutive rows are always neighbours.
    const int in_bay = bay % 2 == 0 ? in_hall % depth : depth - 1 - in_hall % depth;
    const IdRange<FeedId> feeds = add_feeds(site, row, row_count, plant);
    int column = 0;
    for (const FilledRack& filled : rows[row].racks) {
      const RackId rack = plant.racks.add({
          .name = numbered_name("R", row, row_count, 2) +
                  numbered_name("-", column, site.racks_per_row, 2),
          .hall = rows[row].hall,
          .row = row,
          .column = column,
          .x = {bay * bay_width(site) + column * site.rack_pitch.count},
          .y = {in_bay * site.row_pitch.count},
          .height = std::max(height, filled.load.units),
          .feeds = feeds,
      });
      mount_devices(fabric, filled, loads, rack, plant);
      ++column;
    }
  }
  for (const DeviceId device : fabric.devices.ids()) {
    plant.mounts[device] = plant.mounts[fabric.chassis(device)];
  }
}

IdVector<LinkId, Metres> measure_links(const Spec& spec, const Fabric& fabric, const Plant& plant) {
  const HallDistances halls(fabric, plant);
  IdVector<LinkId, Metres> lengths(fabric.links.size());
  for (const LinkId id : fabric.links.ids()) {
    const Link& link = fabric.links[id];
    const Mount& a = plant.mounts[link.a.device];
    const Mount& b = plant.mounts[link.b.device];
    const Device& upper = fabric.devices[link.b.device];
    Metres least = fabric.networks[upper.network].tiers[upper.tier - 1].reach;
    if (upper.network != kBackend && least == Metres{}) {
      least = halls.between(plant.racks[a.rack].hall, plant.racks[b.rack].hall);
    }
    const Metres route{route_length(plant, a, b).count + spec.site.slack.count};
    lengths[id] = stock_length(spec.site, std::max(route, least));
  }
  return lengths;
}

}  // namespace railfab
