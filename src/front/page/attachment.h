// What other commands and the real cluster add to the page.
#pragma once
#include <string>
#include <string_view>

#include "core/error.h"

namespace railfab {

struct Attachment {
  /// What the page shows of the file: one JSON object with its `file` and `kind`.
  std::string json;
};

/// Reads an nccl-tests log, or the JSON of `simulate --engine packet`, `explore` or `commission`,
/// and tells which from `text`. `file` only names it. Throws InputError for anything else.
Attachment read_attachment(const std::string& file, std::string_view text, Warnings& warnings);

}  // namespace railfab
