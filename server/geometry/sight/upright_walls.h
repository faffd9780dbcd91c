#pragma once

// This header finds the triangles of a mesh that make upright rectangles, which are quick to test.

#include "geometry/plan_grid.h"

namespace mobmind {

// A wall is an upright rectangle.
struct Wall {
  Vec2 a{0};
  Vec2 b{0};
  float low = 0;
  float high = 0;
  std::uint8_t layer = 0;
};

struct WallsAndRest {
  // Walls are merged where they continue each other, along or upward.
  std::vector<Wall> walls;
  // These triangles are part of no wall.
  std::vector<std::uint32_t> rest;
};

WallsAndRest find_walls(const Mesh& mesh);

}  // namespace mobmind
