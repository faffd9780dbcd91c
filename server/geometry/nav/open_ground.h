#pragma once

// OpenGround is a bitmap of where level ground has no wall, door or change of cost. Most steps of a
// crowd are short and in the open, and it clears them without finding a polygon.

#include "geometry/nav/surface.h"

namespace mobmind::nav {

// A copy shares its memory with the original, which must outlive it.
class OpenGround {
 public:
  explicit OpenGround(const Surface& surface);

  // This holds if the rectangle with these opposite corners certainly has no edge of the ground.
  bool is_open(Vec2 a, Vec2 b) const;
  void prefetch_around(Vec2 point) const;

  // This puts the original's bits back over at least the area, and returns a rectangle that holds
  // all that it has reset.
  Rect reset(const OpenGround& original, const Rect& area);
  void draw_edge(Vec2 a, Vec2 b, float margin);

 private:
  PlanGrid cells_;
  int tile_columns_ = 0;
  // Each tile has eight by eight cells, set where an edge passes. There are none unless the ground
  // is level.
  Pages<std::uint64_t> tiles_;
};

}  // namespace mobmind::nav
