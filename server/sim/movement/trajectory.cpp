#include <algorithm>
#include <cmath>

#include "sim/entities/mob.h"
#include "sim/movement/movement.h"

namespace mobmind {

namespace {

// This keeps rounding from costing a whole tick at a corner.
constexpr float kCornerSlack = 1e-4F;
// A mob opens a door from this many metres away, and looks three times in that distance.
constexpr float kDoorReach = 1.2F;

bool is_steering(const Mob& mob) {
  return mob.movement().travel == Travel::moving && !mob.movement().strafing &&
         !mob.kind.moved_by_host;
}

void stop_turning(Mob& mob) {
  if (mob.now < mob.body.facing.turn_ends) mob.edit_body().facing = Facing::fixed(mob.yaw());
}

void begin_turn(Mob& mob, Vec2 forward, float yaw) {
  const float turn = yaw_between(mob.yaw(), yaw);
  const float most = mob.rules().turn_rate / static_cast<float>(mob.world.tick_rate);
  const Tick ticks = round_up(std::min(std::abs(turn) / most, 1e9F));
  mob.edit_body().facing = {forward, yaw, ticks > 0 ? turn / static_cast<float>(ticks) : 0,
                            mob.now + ticks};
}

void stand_at(Mob& mob, Vec3 at) {
  mob.move_body(at, Vec3(0));
  mob.book_motion(kNever);
}

// The answer is never late, so that a mob is always filed under the cell that it is in.
float ticks_inside_cell(Vec3 at, Vec3 metres_per_tick) {
  const Cell cell = cell_at(at);
  const auto along = [](float position, float step, std::int32_t index) {
    if (step == 0) return 1e9F;
    return (static_cast<float>(index + (step > 0 ? 1 : 0)) * kCellSize - position) / step;
  };
  return std::min(along(at.x, metres_per_tick.x, cell.x), along(at.z, metres_per_tick.z, cell.z));
}

float leg_length(const Movement& movement) {
  return glm::distance(movement.path[movement.leg].at, movement.path[movement.leg + 1].at);
}

// This passes the corners within `travelled` metres, and returns false once no leg is left.
bool pass_corners(Movement& movement, float travelled) {
  for (; movement.leg + 1 < movement.path.size(); ++movement.leg) {
    const float leg_end = movement.leg_start + leg_length(movement);
    if (travelled < leg_end - kCornerSlack) return true;
    movement.leg_start = leg_end;
  }
  return false;
}

Vec3 point_on_leg(const Movement& movement, float metres) {
  const Vec3 from = movement.path[movement.leg].at;
  return from + (movement.path[movement.leg + 1].at - from) * (metres / leg_length(movement));
}

// The mob starts as far along as it would be had it set off between two ticks. What the path is too
// short for is made up on the next.
void make_up_time(Mob& mob, float ticks) {
  constexpr float kLeftToWalk = 0.01F;
  Movement& movement = mob.movement();
  const float step = movement.speed / static_cast<float>(mob.world.tick_rate);
  float metres = ticks * step;
  while (movement.leg + 2 < movement.path.size() && metres > leg_length(movement) - kLeftToWalk) {
    metres = std::max(metres - leg_length(movement), 0.F);
    ++movement.leg;
  }
  const float taken = std::clamp(leg_length(movement) - kLeftToWalk, 0.F, metres);
  if (taken > 0) movement.path[movement.leg].at = point_on_leg(movement, taken);
  movement.ticks_owed = (metres - taken) / step;
}

void walk_leg(Mob& mob, float metres_in, bool is_new) {
  Movement& movement = mob.movement();
  const Vec3 from = movement.path[movement.leg].at;
  const Vec3 span = movement.path[movement.leg + 1].at - from;
  const float length = glm::length(span);
  const float step = movement.speed / static_cast<float>(mob.world.tick_rate);
  mob.move_body(from + span * (metres_in / length), span * (step / length));

  if (is_turning_back(std::exchange(movement.heading, flat(span)), flat(span)))
    movement.turns_back_from = mob.now + mob.world.ticks(1);
  if (is_new && !movement.strafing && mob.rules().turn_rate > 0) {
    const Vec2 forward = unit_or(flat(span), mob.body.facing.forward);
    begin_turn(mob, forward, yaw_of(forward));
  }
  const float to_corner = (length - kCornerSlack - metres_in) / step;
  const float to_edge = ticks_inside_cell(mob.at, mob.body.metres_per_tick);
  Tick ticks = round_up(std::clamp(std::min(to_corner, to_edge) - 0.01F, 1.F, 1e6F));
  if (mob.rules().opens_doors && movement.gait != Gait::pushed) {
    ticks = std::min(ticks, round_up(std::min(kDoorReach / 3 / step, 1e6F)));
    look_for_door(mob, mob.kind.radius + kDoorReach + step);
  }
  mob.book_motion(std::min(mob.now + ticks, next_footstep(mob)));
}

void arrive(Mob& mob, Vec3 at) {
  const bool was_turning = is_steering(mob) && mob.now < mob.body.facing.turn_ends;
  if (was_turning) stop_turning(mob);
  Movement& movement = mob.movement();
  movement.travel = Travel::arrived;
  movement.stopped = mob.now;
  stand_at(mob, at);
  mob.emit(event::Arrived{at});
  // Clients turn at a corner between two ticks, so they would stop at a slightly different yaw.
  if (was_turning) mob.emit(event::Turned{mob.yaw(), mob.yaw()});
  mob.wake_now();
}

Gait gait_for(const Movement& movement) {
  const Traversal by = movement.path[movement.leg + 1].by;
  if (by == Traversal::walk) return movement.wanted_gait;
  return by == Traversal::jump ? Gait::jump : Gait::climb;
}

// One move target holds one gait, and as many points as an event can carry.
std::uint32_t last_point_to_send(const Movement& movement) {
  const std::vector<Waypoint>& path = movement.path;
  std::uint32_t last = movement.leg + 1;
  while (last + 1 < path.size() && last - movement.leg < kTrajectoryPoints &&
         path[last + 1].by == path[last].by) {
    ++last;
  }
  return last;
}

// The next move target goes out on the last leg of this one, before a client runs out of points.
bool needs_more_points(const Movement& movement) {
  const bool was_cut_short = movement.last - movement.first == kTrajectoryPoints &&
                             movement.last + 1 < movement.path.size();
  return movement.leg + (was_cut_short ? 1 : 0) >= movement.last;
}

// The host follows the advice in its own way, so progress is judged by nearness.
void follow_report(Mob& mob) {
  constexpr float kNearEnough = 0.5F;
  Movement& movement = mob.movement();
  if (mob.rules().opens_doors) look_for_door(mob, mob.kind.radius + 2 * kDoorReach);
  if (within(mob.at, movement.path.back().at, kNearEnough)) {
    arrive(mob, mob.at);
    return;
  }
  if (movement.last + 1 == movement.path.size()) return;
  for (std::uint32_t point = movement.last - 1; point <= movement.last; ++point) {
    if (point > movement.first && within(mob.at, movement.path[point].at, 2 * kNearEnough)) {
      movement.leg = point;
      begin_trajectory(mob, movement.pace);
      return;
    }
  }
}

}  // namespace

event::MoveTarget move_target_of(const Movement& movement, const ResolvedArchetype& kind) {
  event::MoveTarget target{.at = movement.path[movement.first].at,
                           .to = movement.path.back().at,
                           .speed = movement.speed,
                           .gait = movement.gait,
                           .yaw = movement.start_yaw,
                           .strafing = movement.strafing,
                           .advisory = kind.moved_by_host};
  for (std::uint32_t point = movement.first + 1; point <= movement.last; ++point) {
    target.points.push_back(movement.path[point].at);
  }
  return target;
}

void begin_trajectory(Mob& mob, float speed, float head_start) {
  Movement& movement = mob.movement();
  assert(speed > 0 && movement.leg < movement.path.size());
  movement.path[movement.leg].at = mob.at;
  movement.leg_start = 0;
  if (!pass_corners(movement, 0)) {
    stop_trajectory(mob, Travel::arrived);
    mob.wake_now();
    return;
  }
  if (!mob.kind.moved_by_host && (is_steering(mob) || !movement.wanted_strafing)) stop_turning(mob);
  movement.speed = speed;
  movement.ticks_owed = 0;
  if (head_start > 0 && !mob.kind.moved_by_host) make_up_time(mob, head_start);
  movement.first = movement.leg;
  movement.last = last_point_to_send(movement);
  movement.leg_start = 0;
  movement.started = mob.now;
  movement.start_yaw = mob.yaw();
  movement.gait = gait_for(movement);
  movement.strafing = movement.wanted_strafing;
  movement.travel = Travel::moving;
  mob.emit(move_target_of(movement, mob.kind));
  if (!mob.kind.moved_by_host) walk_leg(mob, 0, true);
}

void stop_trajectory(Mob& mob, Travel then) {
  Movement& movement = mob.movement();
  if (movement.travel == Travel::moving) {
    if (!mob.kind.moved_by_host) stop_turning(mob);
    stand_at(mob, mob.at);
    movement.stopped = mob.now;
    mob.emit(event::MoveTarget{
        .at = mob.at, .to = mob.at, .yaw = mob.yaw(), .advisory = mob.kind.moved_by_host});
  }
  movement.arrived_early = 0;
  movement.travel = then;
}

void advance(Mob& mob) {
  Movement& movement = mob.movement();
  const float step = movement.speed / static_cast<float>(mob.world.tick_rate);
  const float travelled = step * static_cast<float>(mob.now - movement.started);
  const std::uint32_t old_leg = movement.leg;
  if (!pass_corners(movement, travelled)) {
    movement.arrived_early =
        std::max((travelled - movement.leg_start) / step, 0.F) + movement.ticks_owed;
    arrive(mob, movement.path.back().at);
    return;
  }
  const float metres_in = std::max(travelled - movement.leg_start, 0.F);
  if (needs_more_points(movement)) {
    const Gait old_gait = movement.gait;
    mob.move_body(point_on_leg(movement, metres_in), Vec3(0));
    begin_trajectory(mob, movement.pace);
    // What had to wait while it was on a link can happen now.
    if (movement.gait != old_gait) mob.wake_now();
  } else {
    walk_leg(mob, metres_in, movement.leg != old_leg);
  }
  make_footstep(mob);
}

void turn_to(Mob& mob, float yaw) {
  if (mob.rules().turn_rate == 0 || mob.stats().stunned || is_steering(mob)) return;
  if (std::abs(yaw_between(mob.body.facing.yaw, yaw)) < 0.01F) return;
  mob.emit(event::Turned{mob.yaw(), wrap_yaw(yaw)});
  begin_turn(mob, direction_of(yaw), wrap_yaw(yaw));
}

void place_mob(Mob& mob, Vec3 at, std::optional<float> yaw) {
  Movement& movement = mob.movement();
  mob.edit_body().facing = Facing::fixed(yaw.value_or(mob.yaw()));
  stand_at(mob, at);
  mob.emit(event::Placed{at, mob.yaw()});
  if (!mob.kind.moved_by_host) {
    movement.travel = Travel::none;
    movement.awaits_path = false;
  } else if (movement.travel == Travel::moving) {
    follow_report(mob);
  }
  if (!step_out(mob)) heed_terrain(mob);
}

void push_mob(Mob& mob, Vec3 to, float speed, Gait gait) {
  const std::optional<Ground> ground = ground_under(mob);
  Movement& movement = mob.movement();
  if (!ground || movement.is_on_link()) return;
  movement.path.assign(1, {mob.at});
  mob.kind.navmesh->walk(*ground, to, mob.closed_doors(), &movement.path);
  float length = 0;
  for (std::size_t point = 1; point < movement.path.size(); ++point) {
    length += glm::distance(movement.path[point - 1].at, movement.path[point].at);
  }
  movement.leg = movement.sidestep = 0;
  movement.steps_out = false;
  movement.awaits_path = false;
  movement.wanted_speed = movement.pace = speed;
  movement.wanted_gait = gait;
  movement.wanted_strafing = gait == Gait::pushed;
  movement.outdated = true;
  movement.to = movement.aim = to;
  begin_trajectory(mob, movement.pace);
  begin_action_delay(mob, gait == Gait::pushed ? Delay::knockback : Delay::dash,
                     mob.world.ticks(length / speed));
}

}  // namespace mobmind
