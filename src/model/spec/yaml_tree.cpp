#include "model/spec/yaml_tree.h"

#include <fmt/core.h>
#include <yaml-cpp/anchor.h>
#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <optional>
#include <sstream>

#include "core/digit_groups.h"
#include "core/plain_text.h"
#include "core/spelling.h"

namespace railfab {
namespace {

using Kind = YamlNode::Kind;

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string path) : path_(std::move(path)) {}

  Position position(const YAML::Mark& mark) const {
    return {path_, mark.line + 1, mark.column + 1};
  }
  YamlNode take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add_leaf({Kind::null, position(mark)}, anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    require_utf8(value, position(mark));
    require_standard_tag(tag, mark);
    // To YAML, a word processor's quotes are part of a bare value.
    const bool is_bare = tag == "?";
    add_leaf({Kind::scalar, position(mark),
              std::string(trim(is_bare ? unquoted(value) : std::string_view(value)))},
             anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) {
      throw InputError({"syntax", position(mark), "this alias refers to the value that holds it",
                        "write the value out"});
    }
    count(target->second, open_.size(), position(mark));
    attach(target->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    require_standard_tag(tag, mark);
    open({Kind::list, position(mark)}, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    require_standard_tag(tag, mark);
    open({Kind::map, position(mark)}, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor;
    std::optional<Text> key;
    std::map<std::string, int> key_lines;
    std::vector<YamlNode> merged;
  };

  // Other programs give meaning to tags such as !include, and dropping one would change the value.
  void require_standard_tag(const std::string& tag, const YAML::Mark& mark) const {
    if (tag.size() > 1 && tag.starts_with('!')) {
      throw InputError({"syntax", position(mark), "railfab knows no tag " + in_quotes(tag),
                        "write the value out; if the '!' is part of it, put it in quotes"});
    }
  }

  void count(const YamlNode& node, std::size_t depth, const Position& where) {
    if (depth > kDeepestYamlNesting) {
      throw InputError({"limit", where,
                        fmt::format("the nesting is deeper than {} levels", kDeepestYamlNesting),
                        "look for a bracket that is never closed"});
    }
    text_bytes_ += std::ssize(node.text) + std::ssize(node.key.value);
    if (++values_ > kMostYamlValues || text_bytes_ > 2 * kLargestYamlFile.count) {
      throw InputError({"limit", where,
                        fmt::format("with its aliases expanded, the file has over {} or {} of text",
                                    counted(kMostYamlValues, "value"),
                                    to_text(Bytes{2 * kLargestYamlFile.count})),
                        "use fewer aliases, and write names as ranges like gpu[001-512]"});
    }
    for (const auto& child : node.children) {
      count(child, depth + 1, where);
    }
  }

  void add_leaf(YamlNode node, YAML::anchor_t anchor) {
    count(node, open_.size(), node.where);
    attach(std::move(node), anchor);
  }

  void open(YamlNode node, YAML::anchor_t anchor) {
    count(node, open_.size(), node.where);
    open_.push_back({std::move(node), anchor});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (auto& inherited : done.merged) {
      if (done.key_lines.emplace(canonical(inherited.key.value), 0).second) {
        done.node.children.push_back(std::move(inherited));
      }
    }
    attach(std::move(done.node), done.anchor);
  }

  void attach(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      set_root(std::move(node));
    } else if (Open& parent = open_.back(); parent.node.kind == Kind::list) {
      require_whole_item(parent.node.children, node);
      parent.node.children.push_back(std::move(node));
    } else if (!parent.key) {
      take_key(parent, node);
    } else {
      node.key = *std::exchange(parent.key, std::nullopt);
      take_value(parent, std::move(node));
    }
  }

  void set_root(YamlNode node) {
    if (node.kind == Kind::null) {
      // yaml-cpp never gets past some stray characters, and reports empty documents for ever.
      if (++empty_documents_ > 100) {
        throw InputError({"syntax", node.where, "this is not YAML", "remove the stray character"});
      }
      return;
    }
    if (root_.kind != Kind::null) {
      throw InputError(
          {"syntax", node.where, "a second YAML document starts here",
           "keep one document a file: remove the '---' above, or fix the indentation"});
    }
    root_ = std::move(node);
  }

  // [1,024, 2,048] has four items. Only the zero tells it from a list such as [64,128].
  static void require_whole_item(const std::vector<YamlNode>& earlier, const YamlNode& item) {
    if (earlier.empty() || !item.text.starts_with('0')) {
      return;
    }
    const YamlNode& last = earlier.back();
    const std::string both = last.text + ',' + item.text;
    if (last.where.line == item.where.line &&
        last.where.column + std::ssize(last.text) + 1 == item.where.column &&
        mark_is_ambiguous(both.substr(0, last.text.size() + 4), ',')) {
      throw InputError({"syntax", last.where,
                        "in brackets a comma ends the item, which splits " + in_quotes(both),
                        "write the number without a comma, or put a space after the comma"});
    }
  }

  static void take_key(Open& map, const YamlNode& key) {
    if (key.kind != Kind::scalar) {
      throw InputError({"syntax", key.where, "a key must be a word",
                        "write it as key: value, and fill in any {{ template }} first"});
    }
    const auto [first, fresh] = map.key_lines.emplace(canonical(key.text), key.where.line);
    if (!fresh) {
      throw InputError({"repeated_key", key.where,
                        fmt::format("the key {} is repeated; it first appears on line {}",
                                    in_quotes(key.text), first->second),
                        "keep one of the two"});
    }
    map.key = {key.text, key.where};
  }

  static void take_value(Open& map, YamlNode value) {
    const Text& key = value.key;
    if (value.kind == Kind::null && !map.node.children.empty() &&
        map.node.children.back().where.line == key.where.line &&
        key.value.find_first_of("0123456789") == 0) {
      throw InputError({"syntax", key.where,
                        "in braces a comma ends the value, which leaves " + in_quotes(key.value),
                        "write the number without a comma, or put the whole value in quotes"});
    }
    if (value.key.value != "<<") {
      map.node.children.push_back(std::move(value));
      return;
    }
    for (const auto& source : value.kind == Kind::list ? value.children : std::vector{value}) {
      if (source.kind != Kind::map) {
        throw InputError({"syntax", value.key.where, "only a map can be merged with <<",
                          "point the alias at a map"});
      }
      map.merged.insert(map.merged.end(), source.children.begin(), source.children.end());
    }
  }

  std::string path_;
  YamlNode root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  int values_ = 0;
  int empty_documents_ = 0;
  std::int64_t text_bytes_ = 0;
};

// Word processors and web pages show a list's '-' as one of these.
bool starts_with_bullet(std::string_view body) {
  return body.starts_with("• ") ||
         (!body.starts_with('-') && plain_dashes(std::string(body)).starts_with("- "));
}

// yaml-cpp would misread these, or fail far from them.
std::string plain_yaml(const File& file) {
  std::string text = plain_text(file);
  // JSON is YAML too, and may be indented with tabs.
  if (trim(text).starts_with('{')) {
    std::ranges::replace(text, '\t', ' ');
  }
  std::istringstream lines(text);
  std::string plain;
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const auto body = trim(line);
    const auto indent = line.find_first_not_of(' ');
    const bool tabbed = indent != std::string::npos && line[indent] == '\t';
    const auto refuse = [&](std::string cause, std::string fix) {
      throw InputError({"syntax",
                        {file.path, number, static_cast<int>(indent) + 1},
                        std::move(cause),
                        std::move(fix)});
    };
    if (tabbed && !body.empty() && !body.starts_with('#')) {
      refuse("this line is indented with a tab", "indent with spaces");
    }
    if (starts_with_bullet(body)) {
      refuse("this line starts with a typographic dash or a bullet", "write a plain '-'");
    }
    if (line.starts_with("<<<<<<< ")) {
      refuse("a merge has left a conflict here", "keep one side, and remove the markers");
    }
    plain += tabbed || is_code_fence(line) ? "" : line;
    plain += '\n';
  }
  // After a final line end, yaml-cpp takes a quote that never closes for closed.
  plain.erase(plain.find_last_not_of(" \t\n") + 1);
  return plain;
}

}  // namespace

