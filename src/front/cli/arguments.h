#pragma once
#include <string>
#include <vector>

#include "front/app/request.h"

namespace railfab {

struct Invocation {
  /// Null when the user asked for `text`: help, or the version.
  Command* run = nullptr;
  Request request;
  std::string text;
};

/// `words` is the command line without the program's name.
Invocation parse_arguments(const std::vector<std::string>& words);

}  // namespace railfab
