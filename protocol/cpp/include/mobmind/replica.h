#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "mobmind/wire.h"

namespace mobmind::client {

// A move target in force. See MoveTarget in the schema.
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

// A mob or a player. See Entered in the schema.
struct Entity {
  // `tick` may have a fraction; Session::now() gives the one to draw.
  Vec3 position_at(double tick) const;
  float yaw_at(double tick) const;

  bool is_travelling() const { return motion && !motion->advisory; }
  // Its facing follows its path.
  bool is_steering() const { return is_travelling() && !motion->strafing; }
  bool operator==(const Entity&) const = default;

  EntityId id = 0;
  EntityId target = 0;
  bool is_player = false;
  wire::MobType type = wire::MobType::enemy;
  wire::MobState state = wire::MobState::idle;
  wire::Rate rate = wire::Rate::far;
  wire::Stance stance = wire::Stance::standing;
  bool detected = false;
  bool aggression = false;
  bool action_delay = false;
  bool untargetable = false;
  float health = 0;
  float max_health = 0;
  float sight_radius = 0;
  float sight_angle = 0;
  float turn_rate = 0;
  float radius = 0;
  // Its world's.
  float tick_rate = 20;
  // Where it stands when it is not travelling.
  Vec3 at;
  Vec3 velocity;
  std::optional<Motion> motion;
  Turn turn;
  std::string archetype;
  std::string faction;
  std::string clip;
  std::vector<std::string> effects;
};

struct Door {
  bool open = false;
  Vec3 min;
  Vec3 max;

  bool operator==(const Door&) const = default;
};

struct Lamp {
  bool on = false;
  Vec3 at;
  float radius = 0;
  float intensity = 0;

  bool operator==(const Lamp&) const = default;
};

struct Thing {
  std::string tag;
  Vec3 at;

  bool operator==(const Thing&) const = default;
};

// What a client knows of a world. It needs no connection: give it verified events in order.
class Replica {
 public:
  explicit Replica(std::uint32_t tick_rate = 20) { reset(tick_rate); }

  // Forgets everything.
  void reset(std::uint32_t tick_rate);
  // Passes over events of unknown kinds, and those of entities that it does not hold.
  void apply(Tick tick, const wire::Event& event);

  // Null if it is not held. Valid until that entity leaves.
  const Entity* find(EntityId id) const;
  const std::unordered_map<EntityId, Entity>& entities() const { return entities_; }
  const std::unordered_map<std::uint64_t, Door>& doors() const { return doors_; }
  const std::unordered_map<std::uint64_t, Lamp>& lamps() const { return lamps_; }
  const std::unordered_map<std::uint64_t, Thing>& things() const { return things_; }

 private:
  Entity& add(const wire::Event& event);
  void apply_to_fixtures(const wire::Event& event);

  float tick_rate_ = 0;
  std::unordered_map<EntityId, Entity> entities_;
  std::unordered_map<std::uint64_t, Door> doors_;
  std::unordered_map<std::uint64_t, Lamp> lamps_;
  std::unordered_map<std::uint64_t, Thing> things_;
};

// Entered, Spawned and PlayerJoined.
bool adds_entity(wire::EventBody kind);
// Left, Despawned and PlayerLeft.
bool removes_entity(wire::EventBody kind);

}  // namespace mobmind::client
