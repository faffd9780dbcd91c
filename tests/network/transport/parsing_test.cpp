// The transport's plain classes, and tokens.

#include <gtest/gtest.h>
#include <openssl/hmac.h>

#include <array>
#include <random>

#include "core/input_error.h"
#include "net/frame_reader.h"
#include "net/listener.h"
#include "net/token.h"
#include "net/websocket.h"
#include "net/websocket_handshake.h"
#include "network/transport/peer.h"

namespace mobmind::testing {
namespace {

using namespace net;
using Strings = std::vector<std::string>;

template <class Reader, class Wrap, class Payload>
void expect_any_cuts_give_the_same_frames(Wrap wrap, Payload payload_of) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    Strings sent;
    std::string stream;
    for (char c = 'a'; c <= 'z'; ++c) {
      stream += wrap(sent.emplace_back(frame_of(std::string(1 + random() % (2U << seed % 13), c))));
    }
    Reader reader(8192);
    Strings got;
    for (Bytes rest = bytes_of(stream); !rest.empty();) {
      Bytes piece =
          rest.first(std::min<std::size_t>(rest.size(), 1 + random() % (1U << seed % 15)));
      rest = rest.subspan(piece.size());
      while (reader.read(piece) == Reader::Status::frame) {
        const Bytes frame = payload_of(reader);
        ASSERT_EQ(reinterpret_cast<std::uintptr_t>(frame.data()) % kFrameAlignment, 0U);
        got.emplace_back(frame.begin(), frame.end());
      }
      ASSERT_TRUE(piece.empty()) << "seed " << seed;
    }
    ASSERT_TRUE(got == sent) << "seed " << seed;
  }
}

TEST(FrameReader, GivesTheSameAlignedFramesHoweverTheStreamIsCut) {
  expect_any_cuts_give_the_same_frames<FrameReader>(
      [](const std::string& frame) { return frame; },
      [](const FrameReader& reader) { return reader.frame(); });
}

TEST(FrameReader, RefusesFromThePrefixAndStaysRefused) {
  FrameReader reader(100);
  const std::string stream = "\xFF\xFF\xFF\xFF" + frame_of("fine");
  Bytes prefix = bytes_of(stream).first(4);
  EXPECT_EQ(reader.read(prefix), FrameReader::Status::too_large);
  EXPECT_EQ(reader.claimed_bytes(), UINT32_MAX);
  Bytes rest = bytes_of(stream).subspan(4);
  EXPECT_EQ(reader.read(rest), FrameReader::Status::too_large);
}

TEST(WebSocketReader, JoinsFragmentsAroundControlFramesHoweverTheStreamIsCut) {
  expect_any_cuts_give_the_same_frames<WebSocketReader>(
      [](const std::string& frame) {
        return websocket_frame(frame.substr(0, 3), 0x02) + websocket_frame("pong", 0x8A) +
               websocket_frame(frame.substr(3), 0x00) + websocket_frame("", 0x80);
      },
      [](const WebSocketReader& reader) { return reader.payload(); });
}

WebSocketReader::Status first_status(const std::string& stream) {
  Bytes input = bytes_of(stream);
  return WebSocketReader(100).read(input);
}

TEST(WebSocketReader, RefusesAllButOneFrameInOneBinaryMessage) {
  const std::string frame = frame_of("abc");
  for (const std::string& stream :
       {websocket_frame(frame, 0x81), websocket_frame(frame, 0x83), websocket_frame(frame, 0xC2),
        websocket_frame(frame, 0x80), websocket_frame("a", 0x02) + websocket_frame(frame),
        websocket_frame(frame + frame), websocket_frame("abc"), websocket_frame(frame.substr(0, 6)),
        websocket_frame(""), websocket_frame("ping", 0x09), "\x82\x07" + frame}) {
    EXPECT_EQ(first_status(stream), WebSocketReader::Status::malformed)
        << ::testing::PrintToString(stream);
  }
}

TEST(WebSocketReader, FragmentsCountTogetherTowardTheLimit) {
  const std::string part(60, 'x');
  EXPECT_EQ(first_status(websocket_frame(part, 0x02) + websocket_frame(part, 0x00)),
            WebSocketReader::Status::too_large);
}

std::string response_to(const std::string& request) {
  WebSocketHandshake handshake;
  Bytes input = bytes_of(request);
  handshake.read(input);
  return handshake.response();
}

TEST(WebSocketHandshake, AnswersTheStandardsExampleAndLeavesWhatFollows) {
  const std::string stream = upgrade_request() + "next";
  WebSocketHandshake handshake;
  Bytes input = bytes_of(stream);
  EXPECT_EQ(handshake.read(input), WebSocketHandshake::Status::accepted);
  EXPECT_NE(handshake.response().find("Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n"),
            std::string::npos);
  EXPECT_EQ(input.size(), 4U);
}