const YamlNode* YamlNode::find(std::string_view name) const {
  const auto match = std::ranges::find(
      children, canonical(name), [](const YamlNode& child) { return canonical(child.key.value); });
  return kind == Kind::map && match != children.end() ? &*match : nullptr;
}

YamlNode* YamlNode::find(std::string_view name) {
  return const_cast<YamlNode*>(std::as_const(*this).find(name));
}

YamlNode parse_yaml(const File& file) {
  std::istringstream stream(plain_yaml(file));
  TreeBuilder builder(file.path);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw InputError({"syntax", builder.position(error.mark),
                      "this is not valid YAML: " + printable(error.msg),
                      "check the indentation and the space after each ':' here and on the line "
                      "above, and quote a value that holds '[', '{' or ': '"});
  }
  return builder.take_root();
}

void relocate(YamlNode& node, const Position& where) {
  node.where = where;
  node.key.where = where;
  for (auto& child : node.children) {
    relocate(child, where);
  }
}

void overlay(YamlNode& base, const YamlNode& top) {
  if (base.kind != Kind::map || top.kind != Kind::map) {
    base = top;
    return;
  }
  for (const auto& child : top.children) {
    if (auto* existing = base.find(child.key.value)) {
      overlay(*existing, child);
    } else {
      base.children.push_back(child);
    }
  }
}

}  // namespace railfab
