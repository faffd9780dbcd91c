#include "sim/behaviour/behaviour.h"
#include "sim/entities/mob.h"

namespace mobmind {

void drop_seek(Behaviour& behaviour) {
  if (behaviour.extras) behaviour.extras->seek = SeekState::none;
}

void settle_seek(Mob& mob, const Thing* thing) {
  Extras& extras = mob.behaviour().edit_extras();
  if (extras.seek != SeekState::choosing) return;
  extras.seek = thing != nullptr ? SeekState::going : SeekState::impossible;
  extras.thing = thing != nullptr ? thing->id : 0;
  extras.seek_retry = mob.now + mob.world.ticks(2);
  mob.wake_now();
}

bool run_seek(Mob& mob, std::string_view tag) {
  Extras& extras = mob.behaviour().edit_extras();
  const Thing* thing = mob.world.fixtures.find_thing(extras.thing);
  const bool is_under_way = extras.seek == SeekState::going || extras.seek == SeekState::done;
  if (extras.seek == SeekState::none || (is_under_way && thing == nullptr) ||
      (extras.seek == SeekState::impossible && mob.now >= extras.seek_retry)) {
    extras.seek = SeekState::choosing;
    extras.sought_tag = tag;
    mob.request_path(true);
  }
  if (extras.seek == SeekState::choosing) return true;
  if (extras.seek == SeekState::impossible) {
    mob.wake_at(extras.seek_retry);
    return false;
  }
  if (!travel_to(mob, {thing->at, mob.rules().speed, Gait::run})) return true;
  if (mob.movement().partial || !within(mob.at, thing->at, 2)) {
    extras.seek = SeekState::impossible;
    extras.seek_retry = mob.now + mob.world.ticks(2);
    mob.wake_at(extras.seek_retry);
    return false;
  }
  // In a fight it takes the thing's effect again once that has worn off; on an order, only once.
  const bool is_again =
      mob.behaviour().order() == nullptr &&
      std::ranges::none_of(mob.stats().effects.view(), [&](const ActiveEffect& active) {
        return active.effect.name.text() == thing->effect;
      });
  const Effect* effect = find_named(mob.world.rules->effects, thing->effect);
  if (mob.behaviour().order() == nullptr)
    extras.seek_again =
        effect != nullptr ? mob.now + mob.world.ticks(std::max(effect->duration, 5.F)) : kNever;
  const bool arrives = std::exchange(extras.seek, SeekState::done) != SeekState::done;
  if (arrives) mob.raise(RuleTrigger::arrive);
  if ((arrives || is_again) && effect != nullptr) {
    mob.out.effects_taken.emplace_back(mob.slot, effect);
  }
  return true;
}

}  // namespace mobmind
