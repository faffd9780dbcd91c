#include "sim/behaviour/behaviour.h"
#include "sim/entities/mob.h"

namespace mobmind {

std::string_view errand_tag(const WorldState& world, Slot slot) {
  const Behaviour& behaviour = world.behaviours[slot];
  const Order* order = behaviour.order();
  if (order != nullptr && order->kind == OrderKind::seek) return order->tag;
  if (behaviour.rule < 0) return {};
  return world.kind_of(slot).rules->tactics[behaviour.rule].tag;
}

void drop_errand(Behaviour& behaviour) {
  if (behaviour.extras) behaviour.extras->errand = Errand::none;
}

void settle_errand(Mob& mob, const Thing* thing) {
  Extras& extras = mob.behaviour().edit_extras();
  if (extras.errand != Errand::choosing) return;
  extras.errand = thing != nullptr ? Errand::going : Errand::impossible;
  extras.thing = thing != nullptr ? thing->id : 0;
  extras.errand_retry = mob.now + mob.world.ticks(2);
  mob.wake_now();
}

bool run_errand(Mob& mob) {
  Extras& extras = mob.behaviour().edit_extras();
  const Thing* thing = mob.world.scenery.find_thing(extras.thing);
  const bool is_under_way = extras.errand == Errand::going || extras.errand == Errand::done;
  if (extras.errand == Errand::none || (is_under_way && thing == nullptr) ||
      (extras.errand == Errand::impossible && mob.now >= extras.errand_retry)) {
    extras.errand = Errand::choosing;
    mob.request_path(true);
  }
  if (extras.errand == Errand::choosing) return true;
  if (extras.errand == Errand::impossible) {
    mob.wake_at(extras.errand_retry);
    return false;
  }
  if (!travel_to(mob, {thing->at, mob.rules().speed, Gait::run})) return true;
  if (mob.movement().partial || !within(mob.at, thing->at, 2)) {
    extras.errand = Errand::impossible;
    extras.errand_retry = mob.now + mob.world.ticks(2);
    mob.wake_at(extras.errand_retry);
    return false;
  }
  // In a fight it takes the thing's effect again once that has worn off; on an order, only once.
  const bool is_again =
      mob.behaviour().order() == nullptr &&
      std::ranges::none_of(mob.stats().effects.view(), [&](const ActiveEffect& active) {
        return active.effect.name.text() == thing->effect;
      });
  if (std::exchange(extras.errand, Errand::done) != Errand::done || is_again) {
    if (const Effect* effect = find_named(mob.world.rules->effects, thing->effect)) {
      mob.out.effects_taken.emplace_back(mob.slot, effect);
    }
  }
  return true;
}

}  // namespace mobmind
