// The state file against crashes, full disks, other commands and other files.
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <functional>

#include "core/text.h"
#include "support/jobs.h"
#include "support/sql.h"

namespace railfab {
namespace {

class JobsState : public Jobs {
 protected:
  std::string sql(const std::string& statements) const {
    return sql_value(folder.path("jobs.db"), statements);
  }

  /// Starts the program with no shell between. `prepare` runs in the child first.
  pid_t start(
      const std::string& arguments, const std::string& output = "/dev/null",
      const std::function<void()>& prepare = [] {}) const {
    std::vector<std::string> words = split("railfab " + arguments, ' ');
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    const pid_t child = fork();
    if (child == 0) {
      std::filesystem::current_path(folder.path());
      dup2(creat(output.c_str(), 0600), STDOUT_FILENO);
      dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
      prepare();
      execv(RAILFAB_PROGRAM, pointers.data());
      _exit(127);
    }
    return child;
  }

  static int exit_code_of(pid_t child) {
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  /// Kills the command as it is about to make its nth change to a file. False if it ends first.
  bool kill_before_write(const std::string& arguments, int nth) const {
    const pid_t child = start(arguments, "/dev/null", [] {
      if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0) {
        _exit(1);
      }
    });
    int status = 0;
    while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
      ptrace(PTRACE_SETOPTIONS, child, nullptr, PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL);
      __ptrace_syscall_info call{};
      ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof call, &call);
      if (call.op == PTRACE_SYSCALL_INFO_ENTRY &&
          (call.entry.nr == SYS_pwrite64 || call.entry.nr == SYS_fdatasync ||
           call.entry.nr == SYS_fsync) &&
          --nth == 0) {
        kill(child, SIGKILL);
        exit_code_of(child);
        return true;
      }
      ptrace(PTRACE_SYSCALL, child, nullptr, nullptr);
    }
    return false;
  }

  void restore(const std::string& bytes) const {
    std::filesystem::remove(folder.path("jobs.db-journal"));
    folder.write("jobs.db", bytes);
  }

  void expect_refused(const char* message) const {
    const std::string before = folder.read("jobs.db");
    const Outcome outcome = run(line("admit", "z --hosts gpu001,gpu016 --replace"));
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_TRUE(folder.read("jobs.db") == before);
  }
};

