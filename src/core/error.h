// An error is data: the terminal and --json each format it. Values keep their position, so a
// check far from the reader can still point at the line.
#pragma once
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace railfab {

/// A place in a file, counted from 1. For a flag, `file` is the flag and `line` is 0.
struct Position {
  std::string file;
  int line = 0;
  int column = 0;
};

template <class T>
struct Located {
  T value{};
  Position where;
};

/// Text that a user wrote.
using Text = Located<std::string>;

struct Diagnostic {
  /// Stable, for scripts. When empty, the kind of error supplies it.
  std::string code;
  Position where;
  std::string cause;
  std::string fix;
};

using Warnings = std::vector<Diagnostic>;

enum class ExitCode { done = 0, failed = 1, bad_input = 2, environment = 3, interrupted = 130 };

class Error : public std::runtime_error {
 public:
  const Diagnostic& diagnostic() const { return diagnostic_; }
  ExitCode exit_code() const { return exit_code_; }

 protected:
  Error(Diagnostic diagnostic, ExitCode exit_code, const char* default_code);

 private:
  Diagnostic diagnostic_;
  ExitCode exit_code_;
};

/// The input is malformed, or beyond a stated limit.
struct InputError : Error {
  explicit InputError(Diagnostic what) : Error(std::move(what), ExitCode::bad_input, "bad_value") {}
};

/// The input is well formed, but nothing satisfies it.
struct InfeasibleError : Error {
  explicit InfeasibleError(Diagnostic what)
      : Error(std::move(what), ExitCode::failed, "infeasible") {}
};

/// The machine failed us: a full disk, a missing privilege.
struct EnvironmentError : Error {
  explicit EnvironmentError(Diagnostic what)
      : Error(std::move(what), ExitCode::environment, "environment") {}
};

struct Interrupted : Error {
  Interrupted() : Error({.cause = "interrupted"}, ExitCode::interrupted, "interrupted") {}
};

/// `file:line:column`, without the parts that are unknown.
std::string to_text(const Position& where);

}  // namespace railfab
