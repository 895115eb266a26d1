// SONiC's config_db.json. Names and ranges are those of its YANG models.
#pragma once
#include <map>

#include "plan/addressing/management.h"
#include "plan/config/platform.h"

namespace railfab {

/// Tables of rows of strings, a row to a line. Text is not escaped: all of it is numbers, or names
/// that `SwitchRouting` or the catalogue's reader has made plain.
class ConfigDb {
 public:
  using Fields = std::vector<std::pair<std::string_view, std::string>>;

  /// Leaves out the fields that are empty.
  void add(std::string_view table, std::string_view key, const Fields& fields = {});
  /// For a row that holds a list.
  void add_json(std::string_view table, std::string_view key, std::string_view row);
  std::string text() const;

 private:
  std::string& start_row(std::string_view table, std::string_view key);

  /// The names are literals.
  std::map<std::string_view, std::string> tables_;
};

/// In Mb/s.
std::string sonic_speed(BitRate speed);

/// The maps, queues, PFC and buffers. Nothing on a network without RDMA.
void add_sonic_qos(ConfigDb& db, const Plans& plans, const SwitchRouting& routing);

/// VRFs, VLANs, VXLAN and SIDs. Gives the lines that FRR needs for them on SONiC alone, where no
/// script sets the kernel up.
std::string add_sonic_overlay(ConfigDb& db, const Plans& plans, const SwitchRouting& routing);

/// ztp.json, and the script that it runs. `has_more_frr` tells of a frr-sonic.conf.
std::vector<File> sonic_ztp_files(const InventorySpec& inventory, const ManagedDevice& device,
                                  bool has_more_frr);

}  // namespace railfab
