// Shell completion. The command table becomes a list of what may come next, which each shell's
// writer puts in its own words.
#pragma once
#include <array>

#include "core/spelling.h"
#include "front/cli/commands.h"

namespace railfab {

/// What to offer for a value.
struct Offer {
  enum class Kind { nothing, files, folders, names };

  Kind kind = Kind::nothing;
  /// Plain words, which need no quotes.
  std::vector<std::string> names;
};

/// For one flag or command.
struct Completion {
  /// As in `-o` and `--output`.
  std::vector<std::string> names;
  std::string help;
  /// Absent where it takes no value.
  std::optional<Offer> value;
};

/// What may follow some words of a command's name.
struct CompletionPlace {
  /// As in "railfab lab up".
  std::string words;
  std::vector<Completion> commands;
  std::vector<Completion> flags;
  Offer arguments;
};

using CompletionPlaces = std::vector<CompletionPlace>;

/// A place comes before those whose words start it, so the first that matches a line is right.
CompletionPlaces completions(const std::vector<CommandLine>& commands);

std::string bash_completion(const CompletionPlaces& places);
std::string zsh_completion(const CompletionPlaces& places);
std::string fish_completion(const CompletionPlaces& places);

constexpr auto kShells = std::to_array<Named<std::string (*)(const CompletionPlaces&)>>(
    {{"bash", bash_completion}, {"zsh", zsh_completion}, {"fish", fish_completion}});

}  // namespace railfab
