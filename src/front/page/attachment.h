// What other commands and the real cluster add to the page.
#pragma once
#include <string>
#include <string_view>

#include "core/text.h"
#include "core/units.h"

namespace railfab {

constexpr Bytes kLargestAttachment{64 << 20};

struct Attachment {
  /// What the page shows of the file: one JSON object with its `file` and `kind`.
  std::string json;
  /// Of an nccl-tests log, whose runs are predicted on each design anew. Otherwise empty.
  File log;
};

/// Reads an nccl-tests log, or the JSON of `simulate --engine packet`, `explore` or `commission`,
/// and tells which from `text`. `file` only names it. Throws InputError for anything else.
Attachment read_attachment(const std::string& file, std::string_view text, Warnings& warnings);

}  // namespace railfab
