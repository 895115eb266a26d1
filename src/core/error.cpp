#include "core/error.h"

namespace railfab {

Error::Error(Diagnostic diagnostic, ExitCode exit_code, const char* default_code)
    : std::runtime_error(diagnostic.cause),
      diagnostic_(std::move(diagnostic)),
      exit_code_(exit_code) {
  if (diagnostic_.code.empty()) {
    diagnostic_.code = default_code;
  }
}

std::string to_text(const Position& where) {
  std::string text = where.file;
  for (const int number : {where.line, where.column}) {
    if (number > 0) {
      text += ':' + std::to_string(number);
    }
  }
  return text;
}

}  // namespace railfab
