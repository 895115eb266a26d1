#pragma once
#include <string>
#include <string_view>

namespace railfab {

/// 64 lower-case hex digits.
std::string sha256_of_text(std::string_view text);
std::string sha256_of_file(const std::string& path);

}  // namespace railfab
