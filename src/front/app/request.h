// One function for each command. A request holds what the user typed, still as text, so that every
// front end gets the same checks and messages. A command returns what it would print.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/progress.h"
#include "front/report/format.h"

namespace railfab {

struct Request {
  /// The arguments that are not flags.
  std::vector<std::string> arguments;
  /// By long name, such as "--size". A flag that may be repeated has several values.
  std::map<std::string, std::vector<std::string>, std::less<>> flags;
  Format format = Format::text;

  /// Each value is located at its flag.
  std::vector<Text> all(std::string_view flag) const;
  std::optional<Text> find(std::string_view flag) const;
};

/// Thrown by a command that has its usual output to print, but must not exit 0.
struct Unsuccessful {
  std::string output;
  int exit_code = 1;
  /// For standard error.
  std::string errors;
};

using Command = std::string(const Request& request, Warnings& warnings, Progress& progress);

Command run_init;
Command run_design;
Command run_build;
Command run_simulate;
Command run_tune;
Command run_compare;
Command run_sweep;
Command run_trace;
Command run_failures;
Command run_expand;
Command run_explore;
Command run_paths;
Command run_place;
Command run_render;
Command run_parse;
Command run_diagnose;
/// `diagnose --before`
Command run_slowdown;
Command run_commission;
Command run_collect;

}  // namespace railfab
