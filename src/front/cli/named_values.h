#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace railfab {

/// The names that a command's flag takes, from the tables that read them. Empty if it takes none.
std::vector<std::string> named_values(std::string_view command, std::string_view flag);

}  // namespace railfab
