#pragma once

#include <memory>
#include <span>

#include "sim/api/commands.h"

namespace mobmind::bench {

// Sight as an engine does it: overlap a sphere, test the angle, cast rays from the nearest until
// one is clear. Only the targets and the level are in the broadphase.
class BulletSight {
 public:
  BulletSight(const Mesh& level, std::span<const command::Player> targets);
  ~BulletSight();

  void move_targets(std::span<const command::Player> targets);
  // The id of the nearest that a watchman sees, or 0.
  EntityId nearest_visible(Vec3 at, Vec2 forward);

 private:
  struct Scene;
  std::unique_ptr<Scene> scene_;
};

}  // namespace mobmind::bench
