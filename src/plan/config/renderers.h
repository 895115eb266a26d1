#pragma once
#include "plan/config/plans.h"

namespace railfab {

Renderer render_frr_target;
Renderer render_sonic_target;
Renderer render_cumulus_target;
Renderer render_opensm_target;
Renderer render_hosts_target;
Renderer render_dhcp_target;
Renderer render_qos_target;
Renderer render_containerlab_target;
Renderer render_netbox_target;
Renderer render_slurm_target;
Renderer render_graphviz_target;
Renderer render_prometheus_target;

}  // namespace railfab
