#pragma once

// Most looks are by mobs with nothing on their minds. One at a time, each would wait for its own
// arithmetic before every branch, so these looks are made together, a step at a time.

#include <span>

#include "sim/senses/eyes.h"

namespace mobmind {

inline constexpr std::size_t kLookBatch = 64;

// This says whether the mob's look is due, and it will simply take the nearest that it sees.
bool can_batch_look(const WorldState& world, Slot slot);

// This writes what Eyes::nearest_visible gives for each of at most kLookBatch slots.
void look_in_batch(const WorldState& world, std::span<const Slot> slots, Neighbourhoods& nearby,
                   std::uint32_t& rays, Sighting* sightings);

}  // namespace mobmind
