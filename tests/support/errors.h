#pragma once
#include <gmock/gmock.h>

#include <string>

#include "core/error.h"

namespace railfab {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// What a user would read if `action` threw `Kind`: "file:line:column: cause; fix: ...".
template <class Kind = InputError, class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Kind& error) {
    const Diagnostic& what = error.diagnostic();
    return to_text(what.where) + ": " + what.cause + "; fix: " + what.fix;
  }
  return "no error";
}

}  // namespace railfab
