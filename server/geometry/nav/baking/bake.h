#pragma once

// The bake finds the walkable ground of a level's triangles with Recast.

#include "geometry/nav/navmesh.h"
#include "geometry/nav/patches.h"

namespace mobmind::nav {

// Each tile is one task. A level that is too large throws InputError.
Patches bake(const LevelSource& source, const NavSpec& spec, float agent_radius,
             const Workers& workers, const BakeOptions& options);

// This returns the part of the source that is baked.
Box clipped_bounds(const LevelSource& source);

// This throws InputError if the ground would be wider than kMaxWalkableExtent.
void require_walkable_extent(const std::string& file, const Rect& area);

}  // namespace mobmind::nav
