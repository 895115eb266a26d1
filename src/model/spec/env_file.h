#pragma once
#include <vector>

#include "core/text.h"
#include "model/spec/spec.h"

namespace railfab {

constexpr Bytes kLargestEnvFile{1 << 20};

/// NCCL's variables in nccl.conf, a shell script or the output of `env`, each at its last value.
/// Nothing is run or expanded, and other variables and commands are passed over.
std::vector<EnvironmentVariable> read_env_file(const File& file, Warnings& warnings);

}  // namespace railfab
