#include "net/token.h"

#include <fmt/core.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/base64.h"
#include "core/input_error.h"
#include "core/limits.h"
#include "core/text.h"

namespace mobmind::net {

namespace {

using Json = nlohmann::json;

// JavaScript cannot hold a larger number exactly.
constexpr std::uint64_t kLargestExactId = (std::uint64_t{1} << 53U) - 1;

Json decode(std::string_view part) {
  return Json::parse(from_base64(part).value_or(""), nullptr, false);
}

std::string signature_of(std::string_view text, std::string_view secret) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  if (HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
           reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data(),
           &size) == nullptr) {
    return {};
  }
  return to_base64_url({reinterpret_cast<const char*>(digest.data()), size});
}

// The comparison takes constant time, so that it gives away nothing about the right signature.
bool is_signed(std::string_view text, std::string_view signature, std::string_view secret) {
  const std::string expected = signature_of(text, secret);
  return !signature.empty() && signature.size() == expected.size() &&
         CRYPTO_memcmp(signature.data(), expected.data(), expected.size()) == 0;
}

bool has_token_shape(std::string_view token) {
  constexpr std::string_view kAlphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.";
  return token.find_first_not_of(kAlphabet) == std::string_view::npos &&
         std::count(token.begin(), token.end(), '.') == 2;
}

bool has_text(const Json& object, const char* key, std::string_view text) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() &&
         found->get_ref<const std::string&>() == text;
}

// It returns 0 if it is no id.
std::uint64_t id_of(const Json& value) {
  if (value.is_number_unsigned()) return value.get<std::uint64_t>();
  if (!value.is_string()) return 0;
  const auto& text = value.get_ref<const std::string&>();
  std::uint64_t id = 0;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), end, id).ptr == end ? id : 0;
}

std::optional<double> number_of(const Json& value) {
  if (value.is_number()) return value.get<double>();
  if (!value.is_string()) return std::nullopt;
  const auto& text = value.get_ref<const std::string&>();
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_whole = error == std::errc() && end == text.data() + text.size();
  return is_whole && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> seconds_of(const Json& value) {
  constexpr double kFarthest = 9e18;
  const std::optional<double> number = number_of(value);
  if (!number) return std::nullopt;
  return static_cast<std::int64_t>(std::clamp(*number, -kFarthest, kFarthest));
}

bool names(const Json& audiences, std::string_view audience) {
  const auto is_it = [&](const Json& name) {
    return name.is_string() && name.get_ref<const std::string&>() == audience;
  };
  return audiences.is_array() ? std::any_of(audiences.begin(), audiences.end(), is_it)
                              : is_it(audiences);
}

TokenCheck refuse(std::string why) { return {.refusal = std::move(why)}; }

TokenCheck read_claims(Json body, std::int64_t now, std::string_view audience) {
  constexpr std::int64_t kLeewaySeconds = 60;
  if (!body.is_object()) return refuse("the token's claims are not a JSON object");
  if (!audience.empty() && !names(body["aud"], audience)) {
    return refuse("the token's \"aud\" does not name this server");
  }
  TokenClaims claims{.audience = std::string(audience)};
  const std::optional<std::int64_t> expiry = seconds_of(body["exp"]);
  if (!expiry) return refuse("the token needs \"exp\", in seconds since 1970");
  claims.expires_at = *expiry;
  if (now >= claims.expires_at) return {.refusal = "the token has expired", .expired = true};
  if (body.contains("nbf") && now < seconds_of(body["nbf"]).value_or(INT64_MAX) - kLeewaySeconds) {
    return refuse("the token is not valid yet (\"nbf\")");
  }
  if (has_text(body, "role", "host")) {
    claims.role = TokenRole::host;
  } else if (!has_text(body, "role", "observer")) {
    return refuse(R"(the token needs "role": "host" or "observer")");
  }
  if (body["world"].is_string()) claims.world = body["world"].get<std::string>();
  if (claims.world.empty()) return refuse(R"(the token needs "world": a name, or "*")");
  // A null is refused too: a backend's missing variable must not widen the scope.
  if (body.contains("player")) {
    claims.player = id_of(body["player"]);
    if (claims.player == 0U) return refuse("the token's \"player\" is not an id");
  }
  if (body.contains("radius")) {
    const double radius = number_of(body["radius"]).value_or(0);
    if (radius > 0 && radius <= limits::kRange) claims.radius = static_cast<float>(radius);
    if (!(claims.radius > 0.0F)) {
      return refuse(
          fmt::format("the token's \"radius\" must be above 0 and at most {}", limits::kRange));
    }
    if (!claims.player) return refuse(R"(the token's "radius" needs a "player")");
  }
  return {.claims = std::move(claims)};
}

}  // namespace

std::string mint_token(const TokenClaims& claims, std::string_view secret) {
  if (secret.empty()) throw InputError("the secret is empty");
  if (!is_valid_utf8(claims.world)) throw InputError("the world's name is not UTF-8");
  if (!is_valid_utf8(claims.audience)) throw InputError("the audience is not UTF-8");
  Json body;
  body["exp"] = claims.expires_at;
  body["role"] = claims.role == TokenRole::host ? "host" : "observer";
  body["world"] = claims.world;
  if (claims.player) body["player"] = *claims.player;
  if (claims.player > kLargestExactId) body["player"] = std::to_string(*claims.player);
  if (claims.radius) body["radius"] = *claims.radius;
  if (!claims.audience.empty()) body["aud"] = claims.audience;
  std::string token =
      to_base64_url(R"({"alg":"HS256","typ":"JWT"})") + '.' + to_base64_url(body.dump());
  token += '.' + signature_of(token, secret);
  const TokenCheck check = check_token(token, secret, INT64_MIN);
  if (!check.claims) throw InputError(check.refusal);
  return token;
}

TokenCheck check_token(std::string_view token, std::string_view secret, std::int64_t now,
                       std::string_view audience) {
  if (secret.empty()) return refuse("the server has no secret to check a token with");
  if (token.empty()) return refuse("a token is needed");
  if (token.size() > kMaxTokenBytes) {
    return refuse(fmt::format("the token is longer than {} bytes", kMaxTokenBytes));
  }
  if (!has_token_shape(token)) return refuse("the token is not a JWT");
  const std::size_t header_end = token.find('.');
  const std::size_t body_end = token.rfind('.');
  const Json header = decode(token.substr(0, header_end));
  if (!header.is_object()) return refuse("the token is not a JWT");
  if (!has_text(header, "alg", "HS256")) return refuse("the token must be signed with HS256");
  if (header.contains("crit")) return refuse("the token needs an unknown extension (\"crit\")");
  if (!is_signed(token.substr(0, body_end), token.substr(body_end + 1), secret)) {
    return {.refusal = "the token's signature is wrong", .has_wrong_signature = true};
  }
  return read_claims(decode(token.substr(header_end + 1, body_end - header_end - 1)), now,
                     audience);
}

}  // namespace mobmind::net
