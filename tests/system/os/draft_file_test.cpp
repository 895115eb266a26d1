#include "system/os/draft_file.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/temp_folder.h"

namespace railfab {
namespace {

TEST(DraftFile, LeavesARunningWritersDraftAndRemovesADeadOnes) {
  const TempFolder temp;
  const File file{temp.path("hosts"), "gpu001\n"};
  const auto drafts = [&] {
    return std::distance(std::filesystem::directory_iterator(temp.path()), {});
  };
  {
    const DraftFile running(file, file.path);
    const pid_t child = fork();
    if (child == 0) {
      const DraftFile abandoned(file, file.path);
      _exit(0);
    }
    waitpid(child, nullptr, 0);
    EXPECT_TRUE(std::filesystem::exists(running.path));
    EXPECT_EQ(drafts(), 2);
  }
  const DraftFile next(file, file.path);
  EXPECT_EQ(drafts(), 1);
}

}  // namespace
}  // namespace railfab
