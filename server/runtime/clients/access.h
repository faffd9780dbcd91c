#pragma once

// A grant is what a token allows.

#include <mutex>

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
  // The time is in seconds since 1970, and the signer a hash of the secret.
  std::int64_t expires_at = INT64_MAX;
  std::size_t signer = 0;

  bool is_scoped() const { return player != kNoEntity; }
  bool allows_world(std::string_view name) const { return !world || *world == name; }
  bool allows(const Subscription& subscription) const;
  // It returns all that it allows.
  Subscription widest() const;
};

// Access judges tokens. Any thread may use it.
class Access {
 public:
  explicit Access(const Settings& settings)
      : settings_(settings), secrets_{settings.secret, settings.second_secret} {}

  // A server without a secret grants everything.
  std::variant<Violation, Grant> check(std::string_view token) const;
  // This says why a connection that has this grant must end now, if it must.
  std::optional<Violation> objection_to(const Grant& grant) const;
  // The second may be empty.
  void set_secrets(std::string first, std::string second);

 private:
  const Settings& settings_;
  mutable std::mutex mutex_;
  std::array<std::string, 2> secrets_;
};

}  // namespace mobmind::runtime
