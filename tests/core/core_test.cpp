#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "core/base64.h"
#include "core/math.h"
#include "core/name.h"
#include "core/parallel.h"
#include "core/reflect.h"
#include "core/text.h"

namespace mobmind {
namespace {

MOBMIND_ENUM(Sample, first, return_)

TEST(Base64, BothFormsRoundTripAndDamageIsRefused) {
  EXPECT_EQ(to_base64("\xFB\xFF"), "+/8=");
  EXPECT_EQ(to_base64_url("\xFB\xFF"), "-_8");
  for (std::string bytes; bytes.size() < 9; bytes += '\xFB') {
    EXPECT_EQ(from_base64(" " + to_base64(bytes) + "\r\n"), bytes);
    EXPECT_EQ(from_base64(to_base64_url(bytes)), bytes);
  }
  for (const char* damaged : {"AA?A", "AAA\xC3", "?"}) EXPECT_FALSE(from_base64(damaged));
}

TEST(Math, YawZeroFacesZAndNinetyFacesXExactly) {
  EXPECT_EQ(direction_of(0), Vec2(0, 1));
  EXPECT_EQ(direction_of(90), Vec2(1, 0));
  EXPECT_EQ(direction_of(-90), Vec2(-1, 0));
  EXPECT_EQ(yaw_of({0, -2}), 180);
}

TEST(Math, OwnTrigonometryAgreesWithTheLibrary) {
  for (int tenth = -7300; tenth < 7300; tenth += 7) {
    const float yaw = static_cast<float>(tenth) / 10;
    const double radians = yaw * std::numbers::pi / 180;
    ASSERT_NEAR(direction_of(yaw).x, std::sin(radians), 2e-6) << yaw;
    ASSERT_NEAR(direction_of(yaw).y, std::cos(radians), 2e-6) << yaw;
    ASSERT_NEAR(yaw_between(yaw, yaw_of(direction_of(yaw))), 0, 1e-3) << yaw;
  }
}

TEST(Math, SegmentEntersABoxOnlyWithinItsLength) {
  const Box box{{1, 0, 0}, {2, 1, 1}};
  EXPECT_EQ(segment_enters(box, {0, 0.5, 0.5}, {4, 0.5, 0.5}), 0.25F);
  EXPECT_FALSE(segment_enters(box, {0, 0.5, 0.5}, {0.9, 0.5, 0.5}));
  EXPECT_FALSE(segment_enters(box, {0, 2, 0.5}, {4, 2, 0.5}));
}

TEST(Reflect, KeywordsLoseTheirUnderscore) {
  EXPECT_EQ(name_of(Sample::return_), "return");
  EXPECT_EQ(value_named<Sample>("first"), Sample::first);
  EXPECT_FALSE(value_named<Sample>("second"));
}

TEST(Name, EqualTextIsTheSameName) {
  EXPECT_EQ(Name(std::string("ghoul")), Name("ghoul"));
  EXPECT_NE(Name("ghoul"), Name("imp"));
  EXPECT_TRUE(Name("").empty());
}

TEST(Text, OverlongSurrogateAndCutCharactersAreNotUtf8) {
  using namespace std::string_literals;
  for (const std::string& saved :
       {"\xC3\xBC\xF0\x9F\x90\xBA"s, "\xEF\xBB\xBF\xC3\xBC\xF0\x9F\x90\xBA"s,
        "\xFF\xFE\xFC\x00\x3D\xD8\x3A\xDC"s, "\xFE\xFF\x00\xFC\xD8\x3D\xDC\x3A"s}) {
    EXPECT_EQ(as_utf8(saved), "\xC3\xBC\xF0\x9F\x90\xBA");
  }
  EXPECT_EQ(as_utf8("# caf\xE9"), "# caf\xE9");
  EXPECT_TRUE(is_valid_utf8({}));
  EXPECT_TRUE(is_valid_utf8("gr\xC3\xBCn \xF0\x9F\x90\xBA"));
  for (const char* bad : {"\xC0\xAF", "\xE0\x80\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xC3"}) {
    EXPECT_FALSE(is_valid_utf8(bad));
  }
}

TEST(Text, QuotingKeepsUsersTextOnOneShortLine) {
  EXPECT_EQ(quote("a\n\"b\"\xFF"), R"("a\x0a\"b\"\xff")");
  EXPECT_EQ(quote(std::string(500, 'x')), '"' + std::string(80, 'x') + "...\"");
}

TEST(Workers, RunEveryTaskOnceAndPassOnAnException) {
  for (const auto backend : {Workers::Backend::tbb, Workers::Backend::plain_threads}) {
    const Workers workers(2, backend);
    std::atomic<std::size_t> sum = 0;
    workers.run(10, [&](std::size_t outer) {
      workers.run(10, [&](std::size_t inner) { sum += outer * 10 + inner; });
    });
    EXPECT_EQ(sum, 4950);
    EXPECT_THROW(workers.run(4, [](std::size_t) { throw std::runtime_error("task"); }),
                 std::runtime_error);
  }
}

}  // namespace
}  // namespace mobmind
