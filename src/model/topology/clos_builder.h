#pragma once
#include "model/topology/network_draft.h"

namespace railfab {

/// Sizes a Clos for `servers.max_count`, and builds the part that today's servers need.
void add_clos(NetworkDraft& draft);

}  // namespace railfab
