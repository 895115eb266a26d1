#pragma once
#include <map>

#include "core/text.h"

namespace railfab {

/// Contents by name.
using FileTexts = std::map<std::string, std::string, std::less<>>;

/// One direction of a step: a script for the device, the files that it reads, and what only a
/// person can do.
class PatchScript {
 public:
  /// `direction` starts the name of each file.
  explicit PatchScript(std::string direction) : direction_(std::move(direction)) {}

  /// Whole lines of sh.
  void run(std::string_view commands) { commands_ += commands; }
  /// Gives the name by which the script finds the file.
  std::string attach(std::string_view extension, std::string content);

  bool is_empty() const { return commands_.empty() && by_hand.empty(); }
  /// Empty if there is nothing to run.
  std::string script_name() const { return commands_.empty() ? "" : direction_ + ".sh"; }
  std::vector<File> files(std::string_view device) const;

  std::vector<std::string> by_hand;
  /// Why it drops traffic.
  std::vector<std::string> drops;

 private:
  std::string direction_;
  std::string commands_;
  FileTexts attached_;
};

/// Empty if there is no such file.
const std::string& text_of(const FileTexts& files, std::string_view name);

}  // namespace railfab
