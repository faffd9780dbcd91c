#pragma once

// The exact inner state of a world is saved as bytes that only the same build can read.

#include <string>
#include <string_view>

#include "sim/entities/fwd.h"

namespace mobmind {

std::string write_exact_state(const WorldState& world);
// The world must have the same level and rules, and no mobs. This throws InputError.
void read_exact_state(WorldState& world, std::string_view image);

}  // namespace mobmind
