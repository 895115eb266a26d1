#pragma once
#include <string>
#include <string_view>

#include "core/error.h"

namespace railfab {

/// `file:line:column: severity: cause`, with the fix below.
std::string format_diagnostic(const Diagnostic& diagnostic, std::string_view severity);
std::string errors_document(const Diagnostic& error);

/// A JSON document with one text field.
std::string text_document(std::string_view key, std::string_view text);

}  // namespace railfab
