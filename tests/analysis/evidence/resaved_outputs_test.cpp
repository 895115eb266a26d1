// Outputs that a spreadsheet or an editor has saved again.
#include "analysis/evidence/scanned_outputs.h"

namespace railfab {
namespace {

TEST(ResavedOutput, RcclTestsTableKeepsItsFigures) {
  const std::string table = replace_all(tool_output("nccl-tests.rccl-csv"), "\"", "");
  for (const std::string& text :
       {replace_all(replace_all(table, ",", ";"), ".", ","), replace_all(table, ",", "\t"),
        replace_all(table, "\n", ",\n"),
        '"' + replace_all(replace_all(table, ",", "\",\""), "\n0", "\"\n\"0")}) {
    expect_fields(parsed_documents(text).at(0), {{"ranks", 16},
                                                 {"/rows/0/size_bytes", 1'000'000'000},
                                                 {"/rows/0/busbw_GBps", 375},
                                                 {"/rows/0/in_place/busbw_GBps", 468.75}});
  }
}

TEST(ResavedOutput, ASpoiltFirstRowIsNotLostInSilence) {
  const std::string text =
      replace_all(tool_output("nccl-tests.rccl-csv"), "5000.000000", "\"5,000.00\"");
  expect_fields(parsed_documents(text).at(0),
                {{"/problems/0/code", "unread_row"}, {"/problems/0/line", 2}});
}

TEST(ResavedOutput, ALastCommaIsNoCut) {
  EXPECT_THAT(error_of([] { read_json_documents({"j", R"({"a": 1,})"}); }), HasSubstr("not JSON"));
  EXPECT_THAT(error_of([] { read_json_documents({"j", R"({"a": {})"}); }), HasSubstr("cut short"));
}

TEST(ResavedOutput, AConfigsHeadingsAreLimited) {
  std::string stairs = "frr defaults datacenter\n";
  for (std::size_t indent = 1; indent < 40; ++indent) {
    stairs += std::string(indent, ' ') + "a\n";
  }
  EXPECT_THAT(error_of([&] { scan_file({"c", stairs}); }), HasSubstr("c:34: this line stands"));
  EXPECT_THAT(
      error_of([] { scan_file({"c", "router bgp 1" + std::string(5000, 'x') + "\n a\n"}); }),
      HasSubstr("c:2: this line stands"));
}

}  // namespace
}  // namespace railfab
