#pragma once

// A replica is a client's copy of the entities and fixtures in its area of interest.

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "mobmind/types.h"

namespace mobmind::client {

// This is a move target in force. See MoveTarget in the schema.
struct Motion {
  Tick start = 0;
  Vec3 at;
  Vec3 to;
  std::vector<Vec3> points;
  float speed = 0;
  wire::Gait gait = wire::Gait::still;
  float yaw = 0;
  bool strafing = false;
  bool advisory = false;

  bool operator==(const Motion&) const = default;
};

struct Turn {
  float from = 0;
  float to = 0;
  Tick start = 0;

  bool operator==(const Turn&) const = default;
};

// This is how an entity moved and turned before each event of the last second.
struct PastPoses {
  struct Pose {
    Tick until = 0;
    Vec3 at;
    std::optional<Motion> motion;
    Turn turn;
  };
  // The oldest comes first.
  std::vector<Pose> poses;

  // Two replicas agree on an entity even if one has watched it for longer.
  bool operator==(const PastPoses&) const { return true; }
};

// This is a mob or a player. See Entered in the schema.
struct Entity {
  // `tick` may have a fraction, and lie up to a second back. Session::now() gives the one to draw.
  Vec3 position_at(double tick) const;
  float yaw_at(double tick) const;

  bool is_travelling() const { return motion && !motion->advisory; }
  // Its facing follows its path.
  bool is_steering() const { return is_travelling() && !motion->strafing; }
  bool operator==(const Entity&) const = default;

  // It has `id`, `is_player`, `tick_rate`, `at`, `motion`, `turn`, and the plain fields of Entered.
#include "mobmind_entity_members.inc"
  PastPoses past = {};
};

// This is what a client knows of a world. It needs no connection: give it verified events in order.
class Replica : public Fixtures {
 public:
  explicit Replica(std::uint32_t tick_rate = 20) { reset(tick_rate); }

  // This forgets everything.
  void reset(std::uint32_t tick_rate);
  // This passes over events of unknown kinds, and those of entities that it does not hold.
  void apply(Tick tick, const wire::Event& event);

  // This gives null if it is not held. The pointer is valid until that entity leaves.
  const Entity* find(EntityId id) const;
  const std::unordered_map<EntityId, Entity>& entities() const { return entities_; }

 private:
  float tick_rate_ = 0;
  std::unordered_map<EntityId, Entity> entities_;
};

// This is true of Entered, Spawned and PlayerJoined.
bool adds_entity(wire::EventBody kind);
// This is true of Left, Despawned and PlayerLeft.
bool removes_entity(wire::EventBody kind);

}  // namespace mobmind::client
