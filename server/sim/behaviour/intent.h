#pragma once

// An intent is what a tactic decides. A tactic only reads its mob, and fight.cpp carries the intent
// out, so the reason that an explanation gives is the one that the mob acted on.

#include <cstdint>

#include "core/math.h"
#include "sim/entities/fwd.h"

namespace mobmind {

enum class Motive : std::uint8_t {
  none,
  low_health,
  back_turned,
  target_faces_it,
  behind_target,
  going_round,
  no_way_round,
  too_far,
  too_near,
  in_band,
  target_hidden,
  waits_its_turn,
  afraid,
  told_to_flee,
  fetches_help,
};

enum class Move : std::uint8_t {
  // These two close in to strike.
  charge,
  charge_from_behind,
  // It makes for `spot`, on its way round the target at `distance`.
  circle,
  // It goes toward the target until it is `distance` away.
  approach,
  // These three make for ground that is `distance` away.
  back_off,
  back_off_keeping_aim,
  run_away,
  stand,
};

struct Intent {
  Move move = Move::charge;
  Motive motive = Motive::none;
  bool may_attack = true;
  float distance = 0;
  Vec3 spot{0};
};

// Each of these has a file in tactics/.
Intent go_for_back(const Mob& mob);
Intent bite(const Mob& mob);
Intent keep_range(const Mob& mob);

}  // namespace mobmind
