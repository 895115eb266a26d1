// The commands that describe railfab to editors, shells and man.
#include "core/spelling.h"
#include "front/cli/completion.h"
#include "front/cli/manual.h"
#include "front/cli/shared_flags.h"
#include "front/report/messages.h"
#include "front/report/spec_schema.h"

namespace railfab {
namespace {

std::string in_format(const Request& request, std::string_view field, const std::string& text) {
  return request.format == Format::json ? text_document(field, text) : text;
}

std::string run_schema(const Request& /*request*/, Warnings& /*warnings*/, Progress& /*progress*/) {
  return spec_schema();
}

std::string run_completion(const Request& request, Warnings& /*warnings*/, Progress& /*progress*/) {
  const auto write = choose({request.arguments.front()}, "the shell", kShells).value;
  return in_format(request, "script", write(completions(command_lines())));
}

std::string run_manual(const Request& request, Warnings& /*warnings*/, Progress& /*progress*/) {
  return in_format(request, "manual", manual_page(command_lines()));
}

}  // namespace

std::vector<CommandLine> tool_lines(const SharedFlags& /*shared*/) {
  return {
      {"schema", "Print the JSON Schema of a spec, for editors", run_schema},
      {"completion",
       "Print the script with which a shell completes railfab's commands",
       run_completion,
       {{"SHELL", "bash, zsh or fish"}}},
      {"manual", "Print the manual page, for man -l -", run_manual},
  };
}

}  // namespace railfab
