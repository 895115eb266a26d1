#include "core/plain_text.h"

#include "support/errors.h"

namespace railfab {
namespace {

TEST(PlainText, UnseenMarksBecomeASpaceOrNothing) {
  EXPECT_EQ(plain_characters("\ufeffa\u00a0b\u202fc\u200bd\r\n\ufeffe\r\r\nf\rg\x1a"),
            "a b cd\ne\nf\ng");
  EXPECT_EQ(plain_characters("\x1b]0;title\a\x1b[01;31m\x1b[Ka\x1b(B\x1b[m\x1b[?2004h"), "a");
  EXPECT_EQ(plain_characters("µs – 搞 ©"), "µs – 搞 ©");
}

TEST(PlainText, ABrokenEscapeTakesNoLineEndAndSplitsNoCharacter) {
  EXPECT_EQ(plain_characters("a\x1b]0;title\nb\x1b[1\nc\x1b[é\x1b"), "a\nb\ncé");
}

TEST(PlainText, WhatSurroundsAPasteGoesAndNoLineMoves) {
  for (const char* text :
       {"$ cat a\nk: 1\n$ ", "me@head:~/x$ cat a\nk: 1\nme@head:~/x$\n",
        "(env) [root@head x]# cat a\nk: 1", "me@mac x % cat a\nk: 1\n", "PS C:\\x> type a\nk: 1",
        "  ```yaml\n  k: 1\n  ```\n", ">\n> k: 1\n>\n", "> > ```\n> > k: 1\n> > ```"}) {
    const std::string plain = plain_paste(text);
    EXPECT_EQ(trim(plain), "k: 1") << text;
    EXPECT_EQ(split(plain, '\n').at(1), "k: 1") << text;
  }
}

TEST(PlainText, WhatOnlyLooksLikeAFrameStays) {
  for (const char* text : {"lines: |\n  $ ls\n", "lines: |\n  ```\n", "a: >\n  > b\n",
                           "owner: me@x # 5% \n", "part,price\nme@x,5$ \n", "a\n$ b\nc\n"}) {
    EXPECT_EQ(plain_paste(text), text);
  }
}

TEST(PlainText, OnlyAPairOfQuotesGoes) {
  for (const char* text : {"\"a\"", "'a'", "“a”", "‘a’", "„a“"}) {
    EXPECT_EQ(unquoted(text), "a") << text;
  }
  for (const char* text : {"'", "'a", "“", "“a", "\"a'"}) {
    EXPECT_EQ(unquoted(text), text);
  }
}

}  // namespace
}  // namespace railfab
