#include "sim/conditions/conditions.h"
#include "sim/entities/mob.h"

namespace mobmind {

// A biter attacks only while the target's back is turned.
Intent bite(const Mob& mob) {
  if (is_back_turned(mob.world, mob.slot, mob.senses().target.slot, mob.senses().last_at))
    return {Move::charge, Motive::back_turned};
  return {Move::back_off, Motive::target_faces_it, false, mob.rules().run_distance};
}

}  // namespace mobmind
