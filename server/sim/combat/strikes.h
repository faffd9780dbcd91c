#pragma once

// A strike is one use of a skill, from its windup until it has struck. It holds copies, so a reload
// does not change it.

#include <optional>
#include <vector>

#include "sim/api/events.h"
#include "sim/entities/body.h"
#include "sim/entities/fwd.h"

namespace mobmind {

// This is a cone if it has an angle, or else a line if it has a width, or else a circle.
struct Shape {
  float range = 0;
  float radius = 0;
  float angle = 0;
  float width = 0;

  bool is_from_user() const { return angle > 0 || width > 0; }
  bool is_area() const { return is_from_user() || radius > 0; }
};
MOBMIND_SAVED(Shape, range, radius, angle, width)

// This is what a skill does, with its times chosen and its user's multipliers applied.
struct Impact {
  Name skill;
  Aim aim = Aim::target;
  Shape shape;
  float windup = 0;
  float damage = 0;
  float heal = 0;
  float threat = 1;
  float taunt = 0;
  float speed = 0;
  float lasts = 0;
  float pulse = 1;
  std::optional<Effect> effect;
  Actions then;
  // An area or a projectile strikes the members of these factions.
  FactionMask victims = 0;
  bool is_for_friends = false;
  bool is_for_corpse = false;
  // A silence does not stop a plain attack.
  bool is_plain_attack = false;
  bool interruptible = true;
  bool through_solids = false;
};
MOBMIND_SAVED(Impact, skill, aim, shape, windup, damage, heal, threat, taunt, speed, lasts, pulse,
              effect, then, victims, is_for_friends, is_for_corpse, is_plain_attack, interruptible,
              through_solids)

struct Strike {
  Handle source;
  Handle target;
  EntityId source_id = kNoEntity;
  EntityId target_id = kNoEntity;
  Tick lands = 0;
  // This is the index in its outbox of the event that announces it, until it has its id.
  std::uint32_t event = 0;
  std::uint64_t attack_id = 0;
  Impact impact;
  // It was aimed from here at this point. It lands on a target that gets no farther than `leeway`
  // from there, even out of range.
  Vec3 from{0};
  Vec3 aimed_at{0};
  Vec2 heading{0, 1};
  float leeway = 0;
  // A mob's own attack must end with the target in front of it; one that a host asked for need not.
  bool needs_facing = false;
  // A `death` rule cast it.
  bool outlives_source = false;
  bool misses = false;
};
MOBMIND_SAVED(Strike, source, target, source_id, target_id, lands, event, attack_id, impact, from,
              aimed_at, heading, leeway, needs_facing, outlives_source, misses)

enum class Cancels : std::uint8_t { skills, interruptible, all };

struct Interruption {
  Slot slot = kNoSlot;
  Cancels cancels = Cancels::interruptible;
  auto operator<=>(const Interruption&) const = default;  // NOLINT(modernize-use-nullptr)
};

// This judges all of this tick's strikes before any lands, so two mobs can kill each other.
void land_strikes(WorldState& world);
// The strike has come to this point, and to this victim if it has one of its own.
void deliver(WorldState& world, const Strike& strike, Vec3 at, Slot victim);
// This strikes once, and returns at once if it finds nobody and need not be reported.
void strike_victims(WorldState& world, const Strike& strike, Vec3 at, Slot victim,
                    bool is_always_reported);
// These are the nearest that the shape reaches from its origin, in id order. Walls shield.
const std::vector<Slot>& victims_in(WorldState& world, const Shape& shape, Vec3 origin,
                                    Vec2 heading, FactionMask factions);

}  // namespace mobmind
