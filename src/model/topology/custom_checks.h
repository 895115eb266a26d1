// Mistakes that a link list can have, each named at its row.
#pragma once
#include "model/topology/link_list.h"

namespace railfab {

/// Returns the number of links that every server has.
int require_equal_link_counts(const LinkList& list, const std::vector<int>& servers,
                              const std::vector<int>& tiers);

/// Warns of a switch with one link, which is usually a misspelt name, and of a NIC that is on
/// another rail than the rest of its leaf.
void warn_of_odd_cables(const LinkList& list, const std::vector<int>& servers,
                        const std::vector<int>& tiers, int links_per_nic, Warnings& warnings);

}  // namespace railfab
