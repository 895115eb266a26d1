#include <gmock/gmock.h>

#include "support/program.h"

namespace railfab {
namespace {

class InitFrom : public Program {
 protected:
  InitFrom() {
    folder.write("leaf1.txt",
                 "LocalPort RemoteDevice RemotePortID Capability RemotePortDescr\n"
                 "Ethernet0 gpu1 eth1 R\nEthernet4 gpu2 =1+1 R\nTotal entries displayed: 2\n");
  }
};

TEST_F(InitFrom, WritesBothFilesOrNeither) {
  folder.write("a-links.csv", "mine");
  EXPECT_NE(run("init --from leaf1.txt -o a.yaml").exit_code, 0);
  EXPECT_FALSE(std::filesystem::exists(folder.path("a.yaml")));
  EXPECT_EQ(folder.read("a-links.csv"), "mine");

  EXPECT_EQ(json_of("init --from leaf1.txt -o b.yaml")["links_output"], "b-links.csv");
  EXPECT_THAT(folder.read("b-links.csv"), ::testing::HasSubstr("gpu2,\"'=1+1\",leaf1"));
  EXPECT_EQ(json_of("design b.yaml")["gpus"], 2);
}

TEST_F(InitFrom, PrintsASpecThatStandsAlone) {
  EXPECT_EQ(json_of("design -", run("init --from leaf1.txt").out)["gpus"], 2);
}

TEST_F(InitFrom, RefusesEvidenceWithoutACable) {
  const Outcome outcome = run("init --from - --json", "nothing\n");
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_EQ(outcome.json()["errors"][0]["code"], "no_cables");
}

}  // namespace
}  // namespace railfab
