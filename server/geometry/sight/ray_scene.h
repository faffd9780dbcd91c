#pragma once

#include <memory>
#include <optional>

#include "geometry/sight/sight.h"

namespace mobmind {

// In metres. A surface that only touches an end of a segment is not in its way.
inline constexpr float kRayEndGap = 1e-4F;

// Segments against all of a mesh's triangles, through Embree.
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
