#pragma once

// The exact inner state of a world, as bytes that only the same build can read.

#include <string>
#include <string_view>

#include "sim/entities/fwd.h"

namespace mobmind {

std::string write_exact_state(const WorldState& world);
// Into a world that was made with the same level and rules and no mobs. Throws InputError.
void read_exact_state(WorldState& world, std::string_view image);

}  // namespace mobmind
