#pragma once

// Hostile mobs can hear attack cries and footsteps. Clients get a cry as an event, and
// footsteps as the gait of a move target.

#include "core/ids.h"
#include "sim/entities/fwd.h"

namespace mobmind {

void cry_out(Mob& mob);

// This returns the ticks between two footsteps.
Tick footstep_ticks(const WorldState& world);
// `usual` is the loudness of the footsteps at 3.5 m/s.
float footstep_loudness(float usual, float speed);
// This returns kNever while no mob in the world could hear it.
Tick next_footstep(const Mob& mob);
void make_footstep(Mob& mob);

}  // namespace mobmind
