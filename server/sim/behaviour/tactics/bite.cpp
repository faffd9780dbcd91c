#include "sim/entities/mob.h"

namespace mobmind {

bool is_back_turned(const Mob& mob) {
  const Vec2 forward = mob.target().facing.forward_at(mob.now);
  const Vec2 toward = unit_or(flat(mob.senses().last_at - mob.at), forward);
  return glm::dot(toward, forward) >= mob.kind.bite_cosine;
}

// A biter attacks only while the target's back is turned.
Intent bite(const Mob& mob) {
  if (is_back_turned(mob)) return {Move::charge, Motive::back_turned};
  return {Move::back_off, Motive::target_faces_it, false, mob.rules().run_distance};
}

}  // namespace mobmind
