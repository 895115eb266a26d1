#pragma once
#include "front/page/page.h"
#include "front/report/json.h"

namespace railfab {

/// A server's GPUs, PCIe switches, NUMA nodes and NICs, and the path from each GPU to each NIC.
Json server_insides_json(const PageModel& model);

}  // namespace railfab
