#pragma once
#include "system/sweep/mpi_calls.h"

namespace railfab {

/// Loads librailfab-mpi.so, from beside the program or from ../lib/railfab/.
const MpiCalls& load_mpi_module();

}  // namespace railfab
