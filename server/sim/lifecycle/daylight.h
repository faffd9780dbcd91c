#pragma once

// The ambient light follows the world's clock, unless a command has fixed it.

#include "sim/entities/fwd.h"

namespace mobmind {

void update_daylight(WorldState& world);
void announce_light(WorldState& world);
// This does both as the clock needs them, once in each tick.
void run_clock(WorldState& world);

}  // namespace mobmind
