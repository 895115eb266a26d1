// YAML as a plain tree that keeps positions, with aliases and merge keys already expanded.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"

namespace railfab {

constexpr Bytes kLargestYamlFile{1 << 20};
constexpr int kDeepestYamlNesting = 16;
/// Counted after aliases are expanded, as are the bytes of text.
constexpr int kMostYamlValues = 100'000;

struct YamlNode {
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  Position where;
  std::string text;
  /// Set on the children of a map.
  Text key;
  std::vector<YamlNode> children;

  /// The child whose key spells `name`, or null.
  const YamlNode* find(std::string_view name) const;
  YamlNode* find(std::string_view name);
};

YamlNode parse_yaml(const File& file);

/// Makes every value in the tree appear to come from `where`.
void relocate(YamlNode& node, const Position& where);

/// Lays `top` over `base`: maps merge key by key, and anything else is replaced.
void overlay(YamlNode& base, const YamlNode& top);

}  // namespace railfab
