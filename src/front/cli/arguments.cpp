#include "front/cli/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "core/spelling.h"
#include "core/text.h"
#include "front/cli/commands.h"

namespace railfab {
namespace {

// A name of two words, as in "jobs admit", is a command within the one that its first word names.
void declare(CLI::App& app, const CommandLine& command) {
  const auto words = split(command.name, ' ');
  CLI::App& parent = words.size() > 1 ? *app.get_subcommand(words.front()) : app;
  CLI::App& sub = *parent.add_subcommand(words.back(), command.help);
  if (command.run == nullptr) {
    sub.require_subcommand(1);
    return;
  }
  for (const Argument& argument : command.arguments) {
    // A name in brackets may be left out.
    const std::string name = replace_all(replace_all(argument.name, "[", ""), "]", "");
    CLI::Option* option = sub.add_option(name, argument.help)->required(name == argument.name);
    if (argument.repeatable) {
      option->expected(1, -1)->allow_extra_args();
    }
  }
  for (const Flag& flag : command.flags) {
    if (flag.value.empty()) {
      sub.add_flag(flag.names)->description(flag.help)->disable_flag_override();
      continue;
    }
    sub.add_option(flag.names, flag.help)
        ->type_name(flag.value)
        ->required(flag.use == Flag::Use::required)
        ->multi_option_policy(flag.use == Flag::Use::repeatable ? CLI::MultiOptionPolicy::TakeAll
                                                                : CLI::MultiOptionPolicy::TakeLast);
  }
  sub.add_flag(json_flag().names)->description(json_flag().help);
}

Request request_from(const CLI::App& sub) {
  Request request{.format = sub.count("--json") > 0 ? Format::json : Format::text};
  for (const CLI::Option* option : sub.get_options()) {
    const auto& values = option->results();
    if (option->get_positional()) {
      request.arguments.insert(request.arguments.end(), values.begin(), values.end());
    } else if (!values.empty()) {
      request.flags[option->get_name()] = values;
    }
  }
  return request;
}

/// The innermost command that was given, and its words after the program's name.
std::pair<const CLI::App*, std::string> chosen_command(const CLI::App& app) {
  const CLI::App* chosen = &app;
  std::string name;
  while (!chosen->get_subcommands().empty()) {
    chosen = chosen->get_subcommands().front();
    name += (name.empty() ? "" : " ") + chosen->get_name();
  }
  return {chosen, name};
}

[[noreturn]] void refuse_usage(const CLI::App& app, const CLI::ParseError& error) {
  const auto [chosen, name] = chosen_command(app);
  const std::string see_help = "see 'railfab " + name + (name.empty() ? "" : " ") + "--help'";
  const auto extra = app.remaining(true);
  std::vector<std::string> names;
  for (const CLI::App* command : chosen->get_subcommands({})) {
    names.push_back(command->get_name());
  }
  if (!names.empty()) {
    if (!extra.empty()) {
      names.insert(names.end(), {"--help", "--version"});
    }
    throw InputError(
        {.code = "usage",
         .cause = extra.empty() ? "no command was given"
                                : "there is no command " + in_quotes(extra.front()),
         .fix = (extra.empty() ? "use " + alternatives(names)
                               : "did you mean '" + nearest(extra.front(), names) + "'?") +
                " (" + see_help + ')'});
  }
  Diagnostic problem{.code = "usage", .cause = error.what(), .fix = see_help};
  if (!extra.empty() && extra.front().starts_with("--")) {
    std::vector<std::string> flags;
    for (const CLI::Option* option : chosen->get_options()) {
      flags.push_back(option->get_name());
    }
    problem.cause = "there is no flag " + in_quotes(extra.front());
    problem.fix = "did you mean '" + nearest(extra.front(), flags) + "'? (" + problem.fix + ')';
  }
  throw InputError(problem);
}

}  // namespace

Invocation parse_arguments(const std::vector<std::string>& words) {
  CLI::App app("Design, predict and configure the network of a GPU cluster from one spec.",
               "railfab");
  app.set_version_flag("--version", "railfab " RAILFAB_VERSION);
  app.require_subcommand(1);
  const auto commands = command_lines();
  for (const CommandLine& command : commands) {
    declare(app, command);
  }
  // Another program's words stay as they are; CLI11 would read "[a,b]" as two.
  const bool runs_program = words.size() > 2 && words[0] == "lab" && words[1] == "exec";
  const auto own_end = runs_program ? std::ranges::find(words, "--") : words.end();
  try {
    app.parse(std::vector(std::make_reverse_iterator(own_end), words.rend()));
  } catch (const CLI::CallForVersion& version) {
    return {.text = version.what() + std::string("\n")};
  } catch (const CLI::CallForHelp&) {
    return {.text = app.help()};
  } catch (const CLI::ParseError& error) {
    refuse_usage(app, error);
  }
  const auto [chosen, name] = chosen_command(app);
  Request request = request_from(*chosen);
  if (own_end != words.end()) {
    request.arguments.insert(request.arguments.end(), own_end + 1, words.end());
  }
  return {std::ranges::find(commands, name, &CommandLine::name)->run, std::move(request)};
}

}  // namespace railfab
