#include <algorithm>
#include <cmath>

#include "sim/entities/mob.h"
#include "sim/movement/movement.h"

namespace mobmind {

namespace {

// A walk that ends this far above or below its goal has found another floor.
constexpr float kSameFloor = 1.5F;
// It aims between so much ahead of a spot that moves, by how far away that is.
constexpr float kLeadSeconds = 0.8F;
constexpr float kLongestLeadSeconds = 1.2F;

bool is_committed(const Mob& mob) {
  const Movement& movement = mob.movement();
  return movement.is_on_link() ||
         (movement.travel == Travel::moving &&
          (movement.gait == Gait::pushed || mob.signals().delay == Delay::dash));
}

bool is_planned_alike(const Mob& mob, const Goal& goal, float speed) {
  const Movement& movement = mob.movement();
  if (movement.outdated || (movement.travel == Travel::none && !movement.awaits_path)) return false;
  if (mob.now >= movement.retry_at) return false;
  if (movement.has_arrived()) return movement.wanted_gait != Gait::pushed;
  return movement.wanted_speed == speed && movement.wanted_gait == goal.gait &&
         movement.wanted_strafing == goal.strafing;
}

// A goal that shifts is not worth a new trajectory while a recent one still leads toward it.
bool heads_toward(const Mob& mob, Vec3 aim) {
  constexpr float kLeastSecondsLeft = 0.2F;
  constexpr float kFreshSeconds = 0.45F;
  constexpr float kStaleSeconds = 1;
  const Movement& movement = mob.movement();
  if (movement.travel != Travel::moving || movement.partial) return false;
  const Vec3 rest = movement.path.back().at - mob.at;
  const float age = mob.world.seconds(mob.now - movement.started);
  const float cosine = glm::dot(unit_or(flat(rest), Vec2(0)), unit_or(flat(aim - mob.at), Vec2(0)));
  if (glm::length(rest) <= movement.speed * kLeastSecondsLeft) return false;
  // These are about 53 and 20 degrees. A mob that keeps pace must also mind its speed.
  if (age < kFreshSeconds) return cosine > 0.6F;
  return movement.meeting == 0 && age < kStaleSeconds && cosine > 0.94F;
}

bool leads_to(const Mob& mob, const Goal& goal) {
  // A goal with a finer tolerance than this is a fixed place, and does not shift.
  constexpr float kLoose = 0.2F;
  const Movement& movement = mob.movement();
  const float seconds = mob.world.seconds(std::max(movement.meeting, mob.now) - mob.now);
  const Vec3 aim = goal.spot.value_or(goal.to) + goal.drift * seconds;
  if (goal.tolerance >= kLoose && heads_toward(mob, aim)) return true;
  if (movement.meeting > 0)
    return seconds > kLeadSeconds / 4 && within(movement.aim, aim, goal.tolerance);
  // With a corner still ahead, a moving goal changes only the far end of the way.
  const std::uint32_t legs_to_corner = movement.sidestep == movement.leg + 1 ? 2 : 1;
  const bool has_corner = movement.travel != Travel::arrived && goal.strafing &&
                          !movement.partial &&
                          movement.leg + legs_to_corner + 1 < movement.path.size();
  if (has_corner) return within(movement.to, goal.to, 4 * goal.tolerance);
  return std::abs(movement.stop_short - goal.stop_short) <= goal.tolerance &&
         within(movement.aim, aim, goal.tolerance);
}

std::optional<Ground> ground_at(const Mob& mob, Vec3 point) {
  std::uint32_t& polygon = mob.movement().polygon;
  const std::optional<Ground> ground = mob.kind.navmesh->locate_from(polygon, point);
  if (ground) polygon = ground->polygon;
  return ground;
}

// It makes for where a moving spot will be, at the speed that gets it there at the same time.
bool plan_meeting(Mob& mob, const Goal& goal) {
  constexpr float kNearSpot = 6;
  constexpr float kSlowest = 0.2F;
  if (goal.drift == Vec3(0) || !within(mob.at, *goal.spot, kNearSpot)) return false;
  const Tick ticks =
      mob.world.ticks(std::clamp(glm::distance(mob.at, *goal.spot) / mob.movement().wanted_speed,
                                 kLeadSeconds, kLongestLeadSeconds));
  const Vec3 meeting_point = *goal.spot + goal.drift * mob.world.seconds(ticks);
  if (!plan_straight(mob, meeting_point)) return false;
  Movement& movement = mob.movement();
  movement.aim = meeting_point;
  movement.meeting = mob.now + ticks;
  movement.pace = std::clamp(glm::distance(mob.at, meeting_point) / mob.world.seconds(ticks),
                             std::min(kSlowest, movement.wanted_speed), movement.wanted_speed);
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
  movement.retry_at = kNever;
  if (movement.path.size() < 2) {
    stop_trajectory(mob, Travel::arrived);
  } else if (!make_way(mob, true)) {
    begin_trajectory(mob, movement.pace, movement.head_start);
  }
}

}  // namespace

bool plan_straight(Mob& mob, Vec3 to) {
  std::vector<Waypoint>& path = mob.movement().path;
  if (!mob.kind.moved_by_host && std::abs(mob.at.y - to.y) <= kSameFloor &&
      mob.kind.navmesh->is_open_between(mob.at, to) && !mob.kind.navmesh->has_costs()) {
    path.resize(2);
    path[0] = {mob.at};
    path[1] = {lifted(flat(to), mob.at.y)};
    return true;
  }
  const std::optional<Ground> from = ground_under(mob);
  if (!from) return false;
  thread_local std::vector<Waypoint> points;
  points.assign(1, {mob.at});
  const Walk walk = mob.kind.navmesh->walk(*from, to, mob.closed_doors(), &points);
  if (!walk.reached || !walk.is_cheapest || std::abs(walk.end.at.y - to.y) > kSameFloor)
    return false;
  path = points;
  return true;
}

std::optional<Ground> ground_under(const Mob& mob) {
  const std::optional<Ground> ground = ground_at(mob, mob.at);
  return ground ? ground : mob.kind.navmesh->locate(mob.at, 6, 6);
}

std::optional<Ground> ground_below(const NavMesh& navmesh, Vec3 point) {
  // Each step is thinner than a storey, so it holds one floor at most.
  constexpr float kStep = 1.5F;
  constexpr int kSteps = 12;
  for (int step = 0; step < kSteps; ++step) {
    const Vec3 middle = raised(point, -0.25F - kStep * static_cast<float>(step));
    if (const std::optional<Ground> ground = navmesh.locate(middle, 1, kStep / 2)) return ground;
  }
  return std::nullopt;
}

Vec3 follow_ground(const Mob& mob, Vec3 from, Vec2 heading, float distance) {
  Vec3 best = from;
  for (const float turn : {0.F, 45.F, -45.F, 90.F, -90.F}) {
    const Walk walk =
        probe(mob, from, from + lifted(rotated(heading, direction_of(turn)) * distance));
    if (walk.reached) return walk.end.at;
    if (length_squared(walk.end.at - from) > length_squared(best - from)) best = walk.end.at;
  }
  return best;
}

std::optional<Vec3> even_step(const Mob& mob, Vec3 from, Vec3 to) {
  const NavMesh& navmesh = *mob.kind.navmesh;
  if (navmesh.is_open_between(from, to)) return lifted(flat(to), from.y);
  const std::optional<Ground> ground = ground_at(mob, from);
  if (!ground) return std::nullopt;
  thread_local std::vector<Waypoint> points;
  points.clear();
  const Walk walk = navmesh.walk(*ground, to, mob.closed_doors(), &points);
  return walk.reached && !walk.enters_dear_ground && points.size() == 1 ? std::optional(walk.end.at)
                                                                        : std::nullopt;
}

Walk probe(const Mob& mob, Vec3 from, Vec3 to) {
  const std::optional<Ground> ground = ground_at(mob, from);
  if (!ground) return {{from}, false};
  return mob.kind.navmesh->walk(*ground, to, mob.closed_doors());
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
  heed_terrain(mob);
  if (is_committed(mob)) return;
  const float speed = goal.speed * mob.stats().speed_factor;
  if (speed <= 0) {
    halt(mob);
    return;
  }
  movement.queues = goal.queues;
  if (movement.steps_out && movement.travel == Travel::moving) return;
  movement.steps_out = false;
  if (is_planned_alike(mob, goal, speed) && leads_to(mob, goal)) {
    if (!goal.passes || !movement.has_arrived()) make_way(mob, false);
    return;
  }
  movement.outdated = false;
  if (movement.to != goal.to) movement.retries = 0;
  movement.to = goal.to;
  movement.aim = goal.spot.value_or(goal.to);
  movement.stop_short = goal.stop_short;
  movement.wanted_speed = movement.pace = speed;
  movement.meeting = 0;
  movement.steps_aside = 0;
  movement.wanted_gait = goal.gait;
  movement.wanted_strafing = goal.strafing;
  movement.head_start = goal.head_start;
  movement.retry_at = kNever;

  if (goal.spot && (plan_meeting(mob, goal) || plan_straight(mob, *goal.spot))) {
    movement.partial = false;
    movement.shortfall = 0;
    set_off(mob);
  } else if (plan_straight(mob, goal.to)) {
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
  if (is_committed(mob)) {
    movement.outdated = true;
  } else {
    stop_trajectory(mob, Travel::none);
  }
}

void shut_down_movement(Mob& mob) {
  mob.movement().awaits_path = false;
  stop_trajectory(mob, Travel::none);
  mob.enrol_in_crowd(false);
}

}  // namespace mobmind
