#pragma once

// The three signals through which a mob's blocks talk. Each change is an event.

#include "core/ids.h"
#include "sim/entities/fwd.h"
#include "sim/entities/saved_fields.h"

namespace mobmind {

enum class Delay : std::uint8_t { none, windup, hit_reaction, knockback, dash };

struct Signals {
  // From senses: it senses its target now.
  bool detected = false;
  // From behaviour: it wants to fight.
  bool aggression = false;
  // From attack and stats: anything but `none` is the signal action_delay.
  Delay delay = Delay::none;
  Tick delay_ends = 0;
};
MOBMIND_SAVED(Signals, detected, aggression, delay, delay_ends)

void set_detected(Mob& mob, bool value);
void set_aggression(Mob& mob, bool value);
void begin_action_delay(Mob& mob, Delay cause, Tick ticks);
void end_action_delay(Mob& mob);

// This is the block's hook for a death or a removal.
void shut_down_signals(Mob& mob);

}  // namespace mobmind
