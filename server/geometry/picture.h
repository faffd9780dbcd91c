#pragma once

// This header draws the plan of a level that `mobmind check --image` saves.

#include <string>
#include <vector>

#include "geometry/level.h"

namespace mobmind {

// The overlay is what a world adds to the picture of its level. Labels may be any text.
struct PictureOverlay {
  struct Mob {
    std::string label;
    Vec3 at{0};
    float yaw = 0;
  };
  struct Spawner {
    std::string label;
    Vec3 at{0};
    float radius = 0;
  };
  struct Route {
    std::string label;
    std::vector<Vec3> points;
  };

  // An empty title gives the name of the level.
  std::string title;
  std::vector<Mob> mobs;
  std::vector<Spawner> spawners;
  std::vector<Route> routes;
};

// The plan is SVG, seen from above, with X to the right and Z down the page.
std::string draw_level(const Level& level, const PictureOverlay& overlay);

}  // namespace mobmind
