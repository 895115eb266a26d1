#include "core/text.h"

#include "support/errors.h"

namespace railfab {
namespace {

TEST(Text, TrimsSplitsAndReplaces) {
  EXPECT_EQ(trim("\u00a0 \ta b\r\n\u00a0"), "a b");
  EXPECT_THAT(split(" a,, b ,", ','), ElementsAre("a", "", "b", ""));
  EXPECT_EQ(replace_all("a-b--c", "-", "--"), "a--b----c");
  EXPECT_EQ(replace_all("aaab", "aa", ""), "ab");
  EXPECT_EQ(replace_all("abc", "x", "y"), "abc");
}

TEST(Text, WordsForMessages) {
  EXPECT_EQ(counted(1, "leaf"), "1 leaf");
  EXPECT_EQ(counted(4096, "leaf"), "4,096 leaves");
  EXPECT_EQ(counted(0, "switch"), "0 switches");
  EXPECT_EQ(alternatives({"a", "b", "c"}), "a, b or c");
  EXPECT_EQ(in_quotes("a\x1b[2J\n"), R"('a\x1b[2J\x0a')");
  const std::string head(59, 'x');
  EXPECT_EQ(in_quotes(head + "éé"), "'" + head + "é...'");
}

TEST(Text, OnlyUtf8Passes) {
  EXPECT_NO_THROW(require_utf8("µs 搞 ✅", {"f", 1}));
  for (const auto& text :
       {std::string("a\n\xe9 b"), std::string("a\n\xc3"), std::string("a\n\0b", 4)}) {
    EXPECT_THAT(error_of([&] { require_utf8(text, {"f", 1}); }),
                HasSubstr("f:2: the text here is not UTF-8"));
  }
}

}  // namespace
}  // namespace railfab
