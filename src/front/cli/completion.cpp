#include "front/cli/completion.h"

#include "core/text.h"
#include "front/cli/named_values.h"

namespace railfab {
namespace {

/// `placeholder` is what the help calls the value.
Offer offer_for(const std::string& placeholder) {
  constexpr std::array kFiles{"FILE", "SPEC", "LOG", "OLD", "PATH", "STUDY"};
  const std::string name = replace_all(replace_all(placeholder, "[", ""), "]", "");
  if (name.find('|') != std::string::npos) {
    return {Offer::Kind::names, split(name, '|')};
  }
  if (name == "SHELL") {
    return {Offer::Kind::names, names_in(kShells)};
  }
  if (name == "DIR") {
    return {Offer::Kind::folders};
  }
  return {std::ranges::count(kFiles, name) > 0 ? Offer::Kind::files : Offer::Kind::nothing};
}

Completion flag_completion(const std::string& command, const Flag& flag) {
  Completion completion{split(flag.names, ','), flag.help};
  if (auto names = named_values(command, completion.names.back()); !names.empty()) {
    completion.value = {Offer::Kind::names, std::move(names)};
  } else if (!flag.value.empty()) {
    completion.value = offer_for(flag.value);
  }
  return completion;
}

}  // namespace

CompletionPlaces completions(const std::vector<CommandLine>& commands) {
  const Completion help{{"--help"}, "Print the help"};
  CompletionPlaces places{
      {.words = "railfab", .flags = {help, {{"--version"}, "Print the version"}}}};
  for (const CommandLine& command : commands) {
    CompletionPlace place{.words = "railfab " + command.name, .flags = {help}};
    const auto last_space = place.words.rfind(' ');
    std::ranges::find(places, place.words.substr(0, last_space), &CompletionPlace::words)
        ->commands.push_back({{place.words.substr(last_space + 1)}, command.help});
    for (const Flag& flag : command.flags) {
      place.flags.push_back(flag_completion(command.name, flag));
    }
    if (command.run) {
      place.flags.push_back(flag_completion(command.name, json_flag()));
    }
    if (!command.arguments.empty()) {
      place.arguments = offer_for(command.arguments.front().name);
    }
    places.push_back(std::move(place));
  }
  std::ranges::reverse(places);
  return places;
}

}  // namespace railfab
