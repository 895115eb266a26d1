// The forms in the key table are claims about the readers. Each is put to the reader itself.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "model/spec/spec_keys.h"
#include "model/spec/spec_reader.h"

namespace railfab {
namespace {

/// What the reader says of a spec with this value at this path; nothing if it accepts it.
Diagnostic objection_to(const std::string& path, const std::string& value) {
  const File least{"least.yaml", "servers: {count: 2}\nbackend: {switch: {ports: 8, speed: 400G}}"};
  try {
    read_spec(least, {{fmt::format("{}={}", path, value), {"--set"}}});
  } catch (const Error& error) {
    return error.diagnostic();
  }
  return {};
}

void expect_true_form(const Key& key, const std::string& path) {
  SCOPED_TRACE(path);
  const ValueForm& form = key.read.form;
  const Keys& keys = form.keys ? *form.keys : key.children;

  const Diagnostic of_map = objection_to(path, "{qqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqq: 1}");
  if (of_map.code == "unknown_key") {
    EXPECT_THAT(of_map.fix, ::testing::EndsWith("use " + alternatives(names_in(keys))));
  } else if (keys.empty()) {
    EXPECT_NE(of_map.cause, "");
  } else {
    EXPECT_EQ(keys.front().name, kAnyKey) << of_map.cause;
  }

  const Diagnostic of_word = objection_to(path, "qqq");
  if (!keys.empty() && !form.has_short_form) {
    EXPECT_NE(of_word.cause, "");
  }
  if (of_word.cause.find("cannot be 'qqq'") != std::string::npos) {
    EXPECT_FALSE(form.names.empty());
  }
  if (!form.names.empty() && !form.takes_other_names) {
    EXPECT_THAT(of_word.fix, ::testing::StartsWith("use " + alternatives(form.names)));
  }

  const Diagnostic of_list = objection_to(path, "[qqq]");
  EXPECT_EQ(form.may_repeat, of_list.cause == of_word.cause && of_list.fix == of_word.fix &&
                                 (form.may_repeat || keys.empty() || form.has_short_form))
      << of_list.cause;

  for (const Key& child : keys) {
    if (child.name != kAnyKey) {
      expect_true_form(child, fmt::format("{}.{}", path, child.name));
    }
  }
}

TEST(Outline, EveryKeyHasTheFormThatItsReaderTakes) {
  for (const Key& key : spec_outline()) {
    // These two have the table of `storage`.
    if (key.name != "frontend" && key.name != "management") {
      expect_true_form(key, std::string(key.name));
    }
  }
}

}  // namespace
}  // namespace railfab
