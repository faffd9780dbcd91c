#pragma once

// This is the part of an explanation that concerns a mob's mode, rules, skills and timers.

#include "sim/api/views.h"
#include "sim/entities/fwd.h"

namespace mobmind {

void explain_rules(const WorldState& world, Slot slot, Explanation& explanation);

}  // namespace mobmind
