#pragma once

#include "content/loading/placements.h"

namespace mobmind::content {

// Takes out whatever has no walkable ground under it, and returns a fault for each, with its file
// and line. Warns of mobs and stops that are cut off from the rest.
std::vector<std::string> check_footing(Placements& placements, const Level& level,
                                       const Rules& rules, std::vector<std::string>& warnings);

// Why a mob cannot stand at the point, or nothing if it can.
std::optional<std::string> footing_fault(const NavMesh& navmesh, Vec3 point);

}  // namespace mobmind::content
