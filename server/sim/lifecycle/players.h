#pragma once

#include <optional>

#include "sim/api/commands.h"
#include "sim/entities/fwd.h"
#include "sim/entities/grid.h"
#include "sim/entities/saved_fields.h"

namespace mobmind {

// A scripted walk in a straight line.
struct Stroll {
  Vec3 from{0};
  Vec3 to{0};
  float speed = 0;
  Tick started = 0;
};
MOBMIND_SAVED(Stroll, from, to, speed, started)

// What a player has beyond a Body and Stats.
struct PlayerState {
  Slot slot = kNoSlot;
  Stance stance = Stance::standing;
  Vec3 velocity{0};
  // A host that falls silent does not leave its player stamping on the spot.
  Tick velocity_expires = 0;
  // The course is the host's velocity, or else one that is estimated from the last two updates.
  Vec2 course{0};
  Tick course_expires = 0;
  Tick updated = 0;
  // So many ticks lay between those updates, by which the position may lag.
  Tick update_gap = 1;
  // This is the height above the ground below, and 0 on it.
  float altitude = 0;
  Tick next_footstep = 0;
  std::optional<float> light;
  std::optional<float> view_radius;
  // What it is counted under in Schedule::viewers.
  Cell viewed_from;
  float viewed_radius = -1;

  std::optional<Stroll> stroll;
  bool hidden = false;
};
MOBMIND_SAVED(PlayerState, slot, stance, velocity, velocity_expires, course, course_expires,
              updated, update_gap, altitude, next_footstep, light, view_radius, viewed_from,
              viewed_radius, stroll, hidden)

// Adds the player if it is new.
void update_player(WorldState& world, const command::Player& update);
void begin_stroll(WorldState& world, Slot slot, Vec3 to, float speed);
void stop_player(WorldState& world, Slot slot);
void forget_player(WorldState& world, Slot slot);
void update_view(WorldState& world, PlayerState& player);
// Moves those who stroll.
void run_players(WorldState& world);
void make_player_footsteps(WorldState& world);

}  // namespace mobmind
