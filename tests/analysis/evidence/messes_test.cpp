// What terminals, launchers and people do to output changes no value.
#include <fmt/core.h>

#include "analysis/evidence/scanned_outputs.h"
#include "support/dice.h"

namespace railfab {
namespace {

using nlohmann::json;

/// Every value by its path, without those that say where it stood.
json values_in(const json& document) {
  json values = json::object();
  const json flat = document.flatten();
  for (const auto& field : flat.items()) {
    const std::string& path = field.key();
    if (!path.ends_with("/line") && path != "/host" && !path.ends_with("/text")) {
      values[path] = field.value();
    }
  }
  return values;
}

template <class Change>
std::string with_each_line(std::string_view text, Change change) {
  std::string changed;
  while (!text.empty()) {
    const std::string line(text.substr(0, text.find('\n')));
    text.remove_prefix(line.size() + 1);
    changed += change(line) + "\n";
  }
  return changed;
}

class MessyOutput : public ::testing::TestWithParam<std::string> {
 protected:
  /// Returns the documents of its kind.
  json expect_copies(const std::string& text, std::size_t copies) const {
    SCOPED_TRACE(text);
    json found = json::array();
    for (const json& document : parsed_documents(text)) {
      if (document["kind"] == clean["/kind"]) {
        EXPECT_EQ(json::diff(clean, values_in(document)), json::array());
        found.push_back(document);
      }
    }
    EXPECT_EQ(found.size(), copies);
    return found;
  }
  std::string with_prefix(const std::string& prefix) const {
    return with_each_line(output, [&](const std::string& line) { return prefix + line; });
  }
  static bool is_kind(std::string_view kind) { return GetParam().starts_with(kind); }

