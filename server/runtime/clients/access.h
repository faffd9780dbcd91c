#pragma once

#include "runtime/settings.h"
#include "runtime/wire/decoding.h"

namespace mobmind::runtime {

// What a token allows.
struct Grant {
  bool may_host = true;
  // Unset allows every world.
  std::optional<std::string> world;
  // Set, it allows only this player's surroundings.
  EntityId player = kNoEntity;
  float radius = 0;

  bool is_scoped() const { return player != kNoEntity; }
  bool allows_world(std::string_view name) const { return !world || *world == name; }
  bool allows(const Subscription& subscription) const;
  // All that it allows.
  Subscription widest() const;
};

// A server without a secret grants everything.
std::variant<Violation, Grant> check_access(const Settings& settings, std::string_view token);

}  // namespace mobmind::runtime
