#include <fmt/format.h>

#include "front/cli/completion.h"

namespace railfab {
namespace {

// It needs nothing of the bash-completion package, which a login node may lack.
constexpr std::string_view kBashScript = R"(# railfab's completion for bash.
_railfab() {{
  local word=$2 before=$3 flags='' names='' paths=''
  # bash cuts --flag=value into three words.
  [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD - 2]}}
  case "railfab ${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{}  esac
  [[ $word == -* ]] && names=$flags paths=''
  [[ -n $paths ]] && compopt -o "$paths"
  mapfile -t COMPREPLY < <(compgen -W "$names" -- "$word")
}}
complete -F _railfab railfab
)";

std::string bash_offer(const Offer& offer) {
  if (offer.kind == Offer::Kind::names) {
    return fmt::format(" names='{}'", fmt::join(offer.names, " "));
  }
  if (offer.kind == Offer::Kind::nothing) {
    return "";
  }
  return offer.kind == Offer::Kind::files ? " paths=default" : " paths=dirnames";
}

std::string bash_case(const CompletionPlace& place) {
  std::vector<std::string> flags;
  std::string values;
  for (const Completion& flag : place.flags) {
    flags.insert(flags.end(), flag.names.begin(), flag.names.end());
    if (flag.value) {
      values +=
          fmt::format("        {}){} ;;\n", fmt::join(flag.names, " | "), bash_offer(*flag.value));
    }
  }
  Offer next = place.arguments;
  for (const Completion& command : place.commands) {
    next.kind = Offer::Kind::names;
    next.names.push_back(command.names.front());
  }
  return fmt::format(
      "    '{} '*)\n      flags='{}'\n      case $before in\n{}        *){} ;;\n      esac\n      "
      ";;\n",
      place.words, fmt::join(flags, " "), values, bash_offer(next));
}

}  // namespace

std::string bash_completion(const CompletionPlaces& places) {
  std::string cases;
  for (const CompletionPlace& place : places) {
    cases += bash_case(place);
  }
  return fmt::format(kBashScript, cases);
}

}  // namespace railfab
