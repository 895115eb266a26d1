#include "model/spec/yaml_tree.h"

#include <fmt/core.h>

#include "support/errors.h"

namespace railfab {
namespace {

std::string flow_style(const YamlNode& node) {
  std::string text = node.key.value.empty() ? node.text : node.key.value + '=' + node.text;
  for (const YamlNode& child : node.children) {
    text += '(' + flow_style(child) + ')';
  }
  return text;
}

std::string yaml_error(const std::string& text) {
  return error_of([&] { parse_yaml({"y", text}); });
}

TEST(YamlTree, FilesAsPeopleSaveThem) {
  for (const auto* text : {
           "a:\n  b: 3:1\n",
           "\ufeffa:\r\n  b: \"3:1\"\r\n",
           "\ufeff# note\ra:\r  b: '3:1'\r",
           "---\na: # note\n  \n  b:\t3:1  \n\t\n...\n",
           "a:\n\u00a0\u00a0b:\u00a03:1",
           "```yaml\na:\n  b: 3:1\n```\n",
           "a:\n\t# note\n  b: 3:1\n",
           "a: {b: 3:1}",
           "{\n\t\"a\": {\n\t\t\"b\": \"3:1\"\n\t}\n}",
           "a:\n  “b”: “3:1”\n",
           "a:\n  b: !!str 3:1\n",
           "me@head:~$ cat a.yaml\n\x1b[34ma\x1b[0m:\n  b: 3:1\u200b\nme@head:~$ ",
           "> a:\n>   b: 3:1\n",
           "  ```\n  a:\n    b: 3:1\n  ```\n",
           R"({"a": {"b": "3:1"}})",
       }) {
    EXPECT_EQ(flow_style(parse_yaml({"y", text})), "(a=(b=3:1))") << text;
  }
}

TEST(YamlTree, OwnKeysBeatMergedOnesAndEarlierMergesBeatLater) {
  const YamlNode root =
      parse_yaml({"y", "a: &a {x: 1, y: 2}\nb: &b {y: 3, z: 4}\nc: {<<: [*a, *b], x: 5}\nd: *b\n"});
  EXPECT_EQ(flow_style(*root.find("c")), "c=(x=5)(y=2)(z=4)");
  EXPECT_EQ(flow_style(*root.find("d")), "d=(y=3)(z=4)");
}

TEST(YamlTree, RefusalsNameThePlace) {
  for (const auto& [text, message] : {
           std::pair{"a: 1\nb: 2\na: 3",
                     "y:3:1: the key 'a' is repeated; it first appears on line 1"},
           {"nic_speed: 1\r\nNIC-Speed: 2", "y:2:1: the key 'NIC-Speed' is repeated"},
           {"```\na:\n\tb: 1", "y:3:1: this line is indented with a tab"},
           {"a: 1\n---\nb: 2", "y:3:1: a second YAML document"},
           {"a: 1\n  b: 2", "y:2:4: this is not valid YAML"},
           {"a: \"one\nb: 2\n", "this is not valid YAML"},
           {"a: &a [*a]", "y:1:8: this alias refers to the value that holds it"},
           {"<<: 1", "y:1:1: only a map can be merged"},
           {"[a]: 1", "y:1:1: a key must be a word"},
           {",", "not YAML"},
           {"a: !include b.yaml", "y:1:4: railfab knows no tag '!include'"},
           {"a: {b: 1,024}", "y:1:10: in braces a comma ends the value"},
           {"a: [512, 1,024]", "y:1:10: in brackets a comma ends the item, which splits '1,024'"},
           {"a: {{ b }}", "template"},
           {"a:\n  – b: 1", "y:2:3: this line starts with a typographic dash"},
           {"a: 1\n<<<<<<< HEAD\nb: 2", "y:2:1: a merge has left a conflict"},
           {"a: 1\nb: caf\xe9", "y:2: the text here is not UTF-8"},
           {"\xff\xfe"
            "a",
            "y:1: the text here is not UTF-8"},
       }) {
    EXPECT_THAT(yaml_error(text), HasSubstr(message)) << text;
  }
}

TEST(YamlTree, NestingIsLimited) {
  const auto nested = [](int depth) {
    return std::string(depth, '[') + "1" + std::string(depth, ']');
  };
  EXPECT_EQ(yaml_error(nested(16)), "no error");
  for (const auto& text :
       {nested(17), std::string(10'000, '['), "- &a " + nested(10) + "\n- [[[[[[*a]]]]]]"}) {
    EXPECT_THAT(yaml_error(text), HasSubstr("deeper than 16 levels"));
  }
}

TEST(YamlTree, AliasExpansionIsLimited) {
  for (const auto& seed : {std::string("x"), std::string(100'000, 'x')}) {
    std::string text = "a0: &a0 " + seed + '\n';
    for (int i = 1; i < 15; ++i) {
      text += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
    }
    EXPECT_THAT(yaml_error(text), HasSubstr("over 100,000 values or 2 MiB"));
  }
}

}  // namespace
}  // namespace railfab
