#include "analysis/evidence/prometheus_reply.h"
#include "analysis/evidence/sacct_reader.h"
#include "support/errors.h"

namespace railfab {
namespace {

const std::string kOneSeries =
    R"({"metric":{"__name__":"up","job":"a\"b"},"values":[[1772546400,"1"],[1772546415.5,"NaN"],)"
    R"([1772546430,"+Inf"],[1772546445,"2.5e3"]]})";
const std::string kRangeReply =
    R"({"status":"success","data":{"resultType":"matrix","result":[)" + kOneSeries + "]}}";

std::vector<TimeSeries> series_in(const std::string& text) {
  std::vector<TimeSeries> all;
  read_prometheus_replies({"r.json", text}, [&](const TimeSeries& each) { all.push_back(each); });
  return all;
}

TEST(PrometheusReply, IsReadHoweverItWasSaved) {
  for (const std::string& text :
       {kRangeReply, "\ufeff" + kRangeReply + "\r\n", "```json\n" + kRangeReply + "\n```\n",
        "[me@head ~]$ curl -i x\nHTTP/1.1 200 OK\r\n\r\n" + kRangeReply, "[\n " + kOneSeries + "]",
        kRangeReply + "\n[me@head ~]$ ", replace_all(kRangeReply, "{", "\x1b[1;39m{\x1b[0m"),
        "> " + replace_all(kRangeReply, ",", ",\n>\u00a0"),
        replace_all(kRangeReply, ",", ",\n  ")}) {
    ASSERT_TRUE(holds_json(text)) << text;
    const auto all = series_in(text);
    ASSERT_EQ(all.size(), 1) << text;
    EXPECT_EQ(all[0].selector(), R"(up{job="a"b"})");
    ASSERT_EQ(all[0].samples.size(), 2);
    EXPECT_EQ(all[0].samples[1].time, Instant{Seconds{1'772'546'445}});
    EXPECT_EQ(all[0].samples[1].value, 2500);
  }
}

TEST(PrometheusReply, SeveralMayShareAFile) {
  const auto all = series_in(kRangeReply + kRangeReply + "\n\n" + kRangeReply);
  ASSERT_EQ(all.size(), 3);
  EXPECT_EQ(all[2].line, 3);
}

TEST(PrometheusReply, GivesErrorsAndWarnings) {
  const auto status = [](const std::string& text) {
    return read_prometheus_replies({"r.json", text}, [](const TimeSeries&) { FAIL(); });
  };
  EXPECT_EQ(status(R"({"status":"error","errorType":"timeout","error":"late"})").error, "late");
  const ReplyStatus empty = status(
      R"({"status":"success","data":{"resultType":"matrix","result":[]},"warnings":["part"]})");
  EXPECT_FALSE(empty.error);
  EXPECT_THAT(empty.warnings, ElementsAre("part"));
}

TEST(PrometheusReply, NoCutOfItPassesForWhole) {
  const std::string two = kRangeReply + kRangeReply;
  for (std::size_t size = 1; size < two.size(); ++size) {
    if (size != kRangeReply.size()) {
      EXPECT_THAT(error_of([&] { series_in(two.substr(0, size)); }), HasSubstr("r.json:1")) << size;
    }
  }
}

TEST(PrometheusReply, NamesWhatElseItIs) {
  EXPECT_THAT(error_of([] { series_in(replace_all(kRangeReply, "matrix", "vector")); }),
              HasSubstr("instant query"));
  EXPECT_THAT(error_of([] { series_in(R"({"jobs": [1]})"); }), HasSubstr("no reply of Prometheus"));
  EXPECT_THAT(error_of([] { series_in("\n" + replace_all(kRangeReply, "2.5e3", "x")); }),
              HasSubstr("r.json:2: the value 'x' is no number"));
}

TEST(Sacct, AJobThatADataFrameWroteIsNoStep) {
  const std::string rest = ",1772546400,1772550000,gpu01\n";
  const std::string text = "Job ID,Start,End,Node List\n7" + rest + "7.0" + rest + "8.0" + rest;
  ASSERT_TRUE(holds_sacct(text));
  const auto jobs = read_sacct({"jobs.csv", text});
  ASSERT_EQ(jobs.size(), 2);
  EXPECT_EQ(jobs[1].id, "8");
}

TEST(Sacct, ItsFormsGiveTheSameJobs) {
  const std::string parsable =
      "JobID|JobName|Partition|Start|End|State|NodeList\n"
      "7|big run|gpu|2026-03-03T14:00:00Z|2026-03-03T15:00:00Z|COMPLETED|gpu[01-02,07]\n"
      "7.batch|batch||2026-03-03T14:00:00Z|2026-03-03T15:00:00Z|COMPLETED|gpu01\n"
      "8|waits|gpu|Unknown|Unknown|PENDING|None assigned\n"
      "9_1|runs|gpu|2026-03-03T14:30:00Z|Unknown|RUNNING|gpu03\n";
  const std::string aligned =
      "$ sacct -o jobid,jobname,start,elapsed,state,nodelist%20\n"
      "JobID     JobName      Start    Elapsed      State       NodeList \n"
      "------ ---------- ---------- ---------- ---------- -------------- \n"
      "7         big run 1772546400   01:00:00  COMPLETED  gpu[01-02,07] \n"
      "7.bat+      batch 1772546400   01:00:00  COMPLETED          gpu01 \n"
      "9_1          runs 1772548200 1-00:10:00    RUNNING          gpu03 \n"
      "[me@head ~]$ \n";
  for (const std::string& text :
       {parsable, replace_all(parsable, "\n", "|\r\n"), replace_all(parsable, "|", "\t") + "$ ",
        aligned, "> " + replace_all(aligned, "\n", "\n> "),
        replace_all(parsable, "COMPLETED", "\x1b[31mCOMPLETED\x1b[m")}) {
    ASSERT_TRUE(holds_sacct(text));
    const auto jobs = read_sacct({"sacct.txt", text});
    ASSERT_EQ(jobs.size(), 2) << text;
    EXPECT_EQ(jobs[0].name, "big run");
    EXPECT_THAT(jobs[0].nodes, ElementsAre("gpu01", "gpu02", "gpu07"));
    EXPECT_EQ(jobs[0].end, Instant{Seconds{1'772'550'000}});
    EXPECT_TRUE(jobs[0].is_completed);
    EXPECT_EQ(jobs[1].start, Instant{Seconds{1'772'548'200}});
    EXPECT_FALSE(jobs[1].end);
  }
}

TEST(Sacct, ANameMayHoldQuotesAndBars) {
  const auto jobs = read_sacct(
      {"sacct.txt", "JobID|JobName|Start|End|NodeList\n7|\"a|b|1772546400|Unknown|gpu[1,3]\n"});
  EXPECT_EQ(jobs.at(0).name, "\"a|b");
  EXPECT_THAT(jobs.at(0).nodes, ElementsAre("gpu1", "gpu3"));
}

TEST(Sacct, SaysHowToRunItAgain) {
  const auto error = [](const std::string& text) {
    return error_of([&] { read_sacct({"sacct.txt", text}); });
  };
  EXPECT_THAT(error("JobID|JobName|State\n7|a|COMPLETED\n"), HasSubstr("run: sacct -a -X -P"));
  EXPECT_THAT(error("JobID|Start|End|NodeList\n7|1772546400|Unknown|gpu[01-0+\n"),
              HasSubstr("sacct.txt:2: sacct has cut the node list short"));
  EXPECT_THAT(error("JobID|Start|End|NodeList\n7|Ystday 14:00|Unknown|gpu01\n"),
              HasSubstr("SLURM_TIME_FORMAT"));
}

}  // namespace
}  // namespace railfab
