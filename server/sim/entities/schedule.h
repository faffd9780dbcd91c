#pragma once

// When each mob thinks: its rate, its sleep and its timers.

#include <cstdint>
#include <vector>

#include "core/sparse_array.h"
#include "sim/api/events.h"
#include "sim/entities/fwd.h"
#include "sim/entities/grid.h"
#include "sim/entities/saved_fields.h"
#include "sim/entities/wheel.h"

namespace mobmind {

struct ThinkSchedule {
  // kNever while it sleeps.
  Tick next_look = kNever;
  // The soonest that any block asked to be woken.
  Tick next_timer = kNever;
  // A host's choice of ticks between looks, or 0.
  Tick fixed_period = 0;
  // Until then a chaser's looks only keep track of its target, unless they bring news.
  Tick skips_steering_until = 0;
  Rate rate = Rate::far;
  bool asleep = false;
  // At its next think it looks, even during an action delay.
  bool must_look = false;
  // This indexes Schedule::sleepers while it sleeps.
  std::uint8_t sleep_class = 0;
};
MOBMIND_SAVED(ThinkSchedule, next_look, next_timer, fixed_period, skips_steering_until, rate,
              asleep, must_look, sleep_class)

inline bool is_skipping_steering(const ThinkSchedule& timing, Tick now) {
  return now < timing.skips_steering_until && now < timing.next_timer;
}

// Sleepers are classed by how far they sense, and class `n` is filed in the grid's squares of size
// `n`. So whoever moves looks at a few squares of each class, however far its mobs see.
struct Sleepers {
  // For each square, these factions would wake a mob that sleeps there.
  SparseArray<FactionMask> wakers;
  // These two cover all that ever slept: their wakers, and the most cells that they sense across.
  FactionMask any_wakers = 0;
  int reach = 0;
};
MOBMIND_SAVED(Sleepers, wakers, any_wakers, reach)

struct Schedule {
  Wheel thinks;
  // Corners, arrivals and cell crossings.
  Wheel motions;

  std::array<Sleepers, 6> sleepers;
  // For each grid cell, so many players can see into it.
  SparseArray<std::uint32_t> viewers;

  // The first ticks whose scheduled looks, and whose thinking, are still to come.
  Tick open_look_tick = 0;
  Tick open_think_tick = 0;
  std::uint32_t overload = 0;
};

Tick look_period(const WorldState& world, Slot slot, Rate rate);
// Whether this is the one look in each sight interval that a fighting mob spends on its triggers.
bool is_survey_tick(const Mob& mob);

void set_rate(Mob& mob, Rate rate);
// Sets the rate and the next look. `has_company` is whether anyone it cares about is in the cells
// within its senses; without any, it falls asleep.
void choose_rate(Mob& mob, bool has_company);
void fall_asleep(WorldState& world, Slot slot);
// Puts it back on its schedule, in its old phase.
void wake(WorldState& world, Slot slot);
// Wakes all who could care about this entity, which has just entered its cell.
void wake_around(WorldState& world, Slot slot);

// Makes it think as soon as the tick allows.
void request_think(WorldState& world, Slot slot);
void force_look(WorldState& world, Slot slot);

// Adds +1 or -1 to the viewers of the cells that a player can see into.
void count_viewer(WorldState& world, Cell cell, float view_radius, int change);

// This is the block's hook for a death or a removal.
void shut_down_schedule(Mob& mob);

// A walker that comes into a player's view starts to mind its neighbours.
void alert_walker(WorldState& world, Slot slot);

}  // namespace mobmind
