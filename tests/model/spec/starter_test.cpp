#include "model/spec/spec_reader.h"
#include "model/topology/topology.h"
#include "support/errors.h"

namespace railfab {
namespace {

int gpus_built_from(const std::string& text) {
  Warnings warnings;
  const Fabric fabric = build_fabric(read_spec({"starter", text}, {}), warnings);
  EXPECT_TRUE(warnings.empty());
  return fabric.gpu_count();
}

TEST(Starter, BuildsAsItIsAndWithEachKeySwitchedOn) {
  const std::string starter = starter_spec();
  EXPECT_EQ(gpus_built_from(starter), 256);

  std::string all_on = starter;
  // Where the '#' of the commented section that encloses the line is.
  std::size_t section = std::string::npos;
  std::size_t section_indent = 0;
  int keys = 0;
  for (auto end = starter.find('\n'); end + 1 < starter.size(); end = starter.find('\n', end + 1)) {
    const auto mark = starter.find_first_not_of(' ', end + 1);
    const bool nested = section != std::string::npos && mark - end > section_indent;
    section = nested ? section : std::string::npos;
    if (starter[mark] != '#') {
      continue;
    }
    std::string text = starter;
    text.erase(mark, 2);
    if (nested) {
      text.erase(section, 2);
    } else {
      section = mark;
      section_indent = mark - end;
    }
    EXPECT_EQ(gpus_built_from(text), 256) << starter.substr(mark, 30);
    all_on.erase(mark - (starter.size() - all_on.size()), 2);
    ++keys;
  }
  EXPECT_GT(keys, 10);
  EXPECT_EQ(gpus_built_from(all_on), 256);
}

}  // namespace
}  // namespace railfab
