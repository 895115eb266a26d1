#include <algorithm>
#include <cstdio>
#include <set>

#include "front/app/lab.h"
#include "front/cli/arguments.h"
#include "front/cli/exhaustion.h"
#include "front/cli/terminal.h"
#include "front/cli/terminal_progress.h"
#include "front/report/messages.h"
#include "system/os/files.h"
#include "system/os/signals.h"

namespace railfab {
namespace {

void print_once_each(Warnings& warnings) {
  std::set<std::string> printed;
  for (const Diagnostic& warning : warnings) {
    if (const auto [text, fresh] = printed.insert(warning_for_terminal(warning)); fresh) {
      std::fputs(text->c_str(), stderr);
    }
  }
  warnings.clear();
}

std::string run_command(const std::vector<std::string>& words, Warnings& warnings) {
  serve_if_guest_agent(words);
  const Invocation invocation = parse_arguments(words);
  if (invocation.run == nullptr) {
    return invocation.text;
  }
  if (const auto output = invocation.request.find("--output"); output && output->value != "-") {
    require_writable(output->value);
  }
  TerminalProgress progress;
  return catching_exhaustion(
      [&] { return invocation.run(invocation.request, warnings, progress); });
}

int run(const std::vector<std::string>& words) {
  const bool prints_json = std::ranges::find(words, "--json") < std::ranges::find(words, "--");
  prepare_for_exhaustion(prints_json);
  Warnings warnings;
  try {
    Unsuccessful outcome{.exit_code = 0};
    try {
      outcome.output = run_command(words, warnings);
    } catch (const Unsuccessful& thrown) {
      outcome = thrown;
    }
    print_once_each(warnings);
    std::fputs(outcome.errors.c_str(), stderr);
    write_standard_output(outcome.output);
    return outcome.exit_code;
  } catch (const Error& error) {
    print_once_each(warnings);
    // A reader that has seen enough, such as head, needs no message.
    if (error.diagnostic().code != "closed_pipe") {
      std::fputs(error_for_terminal(error.diagnostic()).c_str(), stderr);
    }
    if (prints_json) {
      std::fputs(errors_document(error.diagnostic()).c_str(), stdout);
    }
    return static_cast<int>(error.exit_code());
  }
}

}  // namespace
}  // namespace railfab

int main(int argc, char** argv) {
  railfab::install_signal_handlers();
  return railfab::run({argv + 1, argv + argc});
}
