#include "front/report/spec_schema.h"

#include <fmt/core.h>

#include <cctype>

#include "front/report/json.h"
#include "model/spec/spec_keys.h"

namespace railfab {
namespace {

/// Matches the texts that `canonical` makes equal to the name. A schema's patterns take no flags.
std::string spellings_pattern(std::string_view name) {
  constexpr std::string_view kMarks = "[-_ ]*";
  std::string pattern = fmt::format("^{}", kMarks);
  for (const char letter : canonical(name)) {
    pattern += fmt::format("[{}{:c}]{}", letter, std::toupper(letter), kMarks);
  }
  return replace_all(pattern, "[iI][-_ ]*[zZ][-_ ]*[eE][-_ ]*[dD]",
                     "[iI][-_ ]*[zZsS][-_ ]*[eE][-_ ]*[dD]") +
         '$';
}

Json example_json(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::scalar) {
    return Json::accept(node.text) ? Json::parse(node.text) : Json(node.text);
  }
  Json json;
  for (const YamlNode& child : node.children) {
    (node.kind == YamlNode::Kind::map ? json[child.key.value] : json.emplace_back()) =
        example_json(child);
  }
  return json;
}

/// The key's line in a spec, since its help reads on from its example.
std::string key_description(const Key& key) {
  if (key.example.empty()) {
    return std::string(key.help);
  }
  return fmt::format("{}: {}{}{}", key.name, key.example, key.help.empty() ? "" : "  # ", key.help);
}

void describe_single_value(const ValueForm& form, Json& schema) {
  // Any number may be text too, as "4,096" is, and YAML reads some names as numbers or booleans.
  schema["type"].push_back(form.is_whole ? "integer" : "string");
  schema["type"].push_back(form.is_whole ? "string" : "number");
  if (form.bounds) {
    schema["minimum"] = json_number(form.bounds->least);
    schema["maximum"] = json_number(form.bounds->most);
  } else if (form.names.empty() || form.takes_other_names) {
    schema["type"].push_back("boolean");
  }
  if (form.names.empty()) {
    return;
  }
  // Editors offer the first; the second lets the other spellings, or other names, through.
  Json others = Json::object();
  if (!form.takes_other_names) {
    std::string pattern;
    for (const std::string& name : form.names) {
      pattern += (pattern.empty() ? "" : "|") + spellings_pattern(name);
    }
    others = {{"pattern", pattern}, {"patternErrorMessage", "Use " + alternatives(form.names)}};
  }
  schema["anyOf"] = Json::array({{{"enum", form.names}}, others});
}

class SchemaWriter {
 public:
  Json whole(const Keys& keys) {
    Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
                {"title", "A railfab spec"},
                {"type", "object"}};
    describe_map(keys, schema);
    schema["definitions"] = std::move(definitions_);
    return schema;
  }

 private:
  void describe_map(const Keys& keys, Json& schema) {
    schema["additionalProperties"] = false;
    for (const Key& key : keys) {
      if (key.name == kAnyKey) {
        schema["additionalProperties"] = value_schema(key);
        continue;
      }
      const Json reference = define(key);
      schema["properties"][std::string(key.name)] = reference;
      schema["patternProperties"][spellings_pattern(key.name)] = reference;
    }
  }

  Json value_schema(const Key& key) {
    const ValueForm& form = key.read.form;
    const Keys& keys = form.keys ? *form.keys : key.children;
    Json schema{{"type", Json::array()}};
    if (!keys.empty()) {
      schema["type"].push_back("object");
      describe_map(keys, schema);
    }
    if (keys.empty() || form.has_short_form) {
      describe_single_value(form, schema);
    }
    if (form.may_repeat) {
      schema["items"] = Json(schema);
      schema["type"].push_back("array");
    }
    // What is left when all its lines are commented out.
    if (!keys.empty() || form.may_repeat) {
      schema["type"].push_back("null");
    }
    return schema;
  }

  /// Keys that are alike, as most of the four networks' are, share one definition.
  Json define(const Key& key) {
    Json schema = Json::object();
    if (const std::string description = key_description(key); !description.empty()) {
      schema["description"] = description;
    }
    if (!key.example.empty()) {
      schema["examples"].push_back(example_json(parse_yaml({"", std::string(key.example)})));
    }
    schema.update(value_schema(key));
    std::string name(key.name);
    for (int other = 2; definitions_.contains(name) && definitions_[name] != schema; ++other) {
      name = fmt::format("{}-{}", key.name, other);
    }
    definitions_[name] = std::move(schema);
    return {{"$ref", "#/definitions/" + name}};
  }

  Json definitions_ = Json::object();
};

}  // namespace

std::string spec_schema() { return document(SchemaWriter().whole(spec_outline())); }

}  // namespace railfab
