#include "core/short_names.h"

#include <gtest/gtest.h>

namespace railfab {
namespace {

TEST(ShortNames, OnlyLeadingZerosArePadding) {
  EXPECT_EQ(without_padding("r01-leaf0070"), "r1-leaf70");
  EXPECT_EQ(without_padding("r0-gpu000"), "r0-gpu0");
}

TEST(ShortNames, AnAddressHasNoDomain) {
  EXPECT_EQ(without_domain("gpu01.example.org"), "gpu01");
  EXPECT_EQ(without_domain("10.0.0.1"), "10.0.0.1");
}

}  // namespace
}  // namespace railfab
