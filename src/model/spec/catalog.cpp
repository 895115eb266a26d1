#include "model/spec/catalog.h"

#include <fmt/core.h>

namespace railfab {

std::string_view servers_catalog_text();
std::string_view switches_catalog_text();

Catalog::Catalog() {
  for (const auto& [kind, text] : {std::pair{"servers", servers_catalog_text()},
                                   std::pair{"switches", switches_catalog_text()}}) {
    kinds_.children.push_back(
        parse_yaml({fmt::format("catalog/{}.yaml", kind), std::string(text)}));
    kinds_.children.back().key.value = kind;
  }
}

void Catalog::apply(std::string_view kind, const Text& name, const Keys& keys) const {
  const auto& all = entries(kind).children;
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const auto& entry : all) {
    names.push_back(entry.key.value);
  }
  YamlNode entry = all[choose_index(name, "the model", names)];
  relocate(entry, name.where);
  const Key source{.name = "source", .read = [](const Field& field) { field.text(); }};
  read_keys({entry, fmt::format("catalog.{}.{}", kind, entry.key.value)}, keys + Keys{source});
}

}  // namespace railfab
