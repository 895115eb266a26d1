#include "analysis/slowdown/steps.h"

#include "analysis/slowdown/resample.h"
#include "support/dice.h"
#include "support/errors.h"

namespace railfab {
namespace {

using std::chrono::minutes;
constexpr Instant kNoon{Seconds{1'772'539'200}};

// Its cells are the minutes from -30 to 270.
const Timeline kFourHours(kNoon, kNoon + minutes{240}, 1);

std::vector<TimedValue> each_minute(std::initializer_list<double> values) {
  std::vector<TimedValue> samples;
  for (const double value : values) {
    samples.push_back({kNoon + minutes{samples.size()}, value});
  }
  return samples;
}

TEST(Timeline, StaysWithinAServersLimitOnPoints) {
  for (const int days : {0, 1, 7, 366}) {
    for (const std::size_t links : {0, 2048, 400'000}) {
      const Timeline timeline(kNoon, kNoon + std::chrono::days{days}, links);
      EXPECT_LE(timeline.cells(), 1500);
      EXPECT_GT(timeline.start_of(timeline.cells()), timeline.after);
    }
  }
  EXPECT_EQ(Timeline(kNoon, kNoon + std::chrono::days{1}, 2048).step(), minutes{1});
}

TEST(CounterRates, AResetIsNeitherABurstNorAStandstill) {
  const Levels rates = counter_rates(each_minute({6000, 6600, 60, 660}), kFourHours);
  EXPECT_EQ(rates[30], 10);
  EXPECT_TRUE(std::isnan(rates[31]));
  EXPECT_EQ(rates[32], 10);
  EXPECT_TRUE(std::isnan(rates[33]));
}

TEST(CounterRates, RepeatedSamplesAndGapsAreEvenedOut) {
  std::vector<TimedValue> samples = each_minute({0, 0, 0, 1800, 1800, 1800, 3600});
  samples.push_back({kNoon + minutes{24}, 14'400});
  const Levels rates = counter_rates(samples, kFourHours);
  EXPECT_THAT(std::span(rates).subspan(30, 24), ::testing::Each(10));
}

TEST(CounterRates, ACounterThatStartsToMoveIsNotDatedEarlier) {
  const Levels rates = counter_rates(each_minute({0, 0, 0, 0, 600, 1200}), kFourHours);
  EXPECT_THAT(std::span(rates).subspan(30, 5), ElementsAre(0, 0, 0, 10, 10));
}

TEST(CounterRates, RepeatsAfterTheLastScrapeAreNoStandstill) {
  const Levels rates = counter_rates(each_minute({0, 600, 1200, 1200, 1200, 1200}), kFourHours);
  EXPECT_EQ(rates[31], 10);
  EXPECT_TRUE(std::isnan(rates[32]));
}

TEST(CounterRates, KeepTheWholeIncreaseAtAnyScrapeInterval) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Dice dice(seed);
    std::vector<TimedValue> samples{{kNoon, 1e15}};
    while (samples.back().time < kNoon + minutes{100}) {
      samples.push_back(
          {std::min(samples.back().time + Seconds{dice.real(5, 400)}, kNoon + minutes{100}),
           samples.back().value + dice.between(0, 3) * 1000});
    }
    // Repeats at the end would be stale, and leave the last cell part known.
    samples.back().value += 1000;
    double total = 0;
    for (const float rate : counter_rates(samples, kFourHours)) {
      total += std::fmax(rate, 0) * 60;
    }
    EXPECT_NEAR(total, samples.back().value - 1e15, 1) << seed;
  }
}

/// 100 with noise, checkpoints, and lost scrapes; `late` from `onset` on.
Levels noisy_pace(Dice& dice, int onset, double late) {
  Levels levels;
  const int period = dice.between(12, 40);
  for (int cell = 0; cell < kFourHours.cells(); ++cell) {
    const double pace = (cell < onset ? 100 : late) * dice.real(0.97, 1.03);
    const double level = cell % period < 2 ? 5 : pace;
    levels.push_back(dice.one_in(20) ? kNoLevel : static_cast<float>(level));
  }
  return levels;
}

TEST(LastingFall, IsFoundWhereItWasPutAndNowhereElse) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    EXPECT_FALSE(lasting_fall(noisy_pace(dice, 0, 100), kFourHours, 0.03));
    const int onset = dice.between(35, 260);
    const double late = dice.real(20, 90);
    const auto step = lasting_fall(noisy_pace(dice, onset, late), kFourHours, 0.03);
    ASSERT_TRUE(step);
    EXPECT_NEAR(step->cell, onset, 4);
    EXPECT_NEAR(step->loss(), 1 - late / 100, 0.03);
  }
}

TEST(LastingFall, MustBeginBetweenTheTimesAndHoldAtTheSecond) {
  const auto down = [](std::initializer_list<std::pair<int, int>> spans) {
    Levels levels(kFourHours.cells(), 1);
    for (const auto& [first, end] : spans) {
      std::fill(levels.begin() + first, levels.begin() + end, 0);
    }
    return lasting_fall(levels, kFourHours, 1).value_or(LevelStep{-1}).cell;
  };
  EXPECT_EQ(down({{100, 300}}), 100);
  EXPECT_EQ(down({{10, 300}}), -1);
  EXPECT_EQ(down({{290, 300}}), -1);
  EXPECT_EQ(down({{60, 220}}), -1);
  EXPECT_EQ(down({{40, 180}, {250, 300}}), 250);
}

TEST(LastingRise, IsNotBackgroundOrOneBurst) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const int most = dice.pick({1, 3, 1000});
    Levels levels(kFourHours.cells());
    std::ranges::generate(levels, [&] { return static_cast<float>(dice.between(0, most)); });
    levels[dice.between(0, 299)] = 1e6;
    EXPECT_FALSE(lasting_rise(levels, kFourHours, 1));
    const int onset = dice.between(35, 260);
    std::generate(levels.begin() + onset, levels.end(), [&] { return most * dice.real(20, 200); });
    EXPECT_NEAR(lasting_rise(levels, kFourHours, 1).value_or(LevelStep{}).cell, onset, 2);
  }
}

}  // namespace
}  // namespace railfab
