#include "support/program.h"

namespace railfab {
namespace {

using Init = Program;

TEST_F(Init, PipesIntoDesign) {
  const std::string starter = run("init").out;
  EXPECT_EQ(json_of("design -", starter).at("gpus"), 256);
  EXPECT_EQ(json_of("init").at("spec"), starter);
}

TEST_F(Init, NeverOverwrites) {
  EXPECT_EQ(run("init -o new.yaml").exit_code, 0);
  EXPECT_EQ(folder.read("new.yaml"), run("init").out);
  folder.write("old.yaml", "mine");
  EXPECT_EQ(run("init -o old.yaml").exit_code, 2);
  EXPECT_EQ(folder.read("old.yaml"), "mine");
}

}  // namespace
}  // namespace railfab
