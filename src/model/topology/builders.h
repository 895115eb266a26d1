// One builder for each kind of topology. Each lays its network out for `servers.max_count`, and
// adds the part that today's servers need.
#pragma once
#include "model/topology/network_draft.h"

namespace railfab {

void add_clos(NetworkDraft& draft);
void add_dragonfly(NetworkDraft& draft);
void add_torus(NetworkDraft& draft);
void add_custom(NetworkDraft& draft);

}  // namespace railfab
