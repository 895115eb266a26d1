#include "model/spec/env_file.h"

#include "support/errors.h"

namespace railfab {
namespace {

std::string variables_set_by(const std::string& text) {
  Warnings warnings;
  std::string all;
  for (const EnvironmentVariable& variable : read_env_file({"env", text}, warnings)) {
    all += variable.name + '=' + variable.value.value + ' ';
  }
  return all;
}

TEST(EnvFile, FindsAssignmentsWhereLaunchersTakeThem) {
  for (const char* text : {
           "srun --export=ALL,NCCL_A=4,NCCL_B=x,y ./test\n",
           "srun --export ALL,NCCL_A=4,NCCL_B=x,y\n",
           "docker run --env=NCCL_A=4 -e NCCL_B=x,y\\\n  image\n",
           "mpirun -x NCCL_DEBUG -x NCCL_A=4 \\\n  -x NCCL_B=x,y\n",
           "\"Env\": [\n  \"NCCL_A=4\",\n  \"NCCL_B=x,y\"\n]\n",
           "$ env | grep NCCL_\n\x1b[01;31m\x1b[KNCCL_\x1b[m\x1b[KA=4\ngpu01: NCCL_B=x,y\n",
           "me@head:~$ export NCCL_A=“4”\n\u200bNCCL_B=x,y\n[ -n \"${NCCL_C}\" ]\n",
       }) {
    EXPECT_EQ(variables_set_by(text), "NCCL_A=4 NCCL_B=x,y ") << text;
  }
}

TEST(EnvFile, RefusesASettingThatItWouldPassOver) {
  for (const std::string line :
       {"setenv NCCL_A 4", "ENV NCCL_A 4", "- name: NCCL_A", R"("NCCL_A": "4",)",
        R"(os.environ["NCCL_A"] = "4")", ": ${NCCL_A:=4}",
        "gpu01:7:7 [0] NCCL INFO NCCL_A set by environment to 4."}) {
    EXPECT_THAT(error_of([&] { variables_set_by("NCCL_B=1\n" + line); }),
                AllOf(HasSubstr("env:2: "), HasSubstr("is not NAME=VALUE")));
  }
}

TEST(EnvFile, HasALimit) {
  std::string text;
  for (int number = 0; number < 1001; ++number) {
    text += "NCCL_" + std::to_string(number) + "=1\n";
  }
  EXPECT_THAT(error_of([&] { variables_set_by(text); }),
              HasSubstr("env:1001: the file sets over 1,000 variables"));
}

}  // namespace
}  // namespace railfab
