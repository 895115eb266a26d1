// A device that keeps its name and place, in another box.
#pragma once
#include "analysis/change/device_steps.h"

namespace railfab {

struct BoxSwap {
  /// The serial number, or the MAC address where a side has none.
  std::string old_box;
  std::string new_box;
  std::string new_serial;
};

/// By device, from two renders' management.csv. A file may be empty.
std::map<std::string, BoxSwap> swapped_boxes(const File& earlier, const File& later);

/// To drain, replace, verify and restore it.
ChangeSteps replacement_steps(const SetupChange& change, const BoxSwap& swap, const Plans& plans,
                              DeviceId id, const std::string& spec_path);

}  // namespace railfab
