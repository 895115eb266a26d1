// `railfab serve`. The page holds the spec's text and the faults, and sends them with each
// question, so the server keeps nothing but a few recent designs. An answer is streamed behind its
// progress (answer_stream.h), and closing the connection cancels the work.
#pragma once
#include "front/app/request.h"

namespace railfab {

/// Prints its address at once, and runs until Ctrl-C.
Command run_serve;

}  // namespace railfab
