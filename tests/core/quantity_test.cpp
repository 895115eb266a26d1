#include "core/quantity.h"

#include "support/errors.h"

namespace railfab {
namespace {

TEST(Quantity, SpeedsAsPeopleWriteThem) {
  for (const auto* text :
       {"400G", "400g", "400 Gbps", "400GbE", "400GE", "400 Gb/s", "400 Gbit/s", "400", "0.4T",
        "400000M", "NDR", "50 GB/s", "400 Gb/sec", "50 GByte/s", "400 Gbits", "400\u00a0Gbps"}) {
    EXPECT_EQ(parse_bit_rate({text}, "speed"), gbps(400)) << text;
  }
  for (const auto* text : {"", "fast", "400X", "-400G", "0", "nan", "1e30", "400000000000"}) {
    EXPECT_THAT(error_of([&] { parse_bit_rate({text}, "speed"); }), HasSubstr("speed is")) << text;
  }
}

TEST(Quantity, APointBeforeAUnitMayMarkThousands) {
  EXPECT_THAT(error_of([] { parse_bit_rate({"1.600G"}, "it"); }), HasSubstr("or thousands"));
  EXPECT_THAT(error_of([] { parse_size({"1.500 MB"}, "it"); }), HasSubstr("or thousands"));
  EXPECT_EQ(parse_bit_rate({"1.6T"}, "it"), gbps(1600));
  EXPECT_EQ(parse_size({"1.125K"}, "it").count, 1152);
  EXPECT_EQ(parse_size({"1.500e3"}, "it").count, 1500);
}

TEST(Quantity, SizesAreBinary) {
  for (const auto* text : {"8G", "8GB", "8GiB", "8 gib", "8Gi", "8.589.934.592", "8589934592 bytes",
                           "8192M", "8589934592", "8,589,934,592"}) {
    EXPECT_EQ(parse_size({text}, "size").count, 8589934592) << text;
  }
  EXPECT_EQ(parse_size({"1.5K"}, "size").count, 1536);
  for (const auto* text :
       {"0", "-1", "8Q", "1.5", "1,5M", "0,500G", "1024,500K", "16.000", "1e30"}) {
    EXPECT_THAT(error_of([&] { parse_size({text}, "size"); }), HasSubstr("size is")) << text;
  }
}

TEST(Quantity, RatiosComeInLowestTerms) {
  for (const auto* text : {"3:1", "3 : 1", "48:16", "3", "1.5:0.5", "3 to 1"}) {
    EXPECT_EQ(parse_ratio({text}, "ratio"), (Ratio{3, 1})) << text;
  }
  EXPECT_EQ(parse_ratio({"1.5:1"}, "ratio"), (Ratio{3, 2}));
  for (const auto* text : {"0:1", "3:0", "3:", "3:1:1", "-3:1", "high"}) {
    EXPECT_THAT(error_of([&] { parse_ratio({text}, "ratio"); }), HasSubstr("not a ratio")) << text;
  }
}

TEST(Quantity, ABase60RatioIsNamed) {
  EXPECT_THAT(error_of([] { parse_ratio({"181"}, "ratio"); }),
              AllOf(HasSubstr("YAML 1.1"), HasSubstr("\"3:1\"")));
  EXPECT_EQ(parse_ratio({"60"}, "ratio"), (Ratio{60, 1}));
}

TEST(Quantity, WholeNumbers) {
  const auto parse = [](const char* text) { return parse_integer({text}, "n", {1, 100000}); };
  for (const auto* text : {"4096", "4,096", "4_096", "4 096", "4096.0", "+4096", "4\u202f096",
                           "4’096", "409.6e1", "04096"}) {
    EXPECT_EQ(parse(text), 4096) << text;
  }
  EXPECT_THAT(error_of([&] { parse("4.000"); }), HasSubstr("decimals or thousands"));
  EXPECT_THAT(error_of([&] { parse("4,5"); }), HasSubstr("not a whole number"));
  EXPECT_THAT(error_of([&] { parse("4.5"); }), HasSubstr("not a whole number"));
  EXPECT_THAT(error_of([&] { parse("99999999999999999999"); }), HasSubstr("from 1 to 100000"));
}

}  // namespace
}  // namespace railfab
