#include "sim/entities/mob.h"

namespace mobmind {

// An archer stays within its band, and aims a little inside it so that a small step does not move
// it.
Intent keep_range(const Mob& mob) {
  const ResolvedArchetype& kind = mob.kind;
  const float distance = mob.distance_to_target();
  const float margin = (kind.ranged_max - kind.ranged_min) / 4;
  const bool is_backing_off = mob.behaviour().has_destination && !mob.movement().has_arrived();
  if (distance > kind.ranged_max) {
    return {Move::approach, Motive::too_far, true, kind.ranged_max - margin};
  }
  if (distance < kind.ranged_min || is_backing_off) {
    return {Move::back_off, Motive::too_near, true, kind.ranged_min + margin / 2};
  }
  return {Move::stand, Motive::in_band};
}

}  // namespace mobmind
