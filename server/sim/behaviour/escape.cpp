#include <cmath>

#include "sim/behaviour/behaviour.h"
#include "sim/entities/mob.h"

namespace mobmind {

namespace {

// This says how far to go along a heading to be `distance` from the danger.
float stretch_needed(Vec2 from_danger, Vec2 heading, float distance) {
  const float along = glm::dot(from_danger, heading);
  return std::sqrt(
             std::max(squared(along) + squared(distance) - length_squared(from_danger), 0.F)) -
         along;
}

bool keeps_line_of_fire(const Mob& mob, Vec3 end) {
  const Vec3 aim = mob.world.eye_of(mob.senses().target.slot);
  return std::ranges::all_of(std::array{end, (mob.at + end) / 2.F}, [&](Vec3 at) {
    return mob.world.fixtures.line_clear(raised(at, mob.kind.eye_height), aim,
                                         mob.kind.blocked_by | mob.world.solid_layers);
  });
}

// It goes straight away if it can, or else ever more to the side, and at last past the danger.
Vec3 find_refuge(const Mob& mob, Vec3 danger, float distance, bool keeps_aim) {
  // A step that gains less than this would only be a shuffle.
  constexpr float kWorthAStep = 0.75F;
  const Vec2 from_danger = flat(mob.at - danger);
  const Vec2 away = unit_or(from_danger, -mob.body.facing.forward);
  // It allows for a danger that moves, or it would stop and start at every step.
  const float pace = mob.senses().target ? glm::length(mob.senses().last_course) : 0;
  const float aimed = distance + 0.5F + std::min(pace, distance / 3);
  Vec3 best = mob.at;
  float best_distance = glm::distance(mob.at, danger) + kWorthAStep;
  for (const float turn :
       {0.F, 30.F, -30.F, 60.F, -60.F, 90.F, -90.F, 120.F, -120.F, 150.F, -150.F, 180.F}) {
    const Vec2 heading = rotated(away, direction_of(turn));
    const Vec3 end =
        probe(mob, mob.at, mob.at + lifted(heading * stretch_needed(from_danger, heading, aimed)))
            .end.at;
    // An archer neither gives up its line of fire nor runs past its target.
    if (keeps_aim && (std::abs(turn) > 90 || !keeps_line_of_fire(mob, end))) continue;
    if (!within(end, danger, distance)) return end;
    if (glm::distance(end, danger) > best_distance) {
      best = end;
      best_distance = glm::distance(end, danger);
    }
  }
  if (keeps_aim) return best;
  // No straight way leads far enough, so it looks for ground that a path may lead to.
  const NavMesh& navmesh = *mob.kind.navmesh;
  const std::optional<Ground> here = ground_under(mob);
  for (int eighth = 0; here && eighth < 8; ++eighth) {
    const float turn = 45.F * static_cast<float>(eighth % 2 == 0 ? -eighth / 2 : eighth / 2 + 1);
    const Vec3 aim = danger + lifted(rotated(away, direction_of(turn)) * (aimed + 1));
    const std::optional<Ground> there = navmesh.locate(aim, 1.5F);
    if (there && !within(there->at, danger, distance) &&
        navmesh.island_of(*there) == navmesh.island_of(*here)) {
      return there->at;
    }
  }
  return best;
}

}  // namespace

void keep_away(Mob& mob, Vec3 danger, float distance, Move how) {
  Behaviour& behaviour = mob.behaviour();
  const Movement& movement = mob.movement();
  const bool is_on_its_way = behaviour.has_destination && movement.to == behaviour.destination;
  const bool is_safe_there = is_on_its_way && !within(behaviour.destination, danger, distance) &&
                             !(movement.has_arrived() && within(mob.at, danger, distance));
  // Cornered, it does not look for a way out at every think.
  if (!is_safe_there && (!is_on_its_way || mob.now >= behaviour.wait_until)) {
    behaviour.destination =
        within(mob.at, danger, distance)
            ? find_refuge(mob, danger, distance, how == Move::back_off_keeping_aim)
            : mob.at;
    behaviour.has_destination = true;
    behaviour.wait_until = mob.now + mob.world.ticks(0.3F);
  }
  go_to(mob, {.to = behaviour.destination,
              .speed = mob.rules().speed,
              .gait = Gait::run,
              .tolerance = 0,
              .strafing = how != Move::run_away});
}

}  // namespace mobmind
