// An answer on the wire is lines of JSON, then bytes:
//
//   {"task": "designing", "done": 0.4}    any number of these, while the work runs
//   {"errors": [...]}                     then this line,
//   {"bytes": 1234}                       or this one and that many bytes
#pragma once
#include <functional>
#include <semaphore>
#include <string>

#include "core/progress.h"
#include "front/serve/serve_limits.h"

namespace railfab {

using RunSlots = std::counting_semaphore<kMostRunsAtOnce>;

/// Runs `work` once it has a slot. `send` returns false when the reader has gone, which stops the
/// work, as do Ctrl-C and the time limit.
void stream_answer(const std::function<std::string(Progress&)>& work, RunSlots& slots,
                   const std::function<bool(std::string_view)>& send);

}  // namespace railfab
