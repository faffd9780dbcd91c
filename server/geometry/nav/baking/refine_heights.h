#pragma once

// Recast's detail triangles come from a few samples of each polygon, and can miss a step or a
// hollow by a metre. This header splits them until they follow the ground.

#include <functional>
#include <optional>

#include "geometry/nav/patches.h"

namespace mobmind::nav {

// This returns the true height under a point of a polygon, or nothing where that is unknown.
using GroundHeight = std::function<std::optional<float>(std::size_t polygon, Vec3 point)>;

// `details` holds the triangles of each polygon of a tile. Those that shared an edge still do
// afterward. Heights are compared at the centres of the cells of `voxels`.
void refine_heights(std::vector<std::vector<Triangle>>& details, const PlanGrid& voxels,
                    const GroundHeight& ground);

}  // namespace mobmind::nav
