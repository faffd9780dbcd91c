#pragma once

// This is the server's one definition of what clients know of a mob or a player. A world describes
// its entities with it, the mirror keeps it up to date from events, and the wire sends it.

#include <algorithm>
#include <memory>
#include <vector>

#include "sim/api/events.h"

namespace mobmind {

// The listed fields are those of the table Entered, in its order. The members are sorted by size
// instead, because the mirror keeps one of these for every entity.
struct EntityState {
  static constexpr std::string_view kName = "entered";
  EntityId id = kNoEntity;
  EntityId target = kNoEntity;
  EntityId owner = kNoEntity;
  Name archetype;
  Name faction;
  Name clip;
  Name mode;
  std::vector<Name> effects;
  std::string label;
  std::vector<EntityId> visible_to;
  // The move target in force began at `motion_start`. It is null while the entity stands.
  std::shared_ptr<const event::MoveTarget> motion;
  Tick motion_start = 0;
  Slot slot = kNoSlot;
  Vec3 at{0};
  // Only a player has a velocity.
  Vec3 velocity{0};
  // The entity faced `yaw` at `turn_start`, and turns from there to `turning_to`.
  float yaw = 0;
  float turning_to = 0;
  Tick turn_start = 0;
  float health = 0;
  float max_health = 0;
  float sight_radius = 0;
  float sight_angle = 0;
  float turn_rate = 0;
  float radius = 0;
  float sweep_angle = 0;
  float sweep_period = 0;
  MobType type = MobType::enemy;
  // A player is idle or dead.
  MobState state = MobState::idle;
  Rate rate = Rate::far;
  Stance stance = Stance::standing;
  bool is_player = false;
  bool detected = false;
  bool aggression = false;
  bool action_delay = false;
  bool untargetable = false;
  bool hidden = false;
  MOBMIND_FIELDS(archetype, faction, type, at, yaw, state, target, health, max_health, detected,
                 aggression, action_delay, untargetable, sight_radius, sight_angle, turn_rate,
                 radius, rate, clip, stance, velocity, effects, motion, motion_start, turning_to,
                 mode, owner, hidden, sweep_angle, sweep_period, label, visible_to)

  // This says whether the client of that player may be told of the entity.
  bool is_visible_to(EntityId player) const {
    return id == player ||
           (!hidden && (visible_to.empty() || std::ranges::count(visible_to, player) > 0));
  }
  // The mob follows a trajectory and faces along it.
  bool is_steering() const { return motion && !motion->advisory && !motion->strafing; }
};

// It applies one of the entity's events, which happened at tick `now`. Its last event clears its
// id.
void apply_event(EntityState& entity, const Event& event, Tick now, int tick_rate);

// This is where a mob is, so many seconds after it was given the move target.
Vec3 position_along(const event::MoveTarget& path, float seconds);

// Between its events an entity moves and turns. This returns it with `at` and `yaw` as of `now`.
EntityState state_at(EntityState entity, Tick now, int tick_rate);

}  // namespace mobmind
