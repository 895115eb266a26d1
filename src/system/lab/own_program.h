#pragma once
#include <string>
#include <vector>

namespace railfab {

/// The words that start this program again under the name `name`, if it is the tarball's: that
/// cannot run away from its libraries, and /proc/self/exe may be its loader. Otherwise none.
std::vector<std::string> tarball_command(const std::string& name);

}  // namespace railfab
