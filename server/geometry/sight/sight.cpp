#include "geometry/sight/sight.h"

#include "geometry/sight/ray_scene.h"
#include "geometry/sight/wall_grid.h"

namespace mobmind {

struct Sight::Scene {
  explicit Scene(const Mesh& mesh) : walls(mesh), rays(mesh) {}

  WallGrid walls;
  RayScene rays;
  LayerMask default_mask = 0;
};

Sight::Sight(const LevelSource& source) : scene_(std::make_unique<Scene>(source.mesh)) {
  for (std::size_t i = 0; i < source.layers.size(); ++i) {
    if (source.layers[i].blocks_sight) scene_->default_mask |= LayerMask{1} << i;
  }
}

Sight::~Sight() = default;

LayerMask Sight::default_mask() const { return scene_->default_mask; }

bool Sight::clear(Vec3 from, Vec3 to, LayerMask mask) const {
  const WallGrid::Answer answer = scene_->walls.test(from, to, mask);
  if (answer == WallGrid::Answer::unknown) return scene_->rays.clear(from, to, mask);
  return answer == WallGrid::Answer::clear;
}

void Sight::prefetch_for(Vec3 from, Vec3 to) const { scene_->walls.prefetch_for(from, to); }

std::optional<Sight::Obstacle> Sight::first_obstacle(Vec3 from, Vec3 to, LayerMask mask) const {
  return scene_->rays.first_obstacle(from, to, mask);
}

}  // namespace mobmind
