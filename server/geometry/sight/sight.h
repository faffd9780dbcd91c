#pragma once

#include <memory>
#include <optional>

#include "geometry/formats/level_source.h"

namespace mobmind {

// Lines of sight through a level's fixed geometry. Any number of threads may ask at once.
class Sight {
 public:
  explicit Sight(const LevelSource& source);
  ~Sight();

  // The layers that block the sight of a mob that names none.
  LayerMask default_mask() const;

  // Whether no triangle of the masked layers, from either side, lies between the two points.
  bool clear(Vec3 from, Vec3 to, LayerMask mask) const;
  // Starts loading what such a segment will need.
  void prefetch_for(Vec3 from, Vec3 to) const;

  struct Obstacle {
    Vec3 at{0};
    std::uint8_t layer = 0;
  };
  // Slower than `clear`: for explanations.
  std::optional<Obstacle> first_obstacle(Vec3 from, Vec3 to, LayerMask mask) const;

 private:
  struct Scene;
  std::unique_ptr<Scene> scene_;
};

}  // namespace mobmind
