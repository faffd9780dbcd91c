#pragma once

#include "geometry/plan_grid.h"

namespace mobmind {

// An upright rectangle.
struct Wall {
  Vec2 a{0};
  Vec2 b{0};
  float low = 0;
  float high = 0;
  std::uint8_t layer = 0;
};

struct WallsAndRest {
  // Merged where they continue each other, along or upward.
  std::vector<Wall> walls;
  // The triangles that are part of no wall.
  std::vector<std::uint32_t> rest;
};

WallsAndRest find_walls(const Mesh& mesh);

}  // namespace mobmind
