#include "core/checksum.h"

#include <gtest/gtest.h>

namespace railfab {
namespace {

using namespace std::string_view_literals;

// RFC 1071, section 3, sums these bytes to ddf2.
TEST(InternetChecksum, IsTheComplementOfTheSum) {
  EXPECT_EQ(internet_checksum("\x00\x01\xf2\x03\xf4\xf5\xf6\xf7"sv), 0xffff - 0xddf2);
  EXPECT_EQ(internet_checksum("\x12\x34\x56"sv), 0xffff - 0x6834);
  EXPECT_EQ(internet_checksum("\xff\xff"sv), 0);
}

}  // namespace
}  // namespace railfab
