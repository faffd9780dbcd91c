#pragma once

// An access token is a JWT with HS256, so that any backend can mint them. The claims are
//   exp     required: seconds since 1970
//   role    required: "host" or "observer"
//   world   required: a world's name, or "*" for all
//   player  optional: the id of the only player whose surroundings may be seen, as a number or as a
//           string of digits
//   radius  optional, only with player: the most metres around that player
//   nbf     optional: not valid before, with a minute of leeway for clocks that differ
//   aud     required by a server that has an audience: that name, or a list that holds it
// A number may be written as text, as .NET does.
// Other claims are ignored.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace mobmind::net {

inline constexpr std::size_t kMaxTokenBytes = 8192;
// RFC 7518 asks for a key as long as the hash. Whoever reads the secret should refuse a shorter
// one.
inline constexpr std::size_t kMinSecretBytes = 32;
inline constexpr std::string_view kEveryWorld = "*";

enum class TokenRole { observer, host };

struct TokenClaims {
  // The time is in seconds since 1970.
  std::int64_t expires_at = 0;
  TokenRole role = TokenRole::observer;
  std::string world;
  std::optional<std::uint64_t> player;
  std::optional<float> radius;
  std::string audience;

  bool allows_world(std::string_view name) const { return world == kEveryWorld || world == name; }
  bool operator==(const TokenClaims&) const = default;
};

struct TokenCheck {
  // They are empty if the token is refused.
  std::optional<TokenClaims> claims;
  // This says why. It holds nothing of the token, so it is safe to log and to send.
  std::string refusal;
  // It is genuine but too old.
  bool expired = false;
  // Another secret may have signed it.
  bool has_wrong_signature = false;
};

// It throws InputError for an empty secret, or for claims that check_token() would refuse.
std::string mint_token(const TokenClaims& claims, std::string_view secret);

// `now` is in seconds since 1970, and an empty audience takes any. It never throws.
TokenCheck check_token(std::string_view token, std::string_view secret, std::int64_t now,
                       std::string_view audience = {});

}  // namespace mobmind::net
