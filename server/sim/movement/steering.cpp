#include <algorithm>
#include <cmath>

#include "sim/mob.h"
#include "sim/movement/movement.h"

namespace mobmind {

namespace {

// A walk that ends this far above or below its goal has found another floor.
constexpr float kSameFloor = 1.5F;

bool is_committed(const Movement& movement) {
  return movement.is_on_link() ||
         (movement.travel == Travel::moving && movement.gait == Gait::pushed);
}

bool still_serves(const Mob& mob, const Goal& goal, float speed) {
  const Movement& movement = mob.movement();
  if (movement.outdated || (movement.travel == Travel::none && !movement.awaits_path)) return false;
  const bool doors_matter = movement.partial || mob.signals().aggression;
  if (doors_matter && movement.doors_version != mob.world.scenery.doors_version()) return false;
  const bool same_manner = movement.wanted_speed == speed && movement.wanted_gait == goal.gait &&
                           movement.wanted_strafing == goal.strafing;
  return (same_manner || (movement.has_arrived() && movement.wanted_gait != Gait::pushed)) &&
         std::abs(movement.stop_short - goal.stop_short) <= goal.tolerance &&
         within(movement.aim, goal.spot.value_or(goal.to), goal.tolerance);
}

// Leaves the old path alone unless the whole way is straight.
bool plan_straight(Mob& mob, const Ground& from, Vec3 to) {
  thread_local std::vector<Waypoint> points;
  points.assign(1, {mob.at});
  const Walk walk = mob.kind.navmesh->walk(from, to, mob.world.scenery.closed_doors(), &points);
  if (!walk.reached || std::abs(walk.end.at.y - to.y) > kSameFloor) return false;
  mob.movement().path = points;
  return true;
}

// Only the last straight stretch is cut, so that it stops with a clear line to the end.
void cut_short(std::vector<Waypoint>& path, float metres) {
  if (path.size() < 2) return;
  const Vec2 heading = unit_or(flat(path.back().at - path[path.size() - 2].at), Vec2(0));
  while (metres > 0 && path.size() >= 2 && path.back().by == Traversal::walk) {
    const Vec3 span = path.back().at - path[path.size() - 2].at;
    if (glm::dot(unit_or(flat(span), heading), heading) < 0.999F) return;
    const float length = glm::length(span);
    if (length > metres) {
      path.back().at -= span * (metres / length);
      return;
    }
    metres -= length;
    path.pop_back();
  }
}

void set_off(Mob& mob) {
  Movement& movement = mob.movement();
  movement.leg = movement.sidestep = 0;
  movement.awaits_path = false;
  movement.doors_version = mob.world.scenery.doors_version();
  if (movement.path.size() < 2) {
    stop_trajectory(mob, Travel::arrived);
  } else if (!make_way(mob, true)) {
    begin_trajectory(mob, movement.head_start);
  }
}

}  // namespace

std::optional<Ground> ground_under(const Mob& mob) {
  const std::optional<Ground> ground = mob.kind.navmesh->locate(mob.at);
  return ground ? ground : mob.kind.navmesh->locate(mob.at, 6, 6);
}

Walk probe(const Mob& mob, Vec3 from, Vec3 to) {
  const std::optional<Ground> ground = mob.kind.navmesh->locate(from);
  if (!ground) return {{from}, false};
  return mob.kind.navmesh->walk(*ground, to, mob.world.scenery.closed_doors());
}

void take_path(Mob& mob, bool partial) {
  Movement& movement = mob.movement();
  movement.partial = partial;
  movement.shortfall = glm::distance(movement.path.back().at, movement.to);
  cut_short(movement.path, movement.stop_short - movement.shortfall);
  set_off(mob);
}

void go_to(Mob& mob, const Goal& goal) {
  Movement& movement = mob.movement();
  if (is_committed(movement)) return;
  const float speed = goal.speed * mob.stats().speed_factor;
  if (speed <= 0) {
    halt(mob);
    return;
  }
  if (still_serves(mob, goal, speed)) {
    make_way(mob, false);
    return;
  }
  movement.outdated = false;
  movement.to = goal.to;
  movement.aim = goal.spot.value_or(goal.to);
  movement.stop_short = goal.stop_short;
  movement.wanted_speed = speed;
  movement.wanted_gait = goal.gait;
  movement.wanted_strafing = goal.strafing;
  movement.head_start = goal.head_start;
  movement.doors_version = mob.world.scenery.doors_version();

  const std::optional<Ground> ground = ground_under(mob);
  if (ground && goal.spot && plan_straight(mob, *ground, *goal.spot)) {
    movement.partial = false;
    movement.shortfall = 0;
    set_off(mob);
  } else if (ground && plan_straight(mob, *ground, goal.to)) {
    take_path(mob, false);
  } else {
    movement.awaits_path = true;
    if (!std::exchange(movement.in_path_queue, true)) mob.request_path(false);
  }
}

void halt(Mob& mob) {
  Movement& movement = mob.movement();
  if (movement.has_arrived()) return;
  movement.awaits_path = false;
  if (is_committed(movement)) {
    movement.outdated = true;
  } else {
    stop_trajectory(mob, Travel::none);
  }
}

}  // namespace mobmind
