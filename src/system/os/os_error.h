#pragma once
#include <cerrno>
#include <string>
#include <string_view>

namespace railfab {

/// Throws the Error that fits an errno value, as "cannot <action>: <reason>" with a fix.
[[noreturn]] void throw_os_error(std::string_view action, const std::string& path,
                                 int number = errno);

}  // namespace railfab
