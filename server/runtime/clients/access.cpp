#include "runtime/clients/access.h"

#include <algorithm>
#include <ctime>

#include "net/token.h"

namespace mobmind::runtime {

using replication::InterestKind;

bool Grant::allows(const Subscription& subscription) const {
  if (!is_scoped() || subscription.interest == InterestKind::none) return true;
  return subscription.interest == InterestKind::follow && subscription.player == player &&
         subscription.radius <= radius;
}

Subscription Grant::widest() const {
  if (!is_scoped()) return {.interest = InterestKind::world};
  return {.interest = InterestKind::follow, .player = player, .radius = radius};
}

void Access::set_secrets(std::string first, std::string second) {
  const std::lock_guard lock(mutex_);
  secrets_ = {std::move(first), std::move(second)};
}

std::optional<Violation> Access::objection_to(const Grant& grant) const {
  if (!settings_.end_on_expiry || settings_.secret.empty()) return std::nullopt;
  if (std::time(nullptr) >= grant.expires_at)
    return Violation{CloseReason::token_expired, "the token has expired, and was not renewed"};
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(secrets_, grant.signer, std::hash<std::string>()) > 0) return std::nullopt;
  return Violation{CloseReason::token_expired,
                   "the secret that signed the token has been withdrawn"};
}

std::variant<Violation, Grant> Access::check(std::string_view token) const {
  if (settings_.secret.empty()) return Grant{};
  if (token.empty()) return Violation{CloseReason::bad_token, "this server needs a token"};
  std::unique_lock lock(mutex_);
  const std::array<std::string, 2> secrets = secrets_;
  lock.unlock();
  net::TokenCheck check;
  std::size_t signer = 0;
  for (const std::string& secret : secrets) {
    if (secret.empty()) continue;
    check = net::check_token(token, secret, std::time(nullptr), settings_.audience);
    signer = std::hash<std::string>()(secret);
    if (!check.has_wrong_signature) break;
  }
  if (!check.claims) {
    return Violation{check.expired ? CloseReason::token_expired : CloseReason::bad_token,
                     check.refusal};
  }
  const net::TokenClaims& claims = *check.claims;
  Grant grant{.may_host = claims.role == net::TokenRole::host && !claims.player,
              .expires_at = claims.expires_at,
              .signer = signer};
  if (claims.world != net::kEveryWorld) grant.world = claims.world;
  if (claims.player) {
    // Left alone, it would read as no scope at all.
    if (*claims.player == kNoEntity) return Violation{CloseReason::bad_token, "its player is 0"};
    grant.player = *claims.player;
    grant.radius = std::min(claims.radius.value_or(static_cast<float>(settings_.scope_radius)),
                            static_cast<float>(settings_.max_follow_radius));
  }
  return grant;
}

}  // namespace mobmind::runtime
