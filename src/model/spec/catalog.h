// Hardware by name. An entry is a map of the same keys that a spec may give beside `model`.
#pragma once
#include <array>
#include <string_view>

#include "model/spec/keys.h"

namespace railfab {

constexpr std::array<std::string_view, 6> kCatalogKinds{"servers", "nics",    "switches",
                                                        "media",   "presets", "estimates"};

class Catalog {
 public:
  /// The files of catalog/, which are compiled in.
  Catalog();

  /// Adds a user's entries. One with a known name changes that entry, and one with `like` starts
  /// as a copy of another.
  void extend(std::string_view kind, const Field& additions);

  /// The entry that `name` spells. Errors about its built-in values point at `name`.
  YamlNode entry(std::string_view kind, const Text& name) const;
  /// Reads that entry through `keys`, and gives its name as the catalogue spells it.
  std::string apply(std::string_view kind, const Text& name, const Keys& keys) const;

  const YamlNode& entries(std::string_view kind) const { return *kinds_.find(kind); }

 private:
  YamlNode kinds_;
};

}  // namespace railfab
