#pragma once
#include <vector>

#include "model/spec/spec.h"

namespace railfab {

/// The variables that the model follows, at NCCL's defaults.
struct NcclSettings {
  /// Queue pairs for each connection.
  int qps = 1;
  /// Whether a GPU may send through another GPU's NIC, in rings and in send/receive.
  bool pxn = true;
  bool pxn_for_send_receive = true;
  /// What a ring's channel may have in flight.
  Bytes buffer{4 << 20};
};

constexpr int kMostQueuePairs = 128;

/// PXN arrived in NCCL 2.12.
constexpr int kFirstVersionWithPxn = 12;

/// A later variable overrides an earlier one. Warns of each that the model ignores.
NcclSettings read_nccl_settings(const std::vector<EnvironmentVariable>& variables,
                                Warnings& warnings);

}  // namespace railfab
