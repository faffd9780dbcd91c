#pragma once

// An access token is a JWT with HS256, so that any backend can mint them. The claims are
//   exp     required: seconds since 1970
//   role    required: "host" or "observer"
//   world   required: a world's name, or "*" for all
//   player  optional: the id of the only player whose surroundings may be seen, as a number or as a
//           string of digits
//   radius  optional, only with player: the most metres around that player
//   nbf     optional: not valid before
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
};

// It throws InputError for an empty secret, or for claims that check_token() would refuse.
std::string mint_token(const TokenClaims& claims, std::string_view secret);

// `now` is in seconds since 1970. It never throws.
TokenCheck check_token(std::string_view token, std::string_view secret, std::int64_t now);

}  // namespace mobmind::net
