#pragma once

// Attack cries and footsteps, which hostile mobs can hear. Clients get a cry as an event, and
// footsteps as the gait of a move target.

#include "core/ids.h"
#include "sim/entities/fwd.h"

namespace mobmind {

void cry_out(Mob& mob);

// Ticks between two footsteps.
Tick footstep_ticks(const WorldState& world);
// Of footsteps whose loudness at 3.5 m/s is `usual`.
float footstep_loudness(float usual, float speed);
// kNever while no mob in the world could hear it.
Tick next_footstep(const Mob& mob);
void make_footstep(Mob& mob);

}  // namespace mobmind
