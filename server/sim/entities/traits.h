#pragma once

// Traits are what only some entities have: a group, an owner and multipliers. Only serial code
// writes them, so any mob may read another's as it thinks.

#include <vector>

#include "sim/api/events.h"
#include "sim/entities/body.h"
#include "sim/entities/fwd.h"

namespace mobmind {

MOBMIND_SAVED(Multipliers, health, damage, damage_taken, armour, speed, sight, cooldown)

struct Traits {
  Name group;
  EntityId owner = kNoEntity;
  // Its owner's reset removes it.
  bool is_summon = false;
  // The first came with its spawn and the second from `stats`. The total has the world's and those
  // of its effects too.
  Multipliers own;
  Multipliers set_by_command;
  Multipliers total;
  // Its sequences with lower numbers than these were cancelled by the end of a fight, or by death.
  std::uint64_t fight_ended = 0;
  std::uint64_t life_ended = 0;
  // It has found the corpses of these, and does not find them again.
  std::vector<EntityId> bodies_found;
};
MOBMIND_SAVED(Traits, group, owner, is_summon, own, set_by_command, total, fight_ended, life_ended,
              bodies_found)

Traits& edit_traits(WorldState& world, Slot slot);
// Each factor of the result is within the limit.
Multipliers product_of(const Multipliers& a, const Multipliers& b);
// A pet's deeds are its owner's, and so on upward.
EntityId credited_for(const WorldState& world, EntityId id);

event::ProfileChanged profile_of(const WorldState& world, Slot slot);

void announce_profile(WorldState& world, Slot slot);

}  // namespace mobmind
