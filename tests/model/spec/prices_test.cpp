#include "model/spec/prices.h"

#include "support/errors.h"

namespace railfab {
namespace {

TEST(Prices, AreReadAsPeopleWriteThem) {
  for (const auto* text : {"1250.5", "$1,250.50", "US$ 1 250.50", "1250,50", "1.250,50", "1'250.50",
                           "1,250.50 USD", "1.2505k"}) {
    EXPECT_DOUBLE_EQ(parse_price({text}, "it").amount.count, 1250.5) << text;
  }
  EXPECT_EQ(parse_price({"0.125"}, "it").amount, Dollars{0.125});
  EXPECT_EQ(parse_price({"5 (placeholder)"}, "it").basis, PriceBasis::placeholder);
}

TEST(Prices, AreNeverGuessed) {
  for (const auto& [text, cause] : {std::pair{"1.250", "decimals or thousands"},
                                    {"€900", "not in dollars"},
                                    {"-5", "out of range"},
                                    {"1100-1400", "not a number"},
                                    {"$", "not a number"}}) {
    EXPECT_THAT(error_of([&] { parse_price({text}, "it"); }), HasSubstr(cause)) << text;
  }
}

TEST(Prices, AListMayNotContradictItself) {
  Supplies supplies;
  EXPECT_THAT(error_of([&] {
                read_price_list({"p.csv", "Part;Price\nsn5600;$40,000\nSN5600;41000\n"}, supplies);
              }),
              AllOf(HasSubstr("p.csv:3"), HasSubstr("p.csv:2")));
}

}  // namespace
}  // namespace railfab
