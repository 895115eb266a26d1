#pragma once
#include "model/fabric/fabric.h"

namespace railfab {

/// Works out a cabled network's routing rule, blocks, planes, pods and rails from its graph.
void infer_labels(Fabric& fabric, NetworkId id);

}  // namespace railfab
