#pragma once

// Dying, exploding, splitting, the clearing away of bodies, and respawning.

#include <cstdint>
#include <deque>
#include <limits>
#include <vector>

#include "sim/api/events.h"
#include "sim/entities/body.h"
#include "sim/entities/fwd.h"
#include "sim/entities/traits.h"
#include "sim/senses/senses.h"

namespace mobmind {

inline constexpr std::uint32_t kNoSpawner = std::numeric_limits<std::uint32_t>::max();

// Where a mob came from, and when its body goes.
struct Lineage {
  std::uint32_t spawner = kNoSpawner;
  // How many splits it descends from, and how many mobs its generation can number.
  std::uint16_t generation = 0;
  std::uint16_t brood = 1;
  Tick body_cleared = 0;
  // It descends from this many summonings.
  std::uint8_t summonings = 0;
};
MOBMIND_SAVED(Lineage, spawner, generation, brood, body_cleared, summonings)

struct Dying {
  Handle who;
  EntityId id = kNoEntity;
  EntityId killer = kNoEntity;
};
MOBMIND_SAVED(Dying, who, id, killer)

// An explosion or a split that has yet to happen.
struct Aftermath {
  EntityId id = kNoEntity;
  ArchetypeIndex archetype = 0;
  FactionIndex faction = 0;
  Lineage lineage;
  Vec3 at{0};
  float yaw = 0;
  // What it splits into goes on fighting these.
  std::vector<Contact> foes;
  Traits traits;
  float damage_factor = 1;
  Annotation annotation;
};
MOBMIND_SAVED(Aftermath, id, archetype, faction, lineage, at, yaw, foes, traits, damage_factor,
              annotation)

// Either clears a body away or makes a spawner replace a mob.
struct DeathTimer {
  Tick tick = 0;
  EntityId id = kNoEntity;
  Handle body;
  std::uint32_t spawner = kNoSpawner;
};
MOBMIND_SAVED(DeathTimer, tick, id, body, spawner)

struct Deaths {
  std::vector<Dying> dying;
  std::deque<Aftermath> aftermaths;
  // A heap, soonest first.
  std::vector<DeathTimer> timers;
};
MOBMIND_SAVED(Deaths, dying, aftermaths, timers)

// Ends the lives of the dying, in id order.
void finish_deaths(WorldState& world);
// The same, followed by explosions, splits and the deaths that they cause, within the limits.
void resolve_deaths(WorldState& world);
void add_death_timer(WorldState& world, const DeathTimer& timer);
void run_death_timers(WorldState& world);
// This returns the spawner that was waiting to replace the mob, or else kNoSpawner.
std::uint32_t cancel_replacement(WorldState& world, EntityId mob);
void revive(WorldState& world, Slot slot, float health);
// Ends all that a mob is doing, with the events that say so.
void fall_silent(WorldState& world, Slot slot, Reason reason);

}  // namespace mobmind
