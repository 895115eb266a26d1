// Running out of memory or threads, where no estimate has foreseen it.
#pragma once
#include <functional>
#include <string>

namespace railfab {

/// A failed allocation that cannot be thrown, as in a destructor, then ends the program with the
/// usual message and exit code.
void prepare_for_exhaustion(bool prints_json);

/// Turns a failed allocation, or a thread that cannot start, into an EnvironmentError.
std::string catching_exhaustion(const std::function<std::string()>& work);

}  // namespace railfab
