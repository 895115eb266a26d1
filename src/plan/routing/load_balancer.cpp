#include "plan/routing/load_balancer.h"

#include <fmt/core.h>

#include <array>

namespace railfab {
namespace {

using Choice = LoadBalancer::Choice;

constexpr auto kBehaviours = std::to_array<LoadBalancer>({
    {LoadBalancing::ecmp, Choice::hashed},
    {LoadBalancing::spray, Choice::sprayed},
    {.value = LoadBalancing::adaptive, .choice = Choice::sprayed, .runs_on_infiniband = true},
    {.value = LoadBalancing::srv6, .choice = Choice::planned, .encapsulates = true},
    {.value = LoadBalancing::srv6_spray, .choice = Choice::sprayed, .encapsulates = true},
});

}  // namespace

const LoadBalancer& load_balancer_for(const Network& network, const Located<LoadBalancing>& asked) {
  const LoadBalancer& balancer = row_of(kBehaviours, asked.value);
  if (network.technology == Technology::infiniband && !balancer.runs_on_infiniband) {
    throw InfeasibleError(
        {.where = asked.where,
         .cause = fmt::format("{} needs Ethernet, and the {} network is InfiniBand",
                              row_of(kLoadBalancers, asked.value).name, network.name),
         .fix = "use adaptive, or set 'technology: ethernet'"});
  }
  return balancer;
}

}  // namespace railfab
