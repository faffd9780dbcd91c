#pragma once

#include "geometry/nav/navmesh.h"
#include "geometry/nav/patches.h"

namespace mobmind::nav {

// Finds the walkable ground with Recast, one tile a task. Throws InputError.
Patches bake(const LevelSource& source, const NavSpec& spec, float agent_radius,
             const Workers& workers, const BakeOptions& options);

// The part of the source that is baked.
Box clipped_bounds(const LevelSource& source);

// Throws InputError if the ground would be wider than kMaxWalkableExtent.
void require_walkable_extent(const std::string& file, const Rect& area);

}  // namespace mobmind::nav
