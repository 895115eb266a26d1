#include "core/host_list.h"

#include <fmt/format.h>

#include "support/errors.h"

namespace railfab {
namespace {

TEST(HostList, ExpandsInTheOrderWritten) {
  for (const auto& [list, names] : {
           std::pair{"gpu7", "gpu7"},
           {"gpu[008-010]", "gpu008 gpu009 gpu010"},
           {"gpu[9-10]", "gpu9 gpu10"},
           {"gpu[5, 1-2],login", "gpu5 gpu1 gpu2 login"},
           {"r[1-2]n[1-2].ib", "r1n1.ib r1n2.ib r2n1.ib r2n2.ib"},
           {" b, a\r\nc,", "b a c"},
           {"# rack 1\ngpu1 slots=8 max_slots=8\ngpu2\tslots=8 # new\n", "gpu1 gpu2"},
           {"\ufeffgpu1,\u00a0gpu2\u200b", "gpu1 gpu2"},
           {"['gpu1', 'gpu[2-3]']", "gpu1 gpu2 gpu3"},
           {"[\n  \"gpu1\",\n  \"gpu2\"\n]", "gpu1 gpu2"},
           {"a{08..09},b[1:2]", "a08 a09 b1 b2"},
           {"“gpu[1–2]”", "gpu1 gpu2"},
       }) {
    EXPECT_EQ(fmt::format("{}", fmt::join(expand_host_list({list}, 4), " ")), names);
  }
}

TEST(HostList, RefusalsNameTheCause) {
  for (const auto& row : {
           std::pair{" , ", "names no host"},
           {"gpu[1-2", "not closed"},
           {"gpu[2-1]", "does not rise"},
           {"gpu[a-b]", "'a' where a number belongs"},
           {"gpu[1-2],gpu2", "names gpu2 twice"},
           {"gpu1,GPU1", "names GPU1 twice"},
           {"gpu[1-5]", "more than 4 hosts"},
           {"a[1-999999999]b[1-999999999]", "more than 4 hosts"},
           {"../gpu", "not a host name"},
           {"-gpu", "not a host name"},
       }) {
    EXPECT_THAT(error_of([&] { expand_host_list({row.first, {"--hosts"}}, 4); }),
                AllOf(HasSubstr("--hosts: "), HasSubstr(row.second)));
  }
}

}  // namespace
}  // namespace railfab
