// The cables of an existing network, as its link list gives them.
#pragma once
#include <array>
#include <string>
#include <vector>

#include "core/text.h"
#include "core/units.h"

namespace railfab {

constexpr std::string_view kHostLinkFix =
    "correct one of the two devices; or, for servers cabled without switches, use topology: torus";

struct ListedLink {
  std::array<int, 2> devices;
  std::array<std::string, 2> ports;
  /// 0 when the list does not say.
  BitRate speed;
  int line = 0;
};

struct ListedEnd {
  int link;
  int side;
};

struct ListedDevice {
  std::string name;
  /// In the natural order of their port names.
  std::vector<ListedEnd> ends;
};

struct LinkList {
  std::string path;
  std::vector<ListedDevice> devices;
  std::vector<ListedLink> links;

  int peer(ListedEnd end) const { return links[end.link].devices[1 - end.side]; }
  const std::string& port(ListedEnd end) const { return links[end.link].ports[end.side]; }
  Position where(ListedEnd end) const { return {path, links[end.link].line}; }
  /// The first row that names the device.
  Position where(int device) const;
};

/// Takes the rows of one network. A cable listed from both of its ends counts once; names that
/// differ only in case are one device.
LinkList read_link_list(const File& file, const std::string& network, Warnings& warnings);

}  // namespace railfab
