// The command line, as a table.
#pragma once
#include <string>
#include <vector>

#include "front/app/request.h"

namespace railfab {

struct Flag {
  enum class Use { optional, required, repeatable };

  /// The long name last, as in "-o,--output".
  std::string names;
  std::string value;
  std::string help;
  Use use = Use::optional;
};

struct Argument {
  std::string name;
  std::string help;
  bool repeatable = false;
};

struct CommandLine {
  std::string name;
  std::string help;
  Command* run;
  std::vector<Argument> arguments;
  /// Beside --json, which every command has.
  std::vector<Flag> flags;
};

std::vector<CommandLine> command_lines();

inline Flag json_flag() { return {"--json", "", "Print one JSON document"}; }

}  // namespace railfab
