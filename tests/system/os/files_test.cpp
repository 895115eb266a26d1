#include "system/os/files.h"

#include <fcntl.h>

#include <array>
#include <thread>

#include "child_process.h"
#include "support/temp_folder.h"

namespace railfab {
namespace {

/// Puts one end of a new pipe at standard input or output, and returns the other end.
int pipe_at(int standard, int flags = 0) {
  std::array<int, 2> ends{};
  EXPECT_EQ(pipe2(ends.data(), flags), 0);
  dup2(ends[standard], standard);
  close(ends[standard]);
  return ends[1 - standard];
}

TEST(Files, ReadsUpToTheLimit) {
  const TempFolder temp;
  const std::string text(200'000, '\0');
  const std::string path = temp.write("big", text);
  EXPECT_EQ(read_file(path, {200'000}).content, text);
  EXPECT_THAT(error_of([&] { read_file(path, {199'999}); }), HasSubstr("big: the file is over"));
  EXPECT_THAT(error_of([] { read_file("/dev/zero", {1024}); }), HasSubstr("limit of 1 KiB"));
}

TEST(Files, AMissingFileOrAFolderIsBadInput) {
  const TempFolder temp;
  EXPECT_THAT(error_of([&] { read_file(temp.path("a"), {9}); }),
              HasSubstr("/a: cannot read it: no such file"));
  EXPECT_THAT(error_of([&] { read_file(temp.path(), {9}); }), HasSubstr("not a folder"));
}

TEST(Files, ADashIsStandardInputEvenIfNonBlocking) {
  EXPECT_EQ(0, run_in_child([] {
              const int writer = pipe_at(STDIN_FILENO, O_NONBLOCK);
              const std::jthread late_writer([&] {
                usleep(10'000);
                EXPECT_EQ(write(writer, "abc", 3), 3);
                close(writer);
              });
              EXPECT_EQ(read_file("-", {9}).content, "abc");
            }));
}

TEST(Files, ASignalEndsABlockedReadOrWrite) {
  EXPECT_EQ(0, run_in_child([] {
              install_signal_handlers();
              pipe_at(STDIN_FILENO);
              pipe_at(STDOUT_FILENO);
              const std::jthread sender([blocked = pthread_self()](const std::stop_token& stop) {
                while (!stop.stop_requested()) {
                  usleep(10'000);
                  pthread_sigqueue(blocked, SIGTERM, {});
                }
              });
              EXPECT_THROW(read_file("-", {9}), Interrupted);
              EXPECT_THROW(write_standard_output(std::string(1 << 22, 'x')), Interrupted);
            }));
}

TEST(Files, AClosedPipeIsAnError) {
  EXPECT_EQ(0, run_in_child([] {
              install_signal_handlers();
              close(pipe_at(STDOUT_FILENO));
              EXPECT_THAT(error_of<EnvironmentError>([] { write_standard_output("x"); }),
                          HasSubstr("<stdout>: cannot write it: broken pipe"));
            }));
}

TEST(Files, ANewFileNeverReplacesOne) {
  const TempFolder temp;
  write_new_file({temp.path("a"), "first"});
  std::filesystem::create_symlink("nowhere", temp.path("link"));
  for (const auto* name : {"a", "link"}) {
    EXPECT_THAT(error_of([&] { write_new_file({temp.path(name), "2"}); }), HasSubstr("exists"));
  }
  EXPECT_EQ(temp.read("a"), "first");
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(temp.path())), 2);
}

TEST(Files, AFullDiskLeavesNoPartOfANewFile) {
  const TempFolder temp;
  EXPECT_EQ(0, run_in_child([&] {
              limit_file_size(10);
              EXPECT_THROW(write_new_file({temp.path("a"), std::string(11, 'x')}),
                           EnvironmentError);
            }));
  EXPECT_TRUE(std::filesystem::is_empty(temp.path()));
}

}  // namespace
}  // namespace railfab
