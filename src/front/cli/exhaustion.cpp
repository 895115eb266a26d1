#include "front/cli/exhaustion.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <system_error>

#include "front/report/messages.h"
#include "system/os/usable_memory.h"

namespace railfab {
namespace {

OutOfMemory memory_has_run_out() {
  return OutOfMemory(
      {.code = "out_of_memory",
       .cause = "there is not enough memory",
       .fix = "use fewer servers or --threads, or split the work; or allow more, as with "
              "'ulimit -v' or Slurm's --mem"});
}

}  // namespace

void prepare_for_exhaustion(bool prints_json) {
  fit_heaps_to_address_space();
  // Worded now, while there is memory for it.
  static const std::string message = format_diagnostic(memory_has_run_out().diagnostic(), "error");
  static const std::string answer =
      prints_json ? errors_document(memory_has_run_out().diagnostic()) : "";
  static std::atomic<bool> has_run_out = false;
  std::set_new_handler([] {
    has_run_out = true;
    throw std::bad_alloc();
  });
  static const std::terminate_handler usual = std::get_terminate();
  std::set_terminate([] {
    if (!has_run_out) {
      usual();
    }
    std::fputs(message.c_str(), stderr);
    std::fputs(answer.c_str(), stdout);
    std::fflush(stdout);
    std::_Exit(static_cast<int>(ExitCode::environment));
  });
}

std::string catching_exhaustion(const std::function<std::string()>& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw memory_has_run_out();
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::resource_unavailable_try_again) {
      throw;
    }
    throw EnvironmentError({.cause = "cannot start a thread",
                            .fix = "raise 'ulimit -u' or 'ulimit -v', or end other programs"});
  }
}

}  // namespace railfab
