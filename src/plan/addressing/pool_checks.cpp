#include "plan/addressing/pool_checks.h"

#include <fmt/core.h>

#include <bit>

namespace railfab {
namespace {

bool is_given(const Position& where) { return !where.file.empty(); }

template <class Prefix>
void require_bits(const Located<Prefix>& pool, int address_bits, const PoolDemand& demand) {
  const int length_each = address_bits - demand.bits_each;
  const std::int64_t room = room_in(length_each - pool.value.length);
  if (demand.count <= room) {
    return;
  }
  const int length =
      length_each - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(demand.count - 1)));
  throw InfeasibleError(
      {.code = "pool_exhausted",
       .where = is_given(pool.where) ? pool.where : demand.network.tiers.front().model.where,
       .cause = fmt::format("the {} network needs room for {}, and addressing.{} ({}) has {}",
                            demand.network.name, counted(demand.count, demand.noun), demand.key,
                            to_text(pool.value), with_commas(room)),
       .fix = fmt::format("give addressing.{} a /{} or more, or plan for fewer servers", demand.key,
                          length)});
}

template <class Prefix>
struct NamedPool {
  std::string_view key;
  Located<Prefix> pool;
  bool is_used = false;
};

template <class Prefix>
void require_separate(std::vector<NamedPool<Prefix>> pools) {
  std::erase_if(pools, [](const auto& one) { return !one.is_used && !is_given(one.pool.where); });
  // The error then points at the later of the user's lines.
  std::ranges::stable_sort(pools, {}, [](const auto& one) {
    return std::pair(is_given(one.pool.where), one.pool.where.line);
  });
  for (auto later = pools.begin(); later != pools.end(); ++later) {
    for (auto earlier = pools.begin(); earlier != later; ++earlier) {
      if (overlap(earlier->pool.value, later->pool.value)) {
        throw InputError(
            {.code = "pools_overlap",
             .where = later->pool.where,
             .cause =
                 fmt::format("{} ({}) overlaps {} ({})", later->key, to_text(later->pool.value),
                             earlier->key, to_text(earlier->pool.value)),
             .fix = fmt::format("set {} and {} to separate ranges", later->key, earlier->key)});
      }
    }
  }
}

}  // namespace

std::int64_t room_in(int free_bits) {
  return free_bits < 0 ? 0 : std::int64_t{1} << std::min(free_bits, 40);
}

void require_room(const Located<Ipv4Prefix>& pool, const PoolDemand& demand) {
  require_bits(pool, 32, demand);
}

void require_room(const Located<Ipv6Prefix>& pool, const PoolDemand& demand) {
  require_bits(pool, 128, demand);
}

void require_separate_pools(const Fabric& fabric, const Spec& spec) {
  bool ipv4 = false;
  bool ipv6 = false;
  bool links = false;
  bool links_ipv6 = false;
  for (const Network& network : fabric.networks) {
    if (network.technology == Technology::ethernet) {
      const NetworkSettings& settings = network.settings;
      ipv4 |= settings.has_ipv4();
      ipv6 |= settings.has_ipv6();
      links |= settings.has_ipv4() && settings.is_numbered;
      links_ipv6 |= settings.has_ipv6() && settings.is_numbered;
    }
  }
  const AddressingSpec& pools = spec.addressing;
  require_separate<Ipv4Prefix>(
      {{"addressing.hosts", pools.hosts, ipv4},
       {"addressing.loopbacks", pools.loopbacks, ipv4},
       {"addressing.links", pools.links, links},
       {"inventory.subnet", spec.inventory.subnet, spec.inventory.is_given()}});
  const std::uint32_t block = spec.paths.sid_block;
  const Ipv6Prefix sids{
      {{static_cast<std::uint16_t>(block >> 16), static_cast<std::uint16_t>(block)}}, 32};
  require_separate<Ipv6Prefix>({{"addressing.hosts_ipv6", pools.hosts_ipv6, ipv6},
                                {"addressing.loopbacks_ipv6", pools.loopbacks_ipv6, ipv6},
                                {"addressing.links_ipv6", pools.links_ipv6, links_ipv6},
                                {"paths.sid_block", {sids, spec.paths.sid_block_where}, true}});
}

}  // namespace railfab
