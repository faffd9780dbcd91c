#include "sim/entities/signals.h"

#include <utility>

#include "sim/entities/mob.h"

namespace mobmind {

void set_detected(Mob& mob, bool value) {
  if (std::exchange(mob.signals().detected, value) != value) mob.emit(event::Detected{value});
}

void set_aggression(Mob& mob, bool value) {
  if (std::exchange(mob.signals().aggression, value) != value) mob.emit(event::Aggression{value});
}

void begin_action_delay(Mob& mob, Delay cause, Tick ticks) {
  if (ticks == 0) return;
  Signals& signals = mob.signals();
  if (signals.delay == Delay::none) mob.emit(event::ActionDelay{true});
  signals.delay = cause;
  signals.delay_ends = mob.now + ticks;
  mob.wake_at(signals.delay_ends);
}

void end_action_delay(Mob& mob) {
  if (std::exchange(mob.signals().delay, Delay::none) != Delay::none) {
    mob.emit(event::ActionDelay{false});
  }
}

void shut_down_signals(Mob& mob) {
  set_aggression(mob, false);
  end_action_delay(mob);
}

}  // namespace mobmind
