#pragma once
#include "model/spec/keys.h"
#include "model/spec/spec.h"

namespace railfab {

Key nccl_section(NcclSpec& nccl);

/// Refuses a name or value that a shell, nccl.conf and an env file would not all read alike.
EnvironmentVariable checked_variable(const Text& name, const Text& value);

}  // namespace railfab
