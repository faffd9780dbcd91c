#pragma once

// This header finds the markers among a Tiled map's objects.

#include <set>

#include "geometry/formats/tiled/map.h"

namespace mobmind::formats {

// This adds the markers to the level, and returns the objects that they came from.
std::set<const TiledObject*> add_markers(const TiledMap& map, LevelBuilder& level);

std::string part_name(const TiledObject& object);

}  // namespace mobmind::formats
