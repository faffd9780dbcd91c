#include "sim/mob.h"

namespace mobmind {

namespace {

bool only_looks(const WorldState& world, Slot slot) {
  const Pace& pace = world.paces[slot];
  return pace.next_look <= world.now && pace.next_timer > world.now && pace.rate != Rate::fighting;
}

// The motion pass comes before the tick's looks.
bool only_moves(const WorldState& world) { return world.schedule.open_look_tick == world.now; }

}  // namespace

void prefetch_blocks(const WorldState& world, Slot slot) {
  prefetch(&world.bodies[slot]);
  world.grid.prefetch_entry(slot);
  if (only_moves(world)) {
    prefetch(&world.movements[slot]);
    return;
  }
  prefetch(&world.senses[slot]);
  prefetch(&world.signals[slot]);
  if (only_looks(world, slot)) return;
  prefetch(&world.movements[slot]);
  prefetch(&world.behaviours[slot]);
  prefetch(&world.stats[slot]);
  prefetch(&world.poses[slot]);
  if (world.paces[slot].rate != Rate::fighting) return;
  prefetch(&world.hunts[slot]);
  prefetch(&world.placings[slot]);
  prefetch(&world.cooldowns[slot]);
}

void prefetch_lists(const WorldState& world, Slot slot) {
  if (!only_moves(world)) {
    if (only_looks(world, slot)) return;
    prefetch(world.behaviours[slot].extras.get());
    prefetch(world.senses[slot].contacts.data());
  }
  prefetch(world.movements[slot].path.data());
}

}  // namespace mobmind
