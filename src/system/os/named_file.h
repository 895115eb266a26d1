#pragma once
#include <functional>

#include "core/text.h"
#include "core/units.h"

namespace railfab {

/// Reads the files that `file` names, which are relative to it. Errors point at the name.
std::function<File(const Text& name, Bytes limit)> loader_beside(const File& file);

}  // namespace railfab
