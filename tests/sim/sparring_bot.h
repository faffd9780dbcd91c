#pragma once

// A bot plays one player as a person might, to find what mobs do badly.

#include <vector>

#include "sim/api/world.h"

namespace mobmind::testing {

MOBMIND_ENUM(Style, stroll, sprint, circle, kite, jump, hug_wall, hold_doorway, hide)

class SparringBot {
 public:
  static constexpr EntityId kId = 100;

  // `spots` are the level's doorways or its corners by a wall, as the style needs.
  SparringBot(Style style, Vec3 at, float mobs_speed, std::vector<Vec3> spots, Random random);

  // This moves it on by one tick, given the mob that it plays against.
  command::Player play(const World& world, const EntityState& mob);
  // It is at this point of the ground, even while it jumps.
  Vec3 ground() const { return at_; }
  float speed() const { return speed_; }

 private:
  Vec3 choose_goal(const World& world, const EntityState& mob);
  Vec3 step_along_path(float metres);

  Style style_;
  Vec3 at_;
  float pace_;
  std::vector<Vec3> spots_;
  Random random_;
  bool gives_velocity_;
  std::vector<Vec3> path_;
  float rest_ = 0;
  float speed_ = 0;
  float yaw_ = 0;
  float time_ = 0;
};

}  // namespace mobmind::testing
