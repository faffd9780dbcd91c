#include "sim/entities/mob.h"

namespace mobmind {

// It strikes only from more than `back_angle` round, unless walls leave no way there.
Intent go_for_back(const Mob& mob) {
  const Vec3 centre = mob.senses().last_at;
  const Vec2 forward = mob.target().facing.forward_at(mob.now);
  const Vec2 bearing = unit_or(flat(mob.at - centre), -forward);
  const float radius =
      mob.rules().back_distance + mob.kind.girth + mob.world.girth_of(mob.target());
  if (glm::dot(bearing, forward) < mob.kind.back_cosine) {
    return {Move::charge_from_behind, Motive::behind_target};
  }
  // The way to its place may lead a little toward the front again, which is no reason to turn back.
  constexpr float kGrace = 0.25F;
  if (mob.behaviour().motive == Motive::behind_target && mob.movement().travel == Travel::moving &&
      glm::dot(bearing, forward) < mob.kind.back_cosine + kGrace) {
    return {Move::charge_from_behind, Motive::behind_target, false};
  }
  const bool nearer_side = cross(forward, bearing) >= 0;
  const bool is_far = mob.distance_to_target() > 2 * radius;
  for (const bool side : {nearer_side, !nearer_side}) {
    const Vec2 flank = rotated(forward, {side ? 1 : -1, 0});
    if (!probe(mob, centre, centre + lifted(flank * (radius / 2))).reached) continue;
    const Vec3 aim =
        is_far ? centre + lifted(flank * radius) : point_round(centre, bearing, side, radius);
    return {Move::circle, Motive::going_round, false, radius, probe(mob, centre, aim).end.at};
  }
  return {Move::charge, Motive::no_way_round};
}

}  // namespace mobmind