TEST(WebSocketHandshake, RefusesWithTheRightStatus) {
  const auto changed = [](const std::string& from, const std::string& to) {
    std::string request = upgrade_request();
    return response_to(request.replace(request.find(from), from.size(), to)).substr(9, 3);
  };
  EXPECT_EQ(changed("HTTP/1.1", "HTTP/1.0"), "400");
  EXPECT_EQ(changed("Host:", "Host :"), "400");
  EXPECT_EQ(changed("Host:", "Guest:"), "400");
  EXPECT_EQ(changed("ZQ==", "ZQ"), "400");
  EXPECT_EQ(changed("UPGRADE", "Other"), "426");
  EXPECT_EQ(changed("13", "8"), "426");
  EXPECT_EQ(changed("/any", std::string(WebSocketHandshake::kMaxRequestBytes, '/')), "431");
  EXPECT_EQ(changed("Host:", "Origin: http://localhost\r\nOrigin: http://b.example\r\nHost:"),
            "403");
  EXPECT_EQ(changed("Host:", "Origin: https://mobs.example\r\nHost:"), "101");
}

TEST(Origins, OnlyLoopbackTheSameHostAndTheListAreAllowed) {
  const Strings listed{"https://Game.example:443/"};
  for (const char* origin : {"http://localhost:5173", "http://127.0.0.1", "https://[::1]:8",
                             "http://MOBS.example:7780", "https://game.example"}) {
    EXPECT_TRUE(is_origin_allowed(origin, "mobs.example:7777", listed, false)) << origin;
  }
  for (const char* origin :
       {"null", "", "file://", "http://game.example", "https://game.example:8443",
        "http://localhost.other.example", "http://127.0.0.1.other.example", "http://[::1",
        "http://mobs.example.other.example", "http://localhost:1@other.example",
        "ftp://localhost"}) {
    EXPECT_FALSE(is_origin_allowed(origin, "mobs.example:7777", listed, false)) << origin;
  }
  EXPECT_TRUE(is_origin_allowed("null", "mobs.example", Strings{"*"}, false));
}

TEST(Origins, AServerOnLoopbackDoesNotTrustTheHostHeader) {
  EXPECT_FALSE(is_origin_allowed("http://other.example", "other.example:7777", {}, true));
}

TEST(Addresses, OnlyLoopbackIsLoopback) {
  for (const char* address : {"localhost", "127.0.0.1", "127.9.9.9", "::1", "[::1]"}) {
    EXPECT_TRUE(is_loopback(address)) << address;
  }
  for (const char* address : {"", "0.0.0.0", "::", "192.0.2.1", "127.example"}) {
    EXPECT_FALSE(is_loopback(address)) << address;
  }
}

constexpr std::string_view kSecret = "0123456789abcdef0123456789abcdef";
constexpr std::int64_t kNow = 1000;

std::string base64_url(Bytes bytes) {
  std::vector<unsigned char> plain(bytes.size() * 2 + 4);
  plain.resize(EVP_EncodeBlock(plain.data(), bytes.data(), static_cast<int>(bytes.size())));
  std::string text;
  for (const unsigned char c : plain) {
    if (c != '=') text += static_cast<char>(c == '+' ? '-' : c == '/' ? '_' : c);
  }
  return text;
}

std::string signed_token(std::string_view claims, std::string_view header = R"({"alg":"HS256"})") {
  const std::string text = base64_url(bytes_of(header)) + '.' + base64_url(bytes_of(claims));
  std::array<std::uint8_t, 32> digest{};
  HMAC(EVP_sha256(), kSecret.data(), kSecret.size(), bytes_of(text).data(), text.size(),
       digest.data(), nullptr);
  return text + '.' + base64_url(digest);
}

std::string refusal_of(const std::string& token) {
  return check_token(token, kSecret, kNow).refusal;
}

TEST(Tokens, AMintedTokenGivesItsClaimsBack) {
  for (const TokenClaims& claims :
       {TokenClaims{2000, TokenRole::host, "*"}, TokenClaims{2000, TokenRole::observer, "höhle", 7},
        TokenClaims{2000, TokenRole::observer, "a", UINT64_MAX, 0.1F}}) {
    EXPECT_EQ(check_token(mint_token(claims, kSecret), kSecret, kNow).claims, claims);
  }
}

TEST(Tokens, OneMadeByPyJwtIsAccepted) {
  const char* token =
      "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9."
      "eyJleHAiOjIwMDAsInJvbGUiOiJvYnNlcnZlciIsIndvcmxkIjoiY3J5cHQiLCJwbGF5ZXIiOiIxODQ0Njc0NDA3Mzcw"
      "OTU1MTYxNSIsInJhZGl1cyI6MTIuNSwic3ViIjoiXHUwMGU5In0."
      "tdLSK2nVGa8dt0OvmX9VkJvvsSe2VWdPGyCHltmNKzY";
  EXPECT_EQ(check_token(token, kSecret, kNow).claims,
            (TokenClaims{2000, TokenRole::observer, "crypt", UINT64_MAX, 12.5F}));
}

