#include "system/os/signals.h"

#include "child_process.h"

namespace railfab {
namespace {

TEST(Signals, TheFirstOnlySetsTheFlag) {
  for (const int number : {SIGINT, SIGTERM}) {
    EXPECT_EQ(0, run_in_child([&] {
                install_signal_handlers();
                EXPECT_FALSE(interrupt_requested());
                raise(number);
                EXPECT_TRUE(interrupt_requested());
              }));
  }
}

TEST(Signals, OnlyASecondCtrlCExitsAtOnce) {
  const auto exit_after_two = [](int number) {
    return run_in_child([&] {
      install_signal_handlers();
      raise(number);
      raise(number);
    });
  };
  EXPECT_EQ(exit_after_two(SIGINT), 130);
  EXPECT_EQ(exit_after_two(SIGTERM), 0);
}

}  // namespace
}  // namespace railfab
