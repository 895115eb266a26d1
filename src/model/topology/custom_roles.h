// What the devices of a link list are.
#pragma once
#include <vector>

#include "model/spec/spec.h"
#include "model/topology/link_list.h"

namespace railfab {

/// In lower case, with `#` for each number: `rack#-node#`.
std::string name_family(std::string_view name);
/// Like `leaf07` or `ibleaf-04-02`.
bool is_named_as_leaf(std::string_view name);

/// The servers, in rank order. With `names` they are those; otherwise they are the one family of
/// names, or of link counts, that has `servers.count` members.
std::vector<int> find_listed_servers(const LinkList& list, const std::vector<std::string>& names,
                                     const ServerSpec& servers, const NetworkSpec& network);

/// Those of `other_hosts`, and those named as railfab names its nodes or like a UFM.
std::vector<int> find_other_hosts(const LinkList& list, const std::vector<int>& servers,
                                  const NetworkSpec& network);

/// For each device, how many links it is from the nearest host.
std::vector<int> find_tiers(const LinkList& list, const std::vector<int>& hosts);

}  // namespace railfab
