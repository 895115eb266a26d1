#include <fmt/format.h>

#include "core/shell.h"
#include "front/cli/completion.h"

namespace railfab {
namespace {

constexpr std::string_view kFishScript = R"(# railfab's completion for fish.
function __railfab_at
    set -l typed (commandline -opc)
    set typed[1] railfab
    for place in{}
        if string match -q -- "$place *" "$typed "
            test "$place" = "$argv"
            return
        end
    end
end
complete -c railfab -f
{})";

std::string fish_offer(const Offer& offer) {
  if (offer.kind == Offer::Kind::names) {
    return fmt::format("-f -a '{}'", fmt::join(offer.names, " "));
  }
  if (offer.kind == Offer::Kind::nothing) {
    return "-f";
  }
  return offer.kind == Offer::Kind::files ? "-F" : "-f -a '(__fish_complete_directories)'";
}

std::string fish_lines(const CompletionPlace& place) {
  const std::string start = fmt::format("complete -c railfab -n '__railfab_at {}'", place.words);
  std::string text;
  for (const Completion& command : place.commands) {
    text += fmt::format("{} -a {} -d {}\n", start, command.names.front(), shell_word(command.help));
  }
  for (const Completion& flag : place.flags) {
    text += start;
    for (const std::string& name : flag.names) {
      text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    }
    text += fmt::format("{} -d {}\n", flag.value ? " -r " + fish_offer(*flag.value) : "",
                        shell_word(flag.help));
  }
  if (place.arguments.kind != Offer::Kind::nothing) {
    text += fmt::format("{} {}\n", start, fish_offer(place.arguments));
  }
  return text;
}

}  // namespace

std::string fish_completion(const CompletionPlaces& places) {
  std::string names;
  std::string lines;
  for (const CompletionPlace& place : places) {
    names += fmt::format(" '{}'", place.words);
    lines += fish_lines(place);
  }
  return fmt::format(kFishScript, names, lines);
}

}  // namespace railfab
