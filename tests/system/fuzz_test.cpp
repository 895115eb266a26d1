// A quick, seeded run of every fuzz target. tests/fuzz/run makes the long ones.
#include <gtest/gtest.h>

#include "fuzz/mutation.h"
#include "fuzz/targets.h"

namespace railfab::fuzz {
namespace {

class Fuzz : public ::testing::TestWithParam<std::size_t> {};

TEST_P(Fuzz, MutationsAreReadOrRefusedWithAFix) {
  const Target& target = kTargets[GetParam()];
  const Samples samples = target.samples();
  int accepted = 0;
  for (int seed = 0; seed < target.quick_mutations; ++seed) {
    // Said first, since a sanitizer or a signal ends the process before the test can fail.
    fmt::print(stderr, "{}{}", seed == 0 ? "seed " : " ", seed);
    Dice dice(seed);
    const std::string input = mutated(samples[seed % samples.size()], dice);
    ASSERT_NO_THROW(accepted += static_cast<int>(target.accepts(input))) << "seed " << seed << ":\n"
                                                                         << input;
  }
  fmt::print(stderr, "\n");
  EXPECT_GT(accepted, 0) << "the samples no longer get past the reader";
}

INSTANTIATE_TEST_SUITE_P(, Fuzz, ::testing::Range<std::size_t>(0, kTargets.size()),
                         [](const auto& each) { return std::string(kTargets[each.param].name); });

TEST(FuzzTarget, AllowsOnlyOurOwnErrorsWithAFix) {
  EXPECT_FALSE(is_accepted([] { throw InputError({.cause = "wrong", .fix = "mend it"}); }));
  EXPECT_THROW(is_accepted([] { throw InputError({.cause = "wrong"}); }), std::logic_error);
  EXPECT_THROW(is_accepted([] { return std::stoi("many"); }), std::invalid_argument);
}

}  // namespace
}  // namespace railfab::fuzz
