#include "core/csv_reader.h"

#include "support/errors.h"

namespace railfab {
namespace {

/// The rows as "src/dst/start_us ".
std::string csv_rows(const std::string& text, Warnings& warnings) {
  std::string rows;
  read_csv({"t.csv", text}, {{{"src", "source"}}, {{"dst"}}, {{"start_us"}, false}}, warnings,
           [&](const std::vector<Text>& row) {
             rows += row[0].value + '/' + row[1].value + '/' + row[2].value + ' ';
           });
  return rows;
}

TEST(CsvReader, TablesAsPeopleSaveThem) {
  for (const auto* text : {
           "src,dst,start_us\n1,2,3\n4,5,\n",
           "\ufeffsrc,dst,start_us\r\n1,2,3\r\n4,5,",
           "src,dst,start_us\r1,2,3\r4,5\r",
           "sep=;\nsrc;dst;start_us\n1;2;3\n;;\n4;5;\n",
           "src\tdst\tstart_us\n1\t2\t3\n4\t5\t\n",
           "Flows, run 7\n\nStart (µs), DST , Source\n3, 2, 1\n, 5, 4\n",
           R"("src","dst","start_us",)"
           "\n\"1\",\"2\",\"3\",\n4,5,,\n",
           "# it's \"new\nsrc,dst,start_us\n1,2,3\n#6,7,8\n  \nsrc,dst,start_us\n4,5\n",
           "```csv\nsrc,dst,start_us\n1,2,3\n4,5\n```\n",
           "1,2,3\n4,5\n",
           "# dst,src,start_us\n2,1,3\n5,4\n",
           "1,2,3,\n4,5,,\n",
           "#,dst,src,start_us\na,2,1,3\nb,5,4\n",
           "| src | **dst** | `start_us` |\n|:--|--:|---|\n| 1 | 2 | 3 |\n| 4 | 5 | |\n",
           "me@head:~$ cat t.csv\n\x1b[1msrc\x1b[0m,dst,start_us\n1,2,3\n4,5\nme@head:~$ ",
           "> src,dst,start_us\n> 1,2,3\n>\n> 4,5\n",
           "\ufeffsrc,dst,start_us\n1,2,3\n\ufeffDST,SRC\n5,4\n\x1a",
           "“src”,'dst',start_us\n“1”,'2',=\"3\"\n4,\u200b5\n",
       }) {
    Warnings warnings;
    EXPECT_EQ(csv_rows(text, warnings), "1/2/3 4/5/ ") << text;
    EXPECT_TRUE(warnings.empty()) << text;
  }
}

TEST(CsvReader, ColumnsMayBeAlignedWithSpaces) {
  for (const auto* text :
       {"src dst start_us\n1 2 3\n", "  src   dst  start_us\n  ---   ---  ---\n  1     2    3\n",
        "1 2 3\n"}) {
    Warnings warnings;
    EXPECT_EQ(csv_rows(text, warnings), "1/2/3 ") << text;
  }
}

TEST(CsvReader, WarnsOfALastRowThatLooksCut) {
  Warnings warnings;
  csv_rows("src,dst,start_us\n1,20,3\n4,5", warnings);
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_EQ(to_text(warnings[0].where) + warnings[0].code, "t.csv:3unended_line");
}

TEST(CsvReader, WarnsOfColumnsThatItIgnores) {
  Warnings warnings;
  EXPECT_EQ(csv_rows("src,note,dst\n1,\"a,\nb\",2\n", warnings), "1/2/ ");
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_EQ(warnings[0].cause, "columns ignored: 'note'");
}

TEST(CsvReader, NamesOnlyTheFirstOfManyIgnoredColumns) {
  Warnings warnings;
  csv_rows("src,dst" + replace_all(std::string(500, ','), ",", ",x") + "\n1,2\n", warnings);
  EXPECT_THAT(warnings.at(0).cause, HasSubstr("'x', and 480 more"));
}

TEST(CsvReader, RefusalsNameTheLine) {
  for (const auto& row : {
           std::pair{"", "t.csv:1: no row names the columns src, dst"},
           {"src,target\n1,2\n", "t.csv:1: no row names"},
           {"\nsrc,dst,source\n", "t.csv:2: the column 'source' repeats"},
           {"src,dst\r\n\"1\r\n\",2\r\n3,\r\n", "t.csv:4: this row has no dst"},
           {"src,dst\n1,2,000\n", "t.csv:2: this row has more cells"},
           {"src,dst\n1,\"2\n3,4\n", "t.csv:2: a quote opens here"},
           {"src,dst\n#DIV/0!,2\n", "t.csv:2: src is '#DIV/0!', which is a spreadsheet's error"},
           {"src,dst,start_us\n“1,000”,2\n", "t.csv:2: src is '“1', whose typographic quote"},
           {"src start_us dst\n1 2\n", "t.csv:2: spaces split this row into 2 cells"},
           {"src,dst\n1,\xe9\n", "t.csv:2: the text here is not UTF-8"},
       }) {
    Warnings warnings;
    EXPECT_THAT(error_of([&] { csv_rows(row.first, warnings); }), HasSubstr(row.second));
  }
}

}  // namespace
}  // namespace railfab
