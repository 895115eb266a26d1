#pragma once
#include <cstddef>
#include <string>
#include <vector>

#include "core/error.h"

namespace railfab {

/// Expands a Slurm host list such as `gpu[001-004,009],rack[1-2]n[1-8]`, in the order written.
/// Refuses a repeated name, a name that is no host name, and more than `most` names.
std::vector<std::string> expand_host_list(const Text& list, std::size_t most);

/// Throws unless the name is safe as a host name, a folder name and a word in a config.
void require_host_name(const Text& name);

}  // namespace railfab
