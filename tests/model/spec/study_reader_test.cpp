#include "model/spec/study_reader.h"

#include <fmt/format.h>

#include "support/errors.h"

namespace railfab {
namespace {

/// Each point's settings on one line.
std::vector<std::string> study_points(const std::string& study,
                                      const std::vector<Text>& overrides = {}) {
  const StudyGrid grid = read_study({"study.yaml", study}, overrides);
  std::vector<std::string> lines(grid.points());
  for (std::size_t point = 0; point < lines.size(); ++point) {
    for (const StudySetting& setting : grid.settings_of(point)) {
      lines[point] += (lines[point].empty() ? "" : " ") + setting.key + '=' + setting.value.value;
    }
  }
  return lines;
}

TEST(StudyReader, TheLastAxisChangesFastest) {
  EXPECT_THAT(
      study_points("{seeds: 3-4, vary: {qps: [1, 2]}, spec: [a, b]}"),
      ElementsAre("--qps=1 --seed=3 spec=a", "--qps=1 --seed=4 spec=a", "--qps=2 --seed=3 spec=a",
                  "--qps=2 --seed=4 spec=a", "--qps=1 --seed=3 spec=b", "--qps=1 --seed=4 spec=b",
                  "--qps=2 --seed=3 spec=b", "--qps=2 --seed=4 spec=b"));
}

TEST(StudyReader, AChoiceReplacesAFixedValueButFaultsAddUp) {
  EXPECT_THAT(
      study_points("{spec: a, set: {qps: 4, fail: s1}, designs: [{qps: 2}, {fail: [s2, s3]}]}"),
      ElementsAre("--fail=s1 --qps=2 --seed=1 spec=a",
                  "--fail=s1 --fail=s2 --fail=s3 --qps=4 --seed=1 spec=a"));
}

TEST(StudyReader, NullLeavesAKeyAlone) {
  const std::string study = "{spec: a, vary: {backend.planes: [null, 2]}}";
  EXPECT_THAT(study_points(study), ElementsAre("--seed=1 spec=a", HasSubstr("backend.planes=2")));
  EXPECT_THAT(read_study({"study.yaml", study}, {}).labels_of(0), ElementsAre("default"));
}

TEST(StudyReader, AWorkloadMayBeJustAName) {
  EXPECT_THAT(study_points("{spec: a, workloads: [alltoall, jobs.yml, ../Flows.CSV]}"),
              ElementsAre(HasSubstr("--collective=alltoall"), HasSubstr("--workload=jobs.yml"),
                          HasSubstr("--flows=../Flows.CSV")));
}

TEST(StudyReader, SpellingsOfOneStudyAgree) {
  const auto expected = study_points(
      "{spec: a, set: {env: A=1, servers.count: 4}, vary: {backend.planes: [1, 2], "
      "gpus-per-server: [2]}, workloads: [{collective: alltoall}], seeds: [1, 2, 3]}");
  EXPECT_THAT(expected, ::testing::SizeIs(6));
  EXPECT_EQ(study_points("Spec: a\r\nset:\r\n  env: {A: 1}\r\n  servers: {count: 4}\r\nvary:\r\n"
                         "  backend: {planes: [1, 2]}\r\n  --gpus_per_server: 2\r\n"
                         "workloads: alltoall\r\nseeds: 1, 2-3\r\n"),
            expected);
}

TEST(StudyReader, SetOverridesTheStudyButNoAxis) {
  const std::string study = "{spec: a, set: {servers.count: 4}, vary: {servers.gpus: [1]}}";
  EXPECT_THAT(study_points(study, {{"servers.count=8", {"--set"}}}),
              ElementsAre("--seed=1 servers.count=8 servers.gpus=1 spec=a"));
  EXPECT_THAT(error_of([&] { study_points(study, {{"servers.gpus=8", {"--set"}}}); }),
              HasSubstr("--set: 'servers.gpus' is also varied at study.yaml:1:"));
}

TEST(StudyReader, NothingOverridesAnAxisUnderAnotherName) {
  const auto points = [](const std::string& rest) {
    return study_points("{spec: a, " + rest + "}");
  };
  for (const char* masked : {
           "set: {lb: ecmp}, vary: {backend.load_balancing: [ecmp, spray]}",
           "set: {qps: 1}, vary: {nccl.env.NCCL_IB_QPS_PER_CONNECTION: [1, 4]}",
           "set: {pxn: on}, vary: {env.NCCL_PXN_DISABLE: [0, 1]}",
           "set: {env: {NCCL_MIN_CTAS: 8}}, vary: {nccl.env.NCCL_MIN_CTAS: [16, 32]}",
           "set: {backend.switch.ports: 32}, designs: [{backend: {switch: {ports: 16}}}]",
           "vary: {lb: [ecmp, spray], backend.load_balancing: [ecmp, srv6]}",
       }) {
    EXPECT_THAT([&] { points(masked); }, ::testing::Throws<InputError>()) << masked;
  }
  for (const char* effective : {
           "set: {backend.load_balancing: srv6}, vary: {lb: [ecmp, spray]}",
           "set: {env: {NCCL_MIN_CTAS: 8}}, vary: {env.NCCL_MIN_CTAS: [16, 32]}",
           "set: {backend.switch.latency: 1us}, vary: {backend.switch: [{ports: 16}, {ports: 32}]}",
           "set: {backend.switch: {ports: 8}}, vary: {backend.switch.ports: [16, 32]}",
       }) {
    EXPECT_EQ(points(effective).size(), 2) << effective;
  }
}

TEST(StudyReader, ErrorsNameThePlaceTheCauseAndTheFix) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"version: 2", "reads version 1; fix: use a newer railfab"},
      {"varry: {lb: [a]}", "did you mean 'vary'?"},
      {"vary: {oversubscription: [1, 2]}", "did you mean 'backend.oversubscription'?"},
      {"vary: {seed: [1, 2]}", "like 'seeds: [1, 2, 3]'"},
      {"vary: {lb: 'a,b'}", "put its values in brackets"},
      {"vary: {lb: []}", "is an empty list"},
      {"vary: {lb: [a, a]}", "has 'a' twice"},
      {"set: {lb: [a, b]}", "list several under 'vary'"},
      {"set: {lb: }", "has no value"},
      {"designs: [{}]", "has an empty item"},
      {"seeds: 8", "write [8] or 1-8"},
      {"seeds: 8-1", "has a range that falls"},
      {"seeds: [1, 1]", "has '1' twice"},
  };
  for (const auto& [line, expected] : cases) {
    const std::string study = "spec: a\n" + line;
    EXPECT_THAT(error_of([&] { study_points(study); }),
                AllOf(HasSubstr("study.yaml:2:"), HasSubstr(expected)));
  }
  EXPECT_THAT(error_of([] { study_points("{spec: a, vary: {qps: [1]}, workloads: [{qps: 2}]}"); }),
              HasSubstr("'--qps' is also varied"));
  EXPECT_THAT(error_of([] { study_points("designs: [{spec: a}, {qps: 2}]"); }),
              HasSubstr("the study has no 'spec'"));
  EXPECT_THAT(error_of([] { study_points("servers: {count: 4}"); }),
              HasSubstr("this is a spec, not a study"));
}

TEST(StudyReader, TheLimitsAreExact) {
  const auto points_of = [](const std::string& keys) {
    return read_study({"study.yaml", "spec: a\n" + keys}, {}).points();
  };
  const auto two_axes = [](int seeds) {
    return fmt::format("vary: {{qps: [1, 2]}}\nseeds: 1-{}", seeds);
  };
  EXPECT_EQ(points_of(two_axes(kMostStudyPoints / 2)), kMostStudyPoints);
  EXPECT_THAT(error_of([&] { points_of(two_axes(kMostStudyPoints / 2 + 1)); }),
              HasSubstr("split the study"));
  EXPECT_THAT(error_of([&] { points_of("seeds: 0-2000000000"); }), HasSubstr("split the study"));

  std::string axes = "vary:\n";
  for (int axis = 0; axis < kMostStudyAxes; ++axis) {
    axes += fmt::format("  env.NCCL_{}: [1]\n", axis);
  }
  EXPECT_EQ(points_of(axes), 1);
  EXPECT_THAT(error_of([&] { points_of(axes + "  qps: [1]"); }), HasSubstr("32 axes"));
}

}  // namespace
}  // namespace railfab
