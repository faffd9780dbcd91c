#pragma once

// Obstacles at run time as an engine has them: DetourTileCache, with the tiles of Recast's own
// sample. Its layers are not compressed, which is the quickest that it can be.

#include <memory>

#include "geometry/formats/level_source.h"

namespace mobmind::bench {

class DetourObstacles {
 public:
  explicit DetourObstacles(const LevelSource& level);
  ~DetourObstacles();

  // Both return once the navmesh is up to date.
  unsigned add(const Box& box);
  void remove(unsigned obstacle);
  bool has_ground_at(Vec3 point) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mobmind::bench
