#include "bench/bullet_peer.h"

#include <btBulletCollisionCommon.h>

#include <algorithm>
#include <deque>

namespace mobmind::bench {

namespace {

constexpr int kLevelGroup = 1;
constexpr int kTargetGroup = 2;
constexpr float kEyeHeight = 1.6F;
constexpr float kRadius = 15;
constexpr float kHalfAngleCosine = 0.70710678F;

btVector3 to_bullet(Vec3 v) { return {v.x, v.y, v.z}; }

// A box query and a distance test: quicker than contactTest, and enough for points.
struct Overlap : btBroadphaseAabbCallback {
  std::vector<const btCollisionObject*> found;
  bool process(const btBroadphaseProxy* proxy) override {
    if (proxy->m_collisionFilterGroup == kTargetGroup) {
      found.push_back(static_cast<const btCollisionObject*>(proxy->m_clientObject));
    }
    return true;
  }
};

// Ends the ray at its first hit, since any will do.
struct AnyHit : btCollisionWorld::RayResultCallback {
  btScalar addSingleResult(btCollisionWorld::LocalRayResult& result, bool) override {
    m_collisionObject = result.m_collisionObject;
    return m_closestHitFraction = 0;
  }
};

}  // namespace

struct BulletSight::Scene {
  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher{&configuration};
  btDbvtBroadphase broadphase;
  btTriangleMesh triangles;
  std::unique_ptr<btBvhTriangleMeshShape> level_shape;
  btCollisionObject level;
  btSphereShape target_shape{0.3F};
  std::deque<btCollisionObject> targets;
  btCollisionWorld world{&dispatcher, &broadphase, &configuration};
  Overlap overlap;
  std::vector<std::pair<float, const btCollisionObject*>> in_cone;
};

BulletSight::BulletSight(const Mesh& level, std::span<const command::Player> targets)
    : scene_(std::make_unique<Scene>()) {
  Scene& scene = *scene_;
  for (const auto& [a, b, c] : level.triangles) {
    scene.triangles.addTriangle(to_bullet(level.vertices[a]), to_bullet(level.vertices[b]),
                                to_bullet(level.vertices[c]));
  }
  scene.level_shape = std::make_unique<btBvhTriangleMeshShape>(&scene.triangles, true);
  scene.level.setCollisionShape(scene.level_shape.get());
  scene.world.addCollisionObject(&scene.level, kLevelGroup, kLevelGroup);
  for (const command::Player& player : targets) {
    btCollisionObject& target = scene.targets.emplace_back();
    target.setCollisionShape(&scene.target_shape);
    target.getWorldTransform().setOrigin(to_bullet(player.at));
    target.setUserIndex(static_cast<int>(player.id));
    scene.world.addCollisionObject(&target, kTargetGroup, 0);
  }
  scene.broadphase.optimize();
}

BulletSight::~BulletSight() = default;

void BulletSight::move_targets(std::span<const command::Player> targets) {
  for (std::size_t i = 0; i < targets.size(); ++i) {
    scene_->targets[i].getWorldTransform().setOrigin(to_bullet(targets[i].at));
    scene_->world.updateSingleAabb(&scene_->targets[i]);
  }
}

EntityId BulletSight::nearest_visible(Vec3 at, Vec2 forward) {
  Scene& scene = *scene_;
  const btVector3 centre = to_bullet(at);
  const btVector3 eye_up(0, kEyeHeight, 0);
  const btVector3 reach(kRadius, kRadius, kRadius);
  scene.overlap.found.clear();
  scene.broadphase.aabbTest(centre - reach, centre + reach, scene.overlap);

  scene.in_cone.clear();
  for (const btCollisionObject* target : scene.overlap.found) {
    const btVector3 offset = target->getWorldTransform().getOrigin() - centre;
    const float distance = offset.length();
    if (distance > kRadius || offset.dot(to_bullet(lifted(forward))) <= kHalfAngleCosine * distance)
      continue;
    scene.in_cone.emplace_back(distance, target);
  }
  std::ranges::sort(scene.in_cone);
  for (const auto& [distance, target] : scene.in_cone) {
    AnyHit hit;
    hit.m_collisionFilterMask = kLevelGroup;
    scene.world.rayTest(centre + eye_up, target->getWorldTransform().getOrigin() + eye_up, hit);
    if (!hit.hasHit()) return static_cast<EntityId>(target->getUserIndex());
  }
  return kNoEntity;
}

}  // namespace mobmind::bench
