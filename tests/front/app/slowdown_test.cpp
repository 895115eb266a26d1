// `diagnose --before`, against a real Prometheus and against a server that misbehaves.
#include <httplib.h>

#include <deque>
#include <thread>

#include "series/writers.h"
#include "support/program.h"
#include "support/prometheus_server.h"
#include "support/slowdown_score.h"

namespace railfab {
namespace {

class SlowdownCommand : public Program {
 protected:
  SlowdownCommand() { setenv("TZ", "UTC", 1); }

  Outcome diagnose(const series::Case& source, const std::string& series_from) const {
    folder.write("spec.yaml", source.spec);
    folder.write("sacct.txt", source.sacct);
    return run(fmt::format("diagnose {} sacct.txt --spec spec.yaml {} --json", series_from,
                           times_of(source)));
  }

  void save_replies(const series::Case& source) const {
    for (const SignalRow& row : signal_rows()) {
      std::ostringstream reply;
      write_range_reply(source, row.value, reply);
      folder.write(fmt::format("saved/{}.json", row.name), reply.str());
    }
  }
};

class RealPrometheus : public SlowdownCommand {
 protected:
  void SetUp() override {
    if (!PrometheusServer::is_installed()) {
      GTEST_SKIP() << "skipped: Prometheus is not installed";
    }
  }
};

TEST_F(RealPrometheus, TheTrueCauseIsFirstInNineOfTenCases) {
  std::deque<series::Case> cases;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    cases.emplace_back(series::CaseOptions{.seed = seed});
  }
  const PrometheusServer prometheus(folder, cases);
  const std::string& server = prometheus.address;
  ASSERT_NE(server, "") << folder.read("log");
  std::vector<std::uint64_t> missed;
  std::string reports;
  for (const series::Case& source : cases) {
    const Outcome outcome = diagnose(source, server);
    ASSERT_LE(outcome.exit_code, 1) << outcome.err;
    if (!has_true_cause_first(source, outcome.json())) {
      missed.push_back(source.options.seed);
      reports += missed.size() < 4 ? outcome.out : "";
    }
  }
  fmt::print("{} of 100 are missed\n", missed.size());
  EXPECT_LE(missed.size(), 10) << ::testing::PrintToString(missed) << reports;
}

// So few samples a query that the server refuses each week whole.
TEST_F(RealPrometheus, AWeekWithNoFaultGetsNoFindingAndOneWithAFaultGetsIt) {
  std::deque<series::Case> cases;
  for (const auto kind : {series::FaultKind::none, series::FaultKind::link_errors}) {
    cases.emplace_back(series::CaseOptions{.seed = cases.size(),
                                           .kind = kind,
                                           .gpus = 2,
                                           .span = series::Time{7} * 86'400,
                                           .step = 300});
  }
  const PrometheusServer prometheus(folder, cases, "--query.max-samples=20000");
  const std::string& server = prometheus.address;
  ASSERT_NE(server, "") << folder.read("log");
  const Outcome healthy = diagnose(cases[0], server);
  EXPECT_EQ(healthy.exit_code, 0) << healthy.err;
  EXPECT_THAT(healthy.json().at("findings"), IsEmpty());
  EXPECT_THAT(healthy.json().at("unseen"), Not(::testing::Contains("traffic")));
  const Outcome faulty = diagnose(cases[1], server);
  EXPECT_EQ(faulty.exit_code, 1) << faulty.err;
  EXPECT_TRUE(has_true_cause_first(cases[1], faulty.json())) << faulty.out;

  const Outcome empty = run("diagnose " + server + " --before 2020-01-01 --after 2020-01-02");
  EXPECT_EQ(empty.exit_code, 1);
  EXPECT_THAT(empty.err, HasSubstr("no series of this cluster has a sample near 2020-01-01T"));
}

TEST_F(SlowdownCommand, ReadsSavedRepliesWithTheTimesEitherWayRound) {
  const series::Case source({.seed = 1, .kind = series::FaultKind::link_speed});
  save_replies(source);
  folder.write("saved/notes.txt", "slow since lunch\n");
  const Outcome outcome = diagnose(source, "saved");
  EXPECT_TRUE(has_true_cause_first(source, outcome.json())) << outcome.out;
  EXPECT_THAT(outcome.err, HasSubstr("notes.txt"));
  const Outcome text = run(fmt::format("diagnose saved - --spec spec.yaml --after {} --before {}",
                                       source.before, source.after),
                           source.sacct);
  EXPECT_THAT(text.out, AllOf(HasSubstr("Slower by"), HasSubstr("% measured"),
                              HasSubstr("% simulated"), HasSubstr("Verdict: the network.")));

  folder.write("saved/late.json", R"({"status":"error","errorType":"timeout","error":"too late"})");
  const Outcome failed = diagnose(source, "saved");
  EXPECT_EQ(failed.exit_code, 2);
  EXPECT_THAT(failed.err, HasSubstr("late.json:1: error: the query failed: too late"));
}

TEST_F(SlowdownCommand, FitsItsStepToRepliesWithALongOne) {
  const series::Case source(
      {.seed = 2, .kind = series::FaultKind::link_speed, .span = 86'400, .step = 1800});
  save_replies(source);
  const nlohmann::json diagnosis = diagnose(source, "saved").json();
  EXPECT_EQ(diagnosis.at("step_s"), 1800);
  EXPECT_TRUE(has_true_cause_first(source, diagnosis)) << diagnosis;
}

TEST_F(SlowdownCommand, SaysWhatIsWrongWithAServer) {
  httplib::Server server;
  std::atomic<int> timeouts = 0;
  const auto answer = [&](const std::string& base, int status, const std::string& body) {
    server.Get(base + "/api/v1/query_range", [=, &timeouts](const auto& request, auto& response) {
      timeouts += status == 503 ? 1 : 0;
      std::this_thread::sleep_for(std::chrono::milliseconds{base == "/hung" ? 400 : 0});
      // "me:p@ss"
      const bool is_let_in = request.get_header_value("Authorization") == "Basic bWU6cEBzcw==";
      response.status = is_let_in ? 200 : status;
      response.set_content(is_let_in ? R"({"status":"success","data":{"result":[]}})" : body,
                           "text/plain");
    });
  };
  answer("/busy", 503, R"({"status":"error","errorType":"timeout","error":"query timed out"})");
  answer("/hung", 200, "");
  answer("/login", 200, "<html>Sign in</html>");
  answer("/locked", 401, "Unauthorized");
  const int port = server.bind_to_any_port("127.0.0.1");
  std::jthread serving([&] { server.listen_after_bind(); });
  const auto ask = [&](const std::string& path, const std::string& user = "") {
    const Outcome outcome =
        run(fmt::format("diagnose http://{}127.0.0.1:{}{} --before now-1h", user, port, path));
    return fmt::format("{} {}", outcome.exit_code, outcome.err);
  };
  EXPECT_THAT(ask("/busy"), ::testing::ContainsRegex("^3 .*fails even in parts: query timed out"));
  EXPECT_EQ(timeouts, 5);
  EXPECT_THAT(ask("/hung --timeout 0.05"),
              ::testing::ContainsRegex("^3 .*no reply came in 0.05 s"));
  EXPECT_THAT(ask("/login/"), ::testing::ContainsRegex("^3 .*not from Prometheus's API"));
  EXPECT_THAT(ask("/locked", "me:secret@"),
              AllOf(HasSubstr("RAILFAB_PROMETHEUS_TOKEN"), Not(HasSubstr("secret"))));
  EXPECT_THAT(ask("/locked", "me:p%40ss@"), ::testing::ContainsRegex("^1 .*no series"));
  server.stop();
}

}  // namespace
}  // namespace railfab
