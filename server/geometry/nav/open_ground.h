#pragma once

#include "geometry/nav/surface.h"

namespace mobmind::nav {

// Where level ground has no wall or door, as a bitmap. Most steps of a crowd are short and in the
// open, and this clears them without finding a polygon.
class OpenGround {
 public:
  explicit OpenGround(const Surface& surface);

  // Whether the rectangle with these opposite corners certainly holds no edge of the ground.
  bool is_open(Vec2 a, Vec2 b) const;
  void prefetch_around(Vec2 point) const;

 private:
  PlanGrid cells_;
  int tile_columns_ = 0;
  // Eight by eight cells each, set where an edge passes. Empty unless the ground is level.
  std::vector<std::uint64_t> tiles_;
};

}  // namespace mobmind::nav
