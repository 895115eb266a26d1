#include "plan/config/prometheus_ports.h"
#include "plan/config/renderers.h"

namespace railfab {

std::vector<File> render_prometheus_target(const Plans& plans, Warnings& warnings,
                                           Progress& progress) {
  if (plans.spec.hosts.rdma_devices.empty()) {
    warnings.push_back({.code = "unnamed_nics",
                        .where = plans.spec.backend.where,
                        .cause = "the port labels take the backend's NICs to be mlx5_0 and up",
                        .fix = "list them in hosts.rdma_devices, as ibdev2netdev names them"});
  }
  return {{"prometheus/ports.prom", render_port_series(plans, progress)}};
}

}  // namespace railfab
