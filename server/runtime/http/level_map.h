#pragma once

// This makes the JSON of GET /worlds/NAME/level. Past `most_shapes` polygons or walls, it keeps the
// largest.

#include <string>

#include "geometry/level.h"

namespace mobmind::runtime {

inline constexpr std::size_t kMaxMapShapes = 200'000;

std::string level_map_json(const Level& level, std::size_t most_shapes = kMaxMapShapes);

}  // namespace mobmind::runtime
