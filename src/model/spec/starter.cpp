#include <fmt/core.h>

#include "model/spec/spec_keys.h"
#include "model/spec/spec_reader.h"

namespace railfab {
namespace {

void append_keys(std::string& text, const Keys& keys, std::size_t depth) {
  for (const Key& key : keys) {
    if (key.starter == Key::Starter::omitted) {
      continue;
    }
    // The '#' follows the indentation, so that removing "# " switches a key on.
    const std::string entry =
        fmt::format("{:{}}{}{}:{}{}", "", 2 * depth, key.starter == Key::Starter::set ? "" : "# ",
                    key.name, key.example.empty() ? "" : " ", key.example);
    text += depth == 0 && !key.children.empty() ? "\n" : "";
    text += key.help.empty() ? entry + '\n' : fmt::format("{:<35} # {}\n", entry, key.help);
    append_keys(text, key.children, depth + 1);
  }
}

}  // namespace

std::string starter_spec() {
  std::string text = "# A railfab spec. Edit it, then run: railfab build FILE -o out\n";
  append_keys(text, spec_outline(), 0);
  return text;
}

}  // namespace railfab
