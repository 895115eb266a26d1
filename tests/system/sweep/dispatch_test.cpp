#include "system/sweep/dispatch.h"

#include <fmt/core.h>

#include <csignal>
#include <map>
#include <numeric>
#include <thread>

#include "support/errors.h"
#include "support/temp_folder.h"

namespace railfab {
namespace {

class Dispatch : public ::testing::Test {
 protected:
  void run(std::size_t points, int workers, RunPoint point) {
    const auto save = [&](const std::vector<PointResult>& results) {
      for (const PointResult& result : results) {
        EXPECT_TRUE(saved.emplace(result.point, result).second) << result.point << " came twice";
      }
    };
    SweepWork work{std::vector<std::size_t>(points), std::move(point), {}, save};
    std::iota(work.points.begin(), work.points.end(), 0);
    saved.clear();
    dispatch_points(work, {{"here", workers}}, nullptr, *progress);
  }

  std::map<std::size_t, PointResult> saved;
  std::unique_ptr<Progress> progress = std::make_unique<Progress>();
};

TEST_F(Dispatch, EachPointComesBackOnceAndWhole) {
  // From empty to several times a socket's buffer.
  const auto text_of = [](std::size_t point) {
    return std::string(point * point * 1000, static_cast<char>(point - 1));
  };
  for (const int workers : {1, 3, 50}) {
    run(30, workers, [&](const PointOrder& order) {
      return PointResult{order.point, PointEnd::done, text_of(order.point)};
    });
    ASSERT_EQ(saved.size(), 30);
    for (const auto& [point, result] : saved) {
      EXPECT_TRUE(result.text == text_of(point)) << point;
    }
  }
}

// Point 0 ends only after the last, which no fixed division of the points allows.
TEST_F(Dispatch, AFreeWorkerTakesAllThatIsLeft) {
  const TempFolder folder;
  run(20, 2, [&](const PointOrder& order) {
    folder.write(std::to_string(order.point), "ran");
    for (int point = 1, naps = 0; order.point == 0 && point < 20; ++naps) {
      if (naps > 30'000) {
        return PointResult{0, PointEnd::failed};
      }
      point += folder.read(std::to_string(point)).empty() ? 0 : 1;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return PointResult{order.point};
  });
  EXPECT_EQ(saved.at(0).end, PointEnd::done);
}

TEST_F(Dispatch, APointThatDiesTakesNoOtherWithIt) {
  run(9, 3, [](const PointOrder& order) {
    switch (order.point) {
      case 1:
        std::raise(SIGKILL);
        break;
      case 2:
        std::raise(SIGUSR1);
        break;
      case 3:
        throw std::bad_alloc();
      case 4:
        throw std::logic_error("a bug");
      default:
        break;
    }
    return PointResult{order.point};
  });
  std::string ends;
  for (const auto& [point, result] : saved) {
    ends += static_cast<char>(result.end);
  }
  EXPECT_EQ(ends, "dmcmcdddd");
  EXPECT_EQ(saved.at(2).text, "its worker ended: user defined signal 1");
  EXPECT_EQ(saved.at(4).text, "a bug");
}

TEST_F(Dispatch, APointWithoutRoomRunsBesideFewerAndOnMoreThreads) {
  // Point n needs n eighths of the memory.
  run(10, 8, [](const PointOrder& order) {
    return PointResult{order.point,
                       order.point * order.sharers > 8 ? PointEnd::cramped : PointEnd::done,
                       fmt::format("{}x{}", order.sharers, order.threads)};
  });
  std::vector<std::string> shares;
  for (const auto& [point, result] : saved) {
    shares.push_back(result.text);
    EXPECT_EQ(result.end, point <= 8 ? PointEnd::done : PointEnd::cramped);
  }
  EXPECT_THAT(shares,
              ElementsAre("8x1", "8x1", "4x2", "2x4", "2x4", "1x8", "1x8", "1x8", "1x8", "1x8"));
}

TEST_F(Dispatch, AnInterruptSavesWhatHasFinished) {
  class StopsHalfway : public Progress {
    void show(std::string_view /*task*/, double done) override {
      if (done >= 0.5) {
        throw Interrupted();
      }
    }
  };
  progress = std::make_unique<StopsHalfway>();
  EXPECT_THROW(run(20, 1, [](const PointOrder& order) { return PointResult{order.point}; }),
               Interrupted);
  EXPECT_EQ(saved.size(), 10);
}

TEST(ShareCores, EachCoreCountsOnceAndEachRankWorks) {
  EXPECT_THAT(share_cores({{"a", {0, 1, 2, 3}}, {"b", {0, 1}}}), ElementsAre(4, 2));
  EXPECT_THAT(share_cores({{"a", {0, 1, 2}}, {"a", {3}}}), ElementsAre(3, 1));
  EXPECT_THAT(share_cores({{"a", {0, 1, 2, 3, 4}}, {"a", {0, 1, 2, 3, 4}}}), ElementsAre(3, 2));
  EXPECT_THAT(share_cores({{"a", {0}}, {"a", {0}}}), ElementsAre(1, 1));
}

}  // namespace
}  // namespace railfab
