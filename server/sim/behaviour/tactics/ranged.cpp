#include "sim/entities/mob.h"

namespace mobmind {

namespace {

// Backing off is worth a lost shot only while it opens the distance.
bool is_getting_away(const Mob& mob) {
  const Vec2 away = unit_or(flat(mob.at - mob.senses().last_at), Vec2(0));
  const float own = glm::dot(mob.world.course_of(mob.body), away);
  const float theirs = glm::length(mob.world.course_of(mob.target()));
  const bool has_no_room =
      mob.behaviour().has_destination && mob.movement().travel != Travel::moving;
  return !has_no_room && theirs < std::max(own / 2, 0.5F) &&
         mob.rules().speed * mob.stats().speed_factor > 0;
}

}  // namespace

// An archer stays within its band, and aims a little inside it so that a small step does not move
// it.
Intent keep_range(const Mob& mob) {
  const ResolvedArchetype& kind = mob.kind;
  const float girths = kind.girth + mob.world.girth_of(mob.target());
  const float distance = mob.distance_to_target() - girths;
  const float margin = (kind.ranged_max - kind.ranged_min) / 4;
  const bool is_backing_off = mob.behaviour().has_destination && !mob.movement().has_arrived();
  if (distance > kind.ranged_max) {
    return {Move::approach, Motive::too_far, true, girths + kind.ranged_max - margin};
  }
  if ((distance < kind.ranged_min || is_backing_off) && mob.now >= mob.behaviour().stands_until) {
    return {Move::back_off_keeping_aim, Motive::too_near, !is_getting_away(mob),
            girths + kind.ranged_min + margin / 2};
  }
  return {Move::stand, Motive::in_band};
}

}  // namespace mobmind
