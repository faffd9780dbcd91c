#pragma once

// A RayScene tests segments against all of a mesh's triangles, through Embree.

#include <memory>
#include <optional>

#include "geometry/sight/sight.h"

namespace mobmind {

// A surface within this many metres of a segment's end only touches it, and is not in its way.
inline constexpr float kRayEndGap = 1e-4F;

class RayScene {
 public:
  explicit RayScene(const Mesh& mesh);
  ~RayScene();

  bool clear(Vec3 from, Vec3 to, LayerMask mask) const;
  std::optional<Sight::Obstacle> first_obstacle(Vec3 from, Vec3 to, LayerMask mask) const;

 private:
  struct Embree;
  std::unique_ptr<Embree> embree_;
};

}  // namespace mobmind
