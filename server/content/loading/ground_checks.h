#pragma once

// These checks compare what a world places with the walkable ground of its level.

#include "content/loading/placements.h"

namespace mobmind::content {

// This takes out whatever has no walkable ground under it, and returns a fault for each, with its
// file and line. It warns of mobs and stops that are cut off from the rest.
std::vector<std::string> check_footing(Placements& placements, const Level& level,
                                       const Rules& rules, std::span<const ScriptCommand> script,
                                       std::vector<std::string>& warnings);

// This says why a mob cannot stand at the point, or nothing if it can.
std::optional<std::string> footing_fault(const Level& level, const NavMesh& navmesh, Vec3 point);

}  // namespace mobmind::content
