// Mistakes that a link list can have, each named at its row.
#pragma once
#include "model/topology/link_list.h"

namespace railfab {

/// Returns the number of links that every server has.
int require_equal_link_counts(const LinkList& list, const std::vector<int>& servers,
                              const std::vector<int>& tiers);

/// Warns of a switch with very few links, which is usually a host or a misspelt name, and of a NIC
/// that is on another rail than the rest of its leaf.
void warn_of_odd_cables(const LinkList& list, const std::vector<int>& servers,
                        const std::vector<int>& tiers, int links_per_nic, Warnings& warnings);

/// Of links within a tier, for a network that is routed up and down.
void warn_of_unused_links(const LinkList& list, const std::vector<int>& tiers, Warnings& warnings);

}  // namespace railfab
