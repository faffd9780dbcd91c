#pragma once

// OpenGround is a bitmap of where level ground has no wall or door. Most steps of a crowd are short
// and in the open, and it clears them without finding a polygon.

#include "geometry/nav/surface.h"

namespace mobmind::nav {

class OpenGround {
 public:
  explicit OpenGround(const Surface& surface);

  // This holds if the rectangle with these opposite corners certainly has no edge of the ground.
  bool is_open(Vec2 a, Vec2 b) const;
  void prefetch_around(Vec2 point) const;

 private:
  PlanGrid cells_;
  int tile_columns_ = 0;
  // Each tile has eight by eight cells, set where an edge passes. There are none unless the ground
  // is level.
  std::vector<std::uint64_t> tiles_;
};

}  // namespace mobmind::nav
