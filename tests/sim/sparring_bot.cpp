#include "sim/sparring_bot.h"

#include <cmath>

namespace mobmind::testing {

SparringBot::SparringBot(Style style, Vec3 at, float mobs_speed, std::vector<Vec3> spots,
                         Random random)
    : style_(style), at_(at), spots_(std::move(spots)), random_(random) {
  pace_ = mobs_speed * random_.between(0.3F, 0.8F);
  if (style == Style::sprint || style == Style::hide) pace_ = random_.between(5, 8);
  gives_velocity_ = random_.chance(0.7F);
}

Vec3 SparringBot::choose_goal(const World& world, const EntityState& mob) {
  const NavMesh& navmesh = world.level().navmesh();
  const Ground here = navmesh.locate(at_).value();
  const Vec2 away = unit_or(flat(at_ - mob.at), {1, 0});
  const auto anywhere = [&] { return navmesh.random_ground(random_, navmesh.island_of(here))->at; };
  const auto toward = [&](Vec3 to) { return navmesh.walk(here, to, {}).end.at; };
  switch (style_) {
    case Style::circle:
      return toward(mob.at + lifted(rotated(away, direction_of(25)) * (mob.radius + 1.1F)));
    case Style::kite: {
      const Vec3 goal =
          toward(at_ + lifted(rotated(away, direction_of(random_.between(-50, 50))) * 5.F));
      return within(goal, at_, 2) ? anywhere() : goal;
    }
    case Style::hug_wall:
    case Style::hold_doorway:
      rest_ = 16;
      return spots_[random_.below(static_cast<std::uint32_t>(spots_.size()))];
    case Style::hide:
      rest_ = random_.between(2, 9);
      for (int tries = 0; tries < 20; ++tries) {
        const Vec3 goal = anywhere();
        if (!world.line_of_sight(raised(mob.at, 1.6F), raised(goal, 1.6F))) return goal;
      }
      break;
    case Style::stroll:
    case Style::sprint:
    case Style::jump:
      rest_ = random_.between(0, 5);
      break;
  }
  return anywhere();
}

Vec3 SparringBot::step_along_path(float metres) {
  Vec3 at = at_;
  for (; !path_.empty(); path_.erase(path_.begin())) {
    const float left = glm::distance(at, path_.front());
    if (left > metres) return glm::mix(at, path_.front(), metres / left);
    metres -= left;
    at = path_.front();
  }
  return at;
}

command::Player SparringBot::play(const World& world, const EntityState& mob) {
  const float tick = 1 / static_cast<float>(world.tick_rate());
  time_ += tick;
  if (path_.empty() && (rest_ -= tick) <= 0)
    path_ = world.find_path(at_, choose_goal(world, mob)).points;
  const Vec3 next = step_along_path(pace_ * tick);
  const Vec3 velocity = (next - std::exchange(at_, next)) / tick;
  speed_ = glm::length(velocity);
  if (speed_ > 0) yaw_ = yaw_of(unit_or(flat(velocity), direction_of(yaw_)));
  const float height = style_ == Style::jump ? 1.1F * std::abs(std::sin(time_ * 4)) : 0;
  return {kId, raised(at_, height), yaw_, gives_velocity_ ? velocity : Vec3(0)};
}

}  // namespace mobmind::testing
