#include <fmt/format.h>

#include "core/shell.h"
#include "core/text.h"
#include "front/cli/completion.h"

namespace railfab {
namespace {

// Its end lets it be sourced, as well as found on $fpath.
constexpr std::string_view kZshScript = R"(#compdef railfab
_railfab() {{
  local -a commands
  case "railfab ${{words[2,CURRENT-1]}} " in
{}  esac
}}
if [[ $funcstack[1] == _railfab ]]; then
  _railfab "$@"
else
  compdef _railfab railfab
fi
)";

std::string zsh_action(const Offer& offer) {
  if (offer.kind == Offer::Kind::names) {
    return fmt::format("({})", fmt::join(offer.names, " "));
  }
  if (offer.kind == Offer::Kind::nothing) {
    return " ";
  }
  return offer.kind == Offer::Kind::files ? "_files" : "_files -/";
}

std::string zsh_case(const CompletionPlace& place) {
  std::string text = fmt::format("    '{} '*)\n", place.words);
  for (const Completion& command : place.commands) {
    text += fmt::format("      commands+=({})\n",
                        shell_word(command.names.front() + ':' + command.help));
  }
  text += "      _arguments";
  for (const Completion& flag : place.flags) {
    for (const std::string& name : flag.names) {
      const std::string help = replace_all(replace_all(flag.help, "[", "\\["), "]", "\\]");
      text += " \\\n        " +
              shell_word(fmt::format("*{}{}[{}]{}", name,
                                     flag.value && name.starts_with("--") ? "=" : "", help,
                                     flag.value ? ":value:" + zsh_action(*flag.value) : ""));
    }
  }
  return fmt::format(
      "{} \\\n        '*:argument:{}'\n      ;;\n", text,
      place.commands.empty() ? zsh_action(place.arguments) : "{_describe command commands}");
}

}  // namespace

std::string zsh_completion(const CompletionPlaces& places) {
  std::string cases;
  for (const CompletionPlace& place : places) {
    cases += zsh_case(place);
  }
  return fmt::format(kZshScript, cases);
}

}  // namespace railfab
