#pragma once

namespace railfab {

/// Turns Ctrl-C and SIGTERM into a flag, and a closed pipe or a file size limit into errors.
void install_signal_handlers();

bool interrupt_requested();

}  // namespace railfab
