#pragma once

#include <set>

#include "geometry/formats/tiled/map.h"

namespace mobmind::formats {

// Adds the map's markers to the level, and returns the objects that they came from.
std::set<const TiledObject*> add_markers(const TiledMap& map, LevelBuilder& level);

std::string part_name(const TiledObject& object);

}  // namespace mobmind::formats
