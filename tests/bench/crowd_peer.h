#pragma once

#include <memory>

#include "geometry/formats/level_source.h"

class dtCrowd;
class dtNavMesh;

namespace mobmind::bench {

// An ordinary tiled Recast bake of the level.
std::shared_ptr<dtNavMesh> bake_for_detour(const LevelSource& level);

// Movement as an engine does it: DetourCrowd at its cheapest, with separation and nothing else.
class DetourMovers {
 public:
  DetourMovers(std::shared_ptr<dtNavMesh> navmesh, int most_agents);

  int add(Vec3 at, float speed);
  void remove(int agent);
  void send(int agent, Vec3 to);
  void update(float seconds);
  Vec3 position(int agent) const;
  Vec3 velocity(int agent) const;

 private:
  std::shared_ptr<dtNavMesh> navmesh_;
  std::shared_ptr<dtCrowd> crowd_;
};

}  // namespace mobmind::bench
