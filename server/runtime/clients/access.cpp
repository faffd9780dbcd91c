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

std::variant<Violation, Grant> check_access(const Settings& settings, std::string_view token) {
  if (settings.secret.empty()) return Grant{};
  if (token.empty()) return Violation{CloseReason::bad_token, "this server needs a token"};
  const net::TokenCheck check = net::check_token(token, settings.secret, std::time(nullptr));
  if (!check.claims) {
    return Violation{check.expired ? CloseReason::token_expired : CloseReason::bad_token,
                     check.refusal};
  }
  const net::TokenClaims& claims = *check.claims;
  Grant grant{.may_host = claims.role == net::TokenRole::host && !claims.player};
  if (claims.world != net::kEveryWorld) grant.world = claims.world;
  if (claims.player) {
    // Left alone, it would read as no scope at all.
    if (*claims.player == kNoEntity) return Violation{CloseReason::bad_token, "its player is 0"};
    grant.player = *claims.player;
    grant.radius = std::min(claims.radius.value_or(static_cast<float>(settings.scope_radius)),
                            static_cast<float>(settings.max_follow_radius));
  }
  return grant;
}

}  // namespace mobmind::runtime
