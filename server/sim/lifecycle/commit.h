#pragma once

// Carries out what the blocks ask of each other, since no block may call one that is above it.

#include <span>

#include "sim/entities/mob.h"

namespace mobmind {

// Applies and empties the outboxes, one kind of change at a time and each kind in slot order.
void commit(WorldState& world, std::span<Outbox> outboxes);

// Lets senses, cues and effects answer the queued hits, in order.
void drain_hits(WorldState& world);
// This ends the windups of those who have been stunned, silenced, knocked back or killed.
void cancel_windups(WorldState& world);

// Lets one mob act from serial code, with immediate effect.
template <class Act>
void act_now(WorldState& world, Slot slot, Act&& act) {
  Mob mob(world, slot, world.serial_outbox, Neighbourhoods::fresh());
  act(mob);
  mob.finish();
  commit(world, {&world.serial_outbox, 1});
}

}  // namespace mobmind
