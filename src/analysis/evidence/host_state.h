// What a server's tools say of its insides.
#pragma once
#include <optional>
#include <vector>

#include "analysis/evidence/excerpt.h"
#include "core/units.h"

namespace railfab {

struct PcieLink {
  Excerpt source;
  double gigatransfers = 0;
  int width = 0;
};

/// A NIC is one that can do RDMA.
enum class PciRole { other, bridge, gpu, nic };

struct PciDevice {
  static constexpr int kNoParent = -1;

  Excerpt source;
  /// As 0000:19:00.0. Empty if grep has cut the device's heading away.
  std::string address;
  PciRole role = PciRole::other;
  std::string name;
  /// The place of the bridge above it, which is earlier in the tree.
  int parent = kNoParent;
  /// -1 where a virtual machine hides it.
  std::optional<int> numa_node;
  /// The other ports of a switch only repeat the link of what is plugged into them.
  bool is_upstream_port = false;
  std::optional<PcieLink> capable;
  std::optional<PcieLink> running;
  /// Whether ACS sends traffic between devices through the CPU. Absent if it has no ACS.
  std::optional<bool> redirects;
  Excerpt acs;
  /// These four are NCCL's word.
  std::string rdma_device;
  BitRate port_speed;
  int nvlinks = 0;
  /// The 90 of sm_90.
  int compute_capability = 0;
};

struct PciTree {
  std::vector<PciDevice> devices;
};

struct MatrixGpu {
  Excerpt source;
  std::string name;
  /// Such as NV18 or PIX, in the order of the matrix's GPUs and of its NICs.
  std::vector<std::string> to_gpus;
  std::vector<std::string> to_nics;
  std::string cpus;
  std::string numa_nodes;
};

struct MatrixNic {
  /// As NIC3.
  std::string label;
  /// As mlx5_3. Empty if the legend is cut off.
  std::string device;
};

struct GpuMatrix {
  std::vector<MatrixGpu> gpus;
  std::vector<MatrixNic> nics;
};

struct NumaNode {
  int number = 0;
  std::vector<int> cpus;
  std::optional<std::int64_t> size_mib;
  std::optional<std::int64_t> free_mib;
  std::vector<int> distances;
};

struct NumaLayout {
  std::vector<NumaNode> nodes;
};

/// A version or a setting of a host.
struct HostFact {
  Excerpt source;
  std::string name;
  /// A PCI address, if it is about one device.
  std::string device;
  std::string value;
};

struct HostFacts {
  std::vector<HostFact> facts;
};

}  // namespace railfab
