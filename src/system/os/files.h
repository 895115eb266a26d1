#pragma once
#include <string>
#include <string_view>

#include "core/text.h"
#include "core/units.h"

namespace railfab {

/// Reads a whole file, or standard input for `-`, and refuses it as soon as it passes `limit`.
File read_file(const std::string& path, Bytes limit);

/// Creates the file whole or not at all, and never over one that exists.
void write_new_file(const File& file);

/// Throws if `path` is a folder that is closed to us, or would be made in one. For before long
/// work.
void require_writable(const std::string& path);

void write_standard_output(std::string_view text);

}  // namespace railfab