TEST(Tokens, ExpireAtTheirSecond) {
  const std::string token = mint_token({2000, TokenRole::host, "*"}, kSecret);
  EXPECT_TRUE(check_token(token, kSecret, 1999).claims);
  EXPECT_FALSE(check_token(token, kSecret, 2000).claims);
  EXPECT_TRUE(check_token(token, kSecret, 2000).expired);
  EXPECT_FALSE(check_token(token, "another secret", 2000).expired);
}

TEST(Tokens, AnyChangedOrMissingCharacterIsRefused) {
  const std::string token = mint_token({2000, TokenRole::observer, "crypt", 7}, kSecret);
  for (std::size_t i = 0; i < token.size(); ++i) {
    EXPECT_NE(refusal_of(token.substr(0, i)), "") << i;
    for (const char c : {'A', 'B', '.', '=', '\0', '\xFF'}) {
      std::string changed = token;
      changed[i] = c;
      EXPECT_EQ(refusal_of(changed).empty(), changed == token) << i;
    }
  }
  EXPECT_FALSE(check_token(token, "", kNow).claims);
}

TEST(Tokens, OnlyHs256IsAccepted) {
  const std::string_view claims = R"({"exp":2000,"role":"host","world":"*"})";
  EXPECT_EQ(refusal_of(signed_token(claims)), "");
  for (const char* header : {R"({"alg":"none"})", R"({"alg":"HS512"})", R"({"alg":"RS256"})",
                             R"({"alg":"hs256"})", R"({"alg":1})", "{}"}) {
    const std::string token = signed_token(claims, header);
    EXPECT_EQ(refusal_of(token), "the token must be signed with HS256") << header;
    EXPECT_NE(refusal_of(token.substr(0, token.rfind('.') + 1)), "") << header;
  }
}

TEST(Tokens, OneFromDotNetHasNumbersAsTextAndAClockThatIsAhead) {
  const std::string token = signed_token(
      R"({"exp":"2000","nbf":1060,"role":"observer","world":"a","player":"7","radius":"12.5"})");
  EXPECT_EQ(check_token(token, kSecret, kNow).claims,
            (TokenClaims{2000, TokenRole::observer, "a", 7, 12.5F}));
}

TEST(Tokens, MustNameTheAudienceOfAServerThatHasOne) {
  const auto is_taken = [](const std::string& more, std::string_view audience) {
    const std::string token = signed_token(R"({"exp":2000,"role":"host","world":"*")" + more + "}");
    return check_token(token, kSecret, kNow, audience).claims.has_value();
  };
  EXPECT_TRUE(is_taken(R"(,"aud":"mobs")", "mobs"));
  EXPECT_TRUE(is_taken(R"(,"aud":["shop","mobs"])", "mobs"));
  EXPECT_TRUE(is_taken(R"(,"aud":"shop")", ""));
  EXPECT_FALSE(is_taken(R"(,"aud":"shop")", "mobs"));
  EXPECT_FALSE(is_taken("", "mobs"));
}

TEST(Tokens, ABadClaimIsRefusedByName) {
  const std::pair<std::string, std::string> cases[] = {{"exp", "null"},
                                                       {"exp", R"("inf")"},
                                                       {"nbf", "1061"},
                                                       {"nbf", "null"},
                                                       {"role", R"("admin")"},
                                                       {"world", "7"},
                                                       {"world", R"("")"},
                                                       {"player", "null"},
                                                       {"player", "0"},
                                                       {"player", "-1"},
                                                       {"player", "1.5"},
                                                       {"player", R"("7x")"},
                                                       {"radius", "0"},
                                                       {"radius", "1e9"},
                                                       {"radius", "1e-90"},
                                                       {"radius", R"("far")"},
                                                       {"player", "18446744073709551616"}};
  for (const auto& bad : cases) {
    const std::string claims = R"({"exp":2000,"role":"host","world":"*","player":1,")" + bad.first +
                               "\":" + bad.second + '}';
    EXPECT_NE(refusal_of(signed_token(claims)).find('"' + bad.first + '"'), std::string::npos)
        << claims;
  }
  EXPECT_NE(refusal_of(signed_token(R"({"role":"host","world":"*"})")), "");
  EXPECT_NE(refusal_of(signed_token("[]")), "");
  EXPECT_THROW(mint_token({2000, TokenRole::observer, "*", {}, 5.0F}, kSecret), InputError);
}

}  // namespace
}  // namespace mobmind::testing