  const std::string output = tool_output(GetParam());
  const json clean = values_in(parsed_documents(output).at(0));
};

TEST_P(MessyOutput, TerminalsAndEditorsChangeNothing) {
  expect_copies("\ufeff" + replace_all(output, "\n", "\r\n"), 1);
  expect_copies(replace_all(output, "\n", "\r"), 1);
  expect_copies(replace_all(output, "\t", "    "), 1);
  expect_copies(replace_all(output, "\t", " "), 1);
  expect_copies(replace_all(output, " ", "\u00a0"), 1);
  expect_copies(replace_all(output, " ", "\u202f\u200b"), 1);
  expect_copies(replace_all(replace_all(replace_all(output, "\"", "”"), "'", "’"), " - ", " – "),
                1);
  expect_copies("Is this normal?\n```\n" + output + "```", 1);
  expect_copies(
      "\x1b]0;title\a\x1b[01;32mops@gpu010\x1b[0m:~$ ./check\n" + output + "ops@gpu010:~$ ", 1);
  Dice dice(1);
  expect_copies(with_each_line(output,
                               [&](std::string line) {
                                 const int at = dice.between(0, static_cast<int>(line.size()));
                                 return line.insert(at, "\x1b[1;31m") + "\x1b[0m  ";
                               }),
                1);
}

TEST_P(MessyOutput, PrefixesChangeNothing) {
  for (const char* prefix :
       {"    ", "> ", "[1,0]<stdout>:", "[0] ", "[rank0]:", "12:30:45 ", "[2025-03-03 12:30:45] ",
        "2025-03-03T12:30:45.123456Z ", "Mar  3 12:30:45 ", "gpu010: ", "12:30:45 gpu010: "}) {
    expect_copies(with_prefix(prefix), 1);
  }
  expect_copies("$ srun -l ./check\n" + with_prefix(" 0: "), 1);
}

TEST_P(MessyOutput, InterleavedHostsAreToldApart) {
  if (is_kind("nccl-debug")) {
    GTEST_SKIP() << "the hosts of one launch share a log";
  }
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    Dice dice(seed);
    std::array<std::string, 2> rest{with_prefix("gpu010: "), with_prefix("gpu011: ")};
    std::string mixed;
    while (!rest[0].empty() || !rest[1].empty()) {
      std::string& next = rest.at(dice.between(0, 1));
      mixed += next.substr(0, next.find('\n') + 1);
      next.erase(0, next.find('\n') + 1);
    }
    const json documents = expect_copies(mixed, 2);
    if (!is_kind("nccl-tests")) {
      EXPECT_NE(documents.at(0)["host"], documents.at(1)["host"]);
    }
  }
  const json gathered = expect_copies(
      fmt::format("{0}\ngpu010\n{0}\n{1}{0}\ngpu011\n{0}\n{1}", "----------------", output), 2);
  if (!is_kind("nccl-tests")) {
    EXPECT_EQ(gathered.at(1)["host"], "gpu011");
  }
}

TEST_P(MessyOutput, EachRunIsADocument) {
  expect_copies("$ ./check\n" + output + "$ ./check\n" + output, 2);
  // Nothing in these shows where one run ends.
  if (!is_kind("nccl-debug") && !is_kind("host-facts") && !is_kind("ip-json")) {
    expect_copies(output + output, 2);
  }
}

TEST_P(MessyOutput, DebugLinesChangeNothing) {
  if (is_kind("nccl-debug")) {
    GTEST_SKIP() << "they are its own lines";
  }
  expect_copies(with_each_line(output,
                               [](const std::string& line) {
                                 return line +
                                        "\ngpu010:4100:4150 [0] NCCL INFO Connected all rings";
                               }),
                1);
}

TEST_P(MessyOutput, OtherToolsRoundItChangeNothing) {
  const auto names = tool_output_names();
  Dice dice(output.size());
  for (const std::string& other : names) {
    // A launch's debug lines belong to its test, too.
    if (other.substr(0, 4) != GetParam().substr(0, 4) && dice.one_in(4)) {
      expect_copies(tool_output(other) + output + tool_output(other), 1);
    }
  }
}

TEST_P(MessyOutput, PiecesOfAnySizeGiveTheSame) {
  const std::string text = "\ufeff" + replace_all(output, "\n", "\r\n");
  for (const std::size_t size : {1U, 2U, 7U, 100U}) {
    DocumentScanner scanner("out.txt");
    for (std::size_t at = 0; at < text.size(); at += size) {
      scanner.add(std::string_view(text).substr(at, size));
    }
    EXPECT_EQ(report_of_scanned(std::move(scanner).finish()),
              report_of_scanned(scan_file({"out.txt", text})));
  }
}

TEST_P(MessyOutput, NoFinalLineEndChangesNoValue) {
  json pasted = parsed_documents(output.substr(0, output.size() - 1)).at(0);
  pasted["problems"] = parsed_documents(output).at(0)["problems"];
  EXPECT_EQ(values_in(pasted), clean);
}

TEST_P(MessyOutput, ACutChangesNoValueWithoutAWarning) {
  // These grow with each line that is read.
  const std::set<std::string> running{"/finished",
                                      "/count",
                                      "/duration_s",
                                      "/longest_gap_s",
                                      "/processes/0/gpudirect_connections",
                                      "/ports/0/driver"};
  Dice dice(2);
  for (std::size_t size = 1; size < output.size(); size += dice.between(1, 15)) {
    const std::string cut = output.substr(0, size);
    for (const json& document : parsed_documents(cut)) {
      const json values = values_in(document);
      for (const auto& field : values.items()) {
        const std::string& path = field.key();
        const bool is_unsure =
            path.starts_with("/problems") || running.contains(path) ||
            document["problems"].dump().find("unended_line") != std::string::npos ||
            (path == "/average_busbw_GBps" &&
             std::abs(field.value().is_null()
                          ? 0
                          : field.value().get<double>() - clean.value(path, 0.0)) < 0.02) ||
            ((path == "/ranks" || path == "/average_busbw_GBps" || path == "/kind") &&
             !document["problems"].empty());
        if (!field.value().is_null() && !is_unsure) {
          ASSERT_EQ(field.value(), clean.value(path, json())) << path << " of\n" << cut;
        }
      }
    }
  }
}

TEST_P(MessyOutput, MutationsGiveDocumentsOrAnError) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Dice dice(seed);
    std::string text = output;
    for (int edits = dice.between(1, 6); edits > 0; --edits) {
      const auto place = [&] { return dice.between(0, static_cast<int>(text.size())); };
      const std::string piece = dice.one_in(2)
                                    ? text.substr(place(), 30)
                                    : dice.pick({"", "\n", " ", ":", "-1", "1e308",
                                                 "99999999999999999999", "\"", "[", "{", "\xff"});
      const int at = place();
      text.replace(at, dice.between(0, 12), piece);
    }
    try {
      const ScannedFile scanned = scan_file({"out.txt", text});
      EXPECT_TRUE(json::accept(report_of_scanned(scanned))) << seed;
      EXPECT_EQ(report_of_scanned(scanned, Format::text).empty(), scanned.documents.empty());
    } catch (const InputError& error) {
      EXPECT_EQ(error.diagnostic().code, "encoding") << seed;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, MessyOutput, ::testing::ValuesIn(tool_output_names()),
                         [](const auto& each) {
                           return replace_all(replace_all(each.param, "-", "_"), ".", "_");
                         });

}  // namespace
}  // namespace railfab
