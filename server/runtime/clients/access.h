#pragma once

// A grant is what a token allows.

#include "runtime/settings.h"
#include "runtime/wire/decoding.h"

namespace mobmind::runtime {

struct Grant {
  bool may_host = true;
  // If it is unset, every world is allowed.
  std::optional<std::string> world;
  // If it is set, only this player's surroundings are allowed.
  EntityId player = kNoEntity;
  float radius = 0;

  bool is_scoped() const { return player != kNoEntity; }
  bool allows_world(std::string_view name) const { return !world || *world == name; }
  bool allows(const Subscription& subscription) const;
  // It returns all that it allows.
  Subscription widest() const;
};

// A server without a secret grants everything.
std::variant<Violation, Grant> check_access(const Settings& settings, std::string_view token);

}  // namespace mobmind::runtime
