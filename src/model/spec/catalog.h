// Hardware presets. An entry is a map of the same keys that a spec may give beside `model`.
#pragma once
#include <string_view>

#include "model/spec/keys.h"

namespace railfab {

class Catalog {
 public:
  /// The files of catalog/, which are compiled in.
  Catalog();

  /// Reads the entry that `name` spells through `keys`. Errors about it point at `name`.
  void apply(std::string_view kind, const Text& name, const Keys& keys) const;

  const YamlNode& entries(std::string_view kind) const { return *kinds_.find(kind); }

 private:
  YamlNode kinds_{YamlNode::Kind::map};
};

}  // namespace railfab
