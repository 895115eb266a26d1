#include "front/cli/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "front/report/messages.h"

namespace railfab {
namespace {

// ECMA-48's codes for the colours that compilers use.
constexpr int kRed = 31;
constexpr int kMagenta = 35;

std::string_view environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::string in_colour(const std::string& word, int colour) {
  return has_capable_terminal() && environment_value("NO_COLOR").empty()
             ? fmt::format("\033[1;{}m{}\033[0m", colour, word)
             : word;
}

}  // namespace

bool has_capable_terminal() {
  return isatty(STDERR_FILENO) != 0 && environment_value("TERM") != "dumb";
}

std::string error_for_terminal(const Diagnostic& error) {
  return format_diagnostic(error, in_colour("error", kRed));
}

std::string warning_for_terminal(const Diagnostic& warning) {
  return format_diagnostic(warning, in_colour("warning", kMagenta));
}

}  // namespace railfab
