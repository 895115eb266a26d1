#pragma once
#include "front/cli/commands.h"

namespace railfab {

/// railfab(1), in the macros of man(7).
std::string manual_page(const std::vector<CommandLine>& commands);

}  // namespace railfab
