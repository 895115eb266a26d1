#pragma once
#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <string>

#include "support/errors.h"
#include "support/temp_folder.h"

// The library has an Outcome and a Program too, and some tests link it.
namespace railfab::inline cli {

struct Outcome {
  int exit_code;
  std::string out;
  std::string err;

  /// Throws unless standard output is exactly one JSON document.
  nlohmann::json json() const { return nlohmann::json::parse(out); }
};

/// Runs the real program in a folder of its own, which holds `examples/`.
class Program : public ::testing::Test {
 protected:
  Program() {
    std::filesystem::create_directory_symlink(RAILFAB_SOURCE_DIR "/examples",
                                              folder.path("examples"));
  }

  /// A shell reads `arguments`, so they may redirect.
  Outcome run(const std::string& arguments, const std::string& input = "") const {
    folder.write(".in", input);
    const std::string command = fmt::format("cd '{}' && '{}' <.in >.out 2>.err {}",
                                            folder.path().string(), RAILFAB_PROGRAM, arguments);
    const int status = std::system(command.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, folder.read(".out"), folder.read(".err")};
  }

  /// The document of a run that must succeed.
  nlohmann::json json_of(const std::string& arguments, const std::string& input = "") const {
    const Outcome outcome = run(arguments + " --json", input);
    EXPECT_EQ(outcome.exit_code, 0) << arguments << '\n' << outcome.err;
    return outcome.json();
  }

  TempFolder folder;
};

}  // namespace railfab::inline cli
