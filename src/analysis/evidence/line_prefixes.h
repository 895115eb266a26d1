// What terminals, shells and launchers put before a tool's own words.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "analysis/evidence/log_line.h"
#include "core/text_match.h"

namespace railfab {

/// Without escape codes or a BOM, and with every kind of blank as spaces.
void clean_line(std::string_view raw, std::string& cleaned);

/// Takes timestamps and a chat's `>` off the front. Returns a stamp that counts seconds.
std::optional<double> strip_stamps(std::string_view& text);

/// Takes off a prefix that can only be a launcher's, such as `[1,0]<stdout>:`, and returns it.
std::string_view strip_launcher_tag(std::string_view& text);

/// The `gpu01` of pdsh's `gpu01: `, or the `3` of srun's ` 3: `. Tools print such words too, so
/// only the lines round it tell.
struct PossibleTag {
  std::string_view name;
  std::string_view rest;

  bool is_task() const { return is_all_digits(name); }
};
std::optional<PossibleTag> possible_tag(std::string_view text);

struct Prompt {
  /// May be empty.
  std::string host;
  std::string command;
};
/// A shell's or vtysh's prompt, or a bare command line of a tool that has a reader.
std::optional<Prompt> prompt_in(Words words);

}  // namespace railfab