TEST_F(JobsState, CommandsAtOnceTakeTurns) {
  constexpr int kCommands = 8;
  std::vector<pid_t> children;
  for (int i = 1; i <= kCommands; ++i) {
    children.push_back(start(
        line("admit", fmt::format("j{} --hosts gpu{:03},gpu{:03} --json", i, i, i + kCommands)),
        fmt::format("{}.json", i)));
  }
  std::set<int> revisions;
  for (int i = 1; i <= kCommands; ++i) {
    ASSERT_EQ(exit_code_of(children[i - 1]), 0);
    const auto printed = nlohmann::json::parse(folder.read(fmt::format("{}.json", i)));
    revisions.insert(printed.at("revision").get<int>());
    headends.follow(printed);
  }
  EXPECT_THAT(revisions, ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
  EXPECT_EQ(listed().at("jobs").size(), kCommands);
  expect_headends_right();
}

TEST_F(JobsState, AKillBetweenAnyTwoWritesLeavesTheOldStateOrTheNew) {
  for (const char* job : {"a --hosts gpu001,gpu005", "b --hosts gpu002,gpu006"}) {
    const std::string saved = folder.read("jobs.db");
    const nlohmann::json before = listed();
    change("admit", job);
    const nlohmann::json after = listed();
    int kills = 0;
    for (restore(saved); kill_before_write(line("admit", job), kills + 1); restore(saved)) {
      SCOPED_TRACE(++kills);
      EXPECT_THAT(listed(), ::testing::AnyOf(before, after));
      EXPECT_EQ(sql("PRAGMA integrity_check"), "ok");
    }
    if (kills == 0) {
      GTEST_SKIP() << "skipped: this machine does not allow ptrace";
    }
    EXPECT_GT(kills, 8);
    EXPECT_EQ(listed(), after);
  }
}

TEST_F(JobsState, AFullDiskLosesNoJob) {
  change("admit", "a --hosts gpu001,gpu005");
  const nlohmann::json before = listed();
  const std::string admit = line("admit", "b --collective alltoall --hosts gpu[002-004,006-016]");
  int refusals = 0;
  for (rlim_t bytes = 0;; bytes += 6000, ++refusals) {
    const int exit_code = exit_code_of(start(admit, "/dev/null", [&] {
      const rlimit limit{bytes, bytes};
      setrlimit(RLIMIT_FSIZE, &limit);
    }));
    if (exit_code == 0) {
      break;
    }
    ASSERT_EQ(exit_code, 3) << bytes;
    EXPECT_EQ(listed(), before);
    EXPECT_EQ(sql("PRAGMA integrity_check"), "ok");
  }
  EXPECT_GT(refusals, 6);
  EXPECT_EQ(listed().at("jobs").size(), 2);
}

TEST_F(JobsState, OtherFilesAreRefusedAndLeftAlone) {
  for (const std::string& garbage :
       {std::string("x"), std::string(5000, 'x'), std::string(kSixteenServers)}) {
    restore(garbage);
    expect_refused("not railfab's job state");
  }
  restore("");
  sql("PRAGMA journal_mode = WAL; CREATE TABLE jobs (name)");
  expect_refused("not railfab's job state");
  EXPECT_FALSE(std::filesystem::exists(folder.path("jobs.db-wal")));

  restore("");
  change("admit", "a --hosts gpu001,gpu005");
  const std::string whole = folder.read("jobs.db");
  sql("PRAGMA user_version = 2");
  expect_refused("format version 2");
  restore(whole.substr(0, whole.size() / 2));
  expect_refused("damaged");
  for (const char* damage :
       {"DROP TABLE outages", "DELETE FROM fabric", "DELETE FROM job_routes",
        "UPDATE jobs SET loads = '0 1'", "UPDATE jobs SET loads = '0 1 1 60 4' || char(10)",
        "UPDATE jobs SET headend = ''", "UPDATE job_routes SET routes = 'a b' || routes"}) {
    SCOPED_TRACE(damage);
    restore(whole);
    sql(damage);
    expect_refused("damaged");
  }
}

// Files like this one exist, so the text may never change.
TEST_F(JobsState, ReadsFormatVersion1) {
  std::ostringstream text;
  text << std::ifstream(RAILFAB_SOURCE_DIR "/tests/front/app/jobs_version_1.sql").rdbuf();
  sql(text.str());
  const nlohmann::json state = listed();
  EXPECT_EQ(state.at("revision"), 4);
  EXPECT_EQ(state.at("jobs"), nlohmann::json::parse(R"([
      {"name": "a", "servers": ["gpu001", "gpu002", "gpu005", "gpu006"], "gpus": 4,
       "headend": "nic", "flows": 2, "stranded_flows": 1, "routes": 1, "speed": 0},
      {"name": "b", "servers": ["gpu009", "gpu013"], "gpus": 2,
       "headend": "leaf", "flows": 1, "stranded_flows": 0, "routes": 1, "speed": 1}])"));
  EXPECT_EQ(state.at("outages"), nlohmann::json::parse(R"([
      {"name": "spine04", "kind": "drained"}, {"name": "gpu002:nic0", "kind": "failed"}])"));

  headends.routes = Headends::without_jobs(state.at("routes"));
  EXPECT_EQ(change("repair", "gpu002:nic0").at("add").size(), 1);
  EXPECT_EQ(headends.routes.size(), 3);
  change("fail", "spine01");
  expect_headends_right();
}

}  // namespace
}  // namespace railfab
