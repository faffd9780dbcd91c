#pragma once

// Sight answers lines of sight through a level's fixed geometry.

#include <memory>
#include <optional>

#include "geometry/formats/level_source.h"

namespace mobmind {

// Any number of threads may ask at once.
class Sight {
 public:
  explicit Sight(const LevelSource& source);
  ~Sight();

  // These layers block the sight of a mob that names none.
  LayerMask default_mask() const;

  // This holds if no triangle of the masked layers, from either side, lies between the two points.
  bool clear(Vec3 from, Vec3 to, LayerMask mask) const;
  // This starts loading what such a segment will need.
  void prefetch_for(Vec3 from, Vec3 to) const;

  struct Obstacle {
    Vec3 at{0};
    std::uint8_t layer = 0;
  };
  // This is slower than `clear`, and is meant for explanations.
  std::optional<Obstacle> first_obstacle(Vec3 from, Vec3 to, LayerMask mask) const;

 private:
  struct Scene;
  std::unique_ptr<Scene> scene_;
};

}  // namespace mobmind
