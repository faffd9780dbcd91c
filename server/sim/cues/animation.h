#pragma once

// These cues follow from the other blocks: the clip, where the head looks, and impacts.

#include "sim/combat/stats.h"
#include "sim/entities/fwd.h"
#include "sim/entities/saved_fields.h"

namespace mobmind {

// A pose is what clients were last told.
struct Pose {
  Clip clip = Clip::idle;
  Slot looking_at = kNoSlot;
  // This is a unit vector in the body's frame.
  Vec3 gaze{0, 0, 1};
};
MOBMIND_SAVED(Pose, clip, looking_at, gaze)

void show_animation(Mob& mob);
void show_gaze(Mob& mob);
void show_impact(WorldState& world, const Blow& blow, const Limb* limb, float damage);

}  // namespace mobmind
