// What standard error can show.
#pragma once
#include <string>

#include "core/error.h"

namespace railfab {

/// Whether it is a terminal that obeys escape sequences.
bool has_capable_terminal();

/// As `format_diagnostic` gives them, in colour on such a terminal unless NO_COLOR is set.
std::string error_for_terminal(const Diagnostic& error);
std::string warning_for_terminal(const Diagnostic& warning);

}  // namespace railfab
