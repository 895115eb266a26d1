#include "front/cli/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "core/spelling.h"
#include "core/text.h"
#include "front/cli/commands.h"

namespace railfab {
namespace {

void declare(CLI::App& app, const CommandLine& command) {
  CLI::App& sub = *app.add_subcommand(command.name, command.help);
  for (const Argument& argument : command.arguments) {
    CLI::Option* option = sub.add_option(argument.name, argument.help)->required();
    if (argument.repeatable) {
      option->expected(1, -1)->allow_extra_args();
    }
  }
  for (const Flag& flag : command.flags) {
    sub.add_option(flag.names, flag.help)
        ->type_name(flag.value)
        ->required(flag.use == Flag::Use::required)
        ->multi_option_policy(flag.use == Flag::Use::repeatable ? CLI::MultiOptionPolicy::TakeAll
                                                                : CLI::MultiOptionPolicy::TakeLast);
  }
  sub.add_flag("--json")->description("Print one JSON document");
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

[[noreturn]] void refuse_usage(const CLI::App& app, const CLI::ParseError& error,
                               const std::vector<CommandLine>& commands) {
  const auto chosen = app.get_subcommands();
  const auto extra = app.remaining(true);
  if (chosen.empty()) {
    const auto names = names_in(commands);
    throw InputError(
        {.code = "usage",
         .cause = extra.empty() ? "no command was given"
                                : "there is no command " + in_quotes(extra.front()),
         .fix = (extra.empty() ? "use " + alternatives(names)
                               : "did you mean '" + nearest(extra.front(), names) + "'?") +
                " (see 'railfab --help')"});
  }
  Diagnostic problem{.code = "usage",
                     .cause = error.what(),
                     .fix = "see 'railfab " + chosen.front()->get_name() + " --help'"};
  if (!extra.empty() && extra.front().starts_with("--")) {
    std::vector<std::string> flags;
    for (const CLI::Option* option : chosen.front()->get_options()) {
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
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::CallForVersion& version) {
    return {.text = version.what() + std::string("\n")};
  } catch (const CLI::CallForHelp&) {
    return {.text = app.help()};
  } catch (const CLI::ParseError& error) {
    refuse_usage(app, error, commands);
  }
  const CLI::App& sub = *app.get_subcommands().front();
  return {std::ranges::find(commands, sub.get_name(), &CommandLine::name)->run, request_from(sub)};
}

}  // namespace railfab
