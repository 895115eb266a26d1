#include "core/instant.h"

#include "support/errors.h"

namespace railfab {
namespace {

// date -u -d '2026-03-03 14:00' +%s
constexpr Instant kTuesday{Seconds{1'772'546'400}};

TEST(Instant, ReadsTheUsualSpellings) {
  for (const char* text :
       {"2026-03-03T14:00:00Z", "2026-03-03T14:00:00.250Z", "2026-03-03T14:00Z",
        "2026-03-03 15:00:00+01:00", "2026-03-03 09:00 -0500", "2026-03-03 14:00 UTC", "1772546400",
        "1772546400000", "2026-03-03t14:00z", "2026-03-03-14:00 GMT",
        "2026‑03‑03\u00a014:00:00,25Z", " 1772546400.0 "}) {
    EXPECT_EQ(instant_in(text), kTuesday) << text;
  }
  EXPECT_EQ(to_text(kTuesday), "2026-03-03T14:00:00Z");
}

TEST(Instant, RefusesWhatIsNoTimeOrIsAmbiguous) {
  for (const char* text :
       {"", "2026", "20260303", "03/04/2026", "2026-02-30", "26-03-03", "nan", "2026-03-03 14",
        "2026-03-03 14:00 CET", "2026-03-03 2:00 pm", "tuesday"}) {
    EXPECT_EQ(instant_in(text), std::nullopt) << text;
  }
  EXPECT_THAT(error_of([] { parse_instant({"tuesday", {"--before"}}, "--before", kTuesday); }),
              AllOf(HasSubstr("'tuesday'"), HasSubstr("now-2d")));
}

TEST(Instant, CountsBackFromNow) {
  EXPECT_EQ(parse_instant({"now"}, "", kTuesday), kTuesday);
  EXPECT_EQ(parse_instant({"now-2d"}, "", kTuesday), kTuesday - std::chrono::hours{48});
  EXPECT_EQ(parse_instant({"NOW-90m"}, "", kTuesday), kTuesday - std::chrono::minutes{90});
  EXPECT_EQ(parse_instant({"now – 2 h"}, "", kTuesday), kTuesday - std::chrono::hours{2});
  EXPECT_THAT(error_of([] { parse_instant({"now-1e30d"}, "it", kTuesday); }), HasSubstr("no time"));
}

}  // namespace
}  // namespace railfab
