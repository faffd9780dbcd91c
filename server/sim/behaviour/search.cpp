// A mob goes to where it last knew of someone, and looks about.

#include "sim/entities/mob.h"

namespace mobmind {

void begin_search(Mob& mob, Vec3 at) {
  Behaviour& behaviour = mob.behaviour();
  const bool is_same_spot =
      behaviour.state == MobState::search && within(at, behaviour.destination, 0.5F);
  set_state(mob, MobState::search);
  behaviour.wait_until = mob.now + mob.kind.memory_ticks;
  if (is_same_spot) return;
  behaviour.destination = at;
  behaviour.is_waiting = false;
}

void search(Mob& mob) {
  Behaviour& behaviour = mob.behaviour();
  // A chaser keeps running. Searchers stop short of the spot, so that they do not jostle for it.
  const bool runs = behaviour.has_fought && mob.rules().pursuit > 0;
  // One that is there already may still have to step out of another.
  const bool is_there =
      travel_to(mob, {behaviour.destination, runs ? mob.rules().speed : mob.kind.walk_speed,
                      runs ? Gait::run : Gait::walk, 0.4F});
  if (!behaviour.is_waiting) {
    // A crowd that stands round the spot is as near as it will get.
    if (!is_there && !is_stranded(mob, 2)) return;
    if (!is_there) behaviour.destination = mob.at;
    behaviour.is_waiting = true;
    behaviour.wait_until = mob.now + mob.kind.memory_ticks;
    const Vec2 toward = flat(behaviour.destination - mob.at);
    if (length_squared(toward) > 0.01F) turn_to(mob, yaw_of(toward));
  }
  const auto ends = static_cast<Tick>(behaviour.wait_until);
  if (mob.now >= ends && !mob.senses().target) {
    set_state(mob, MobState::return_);
    return;
  }
  const Tick second = mob.world.ticks(1);
  const Tick waited = mob.now + mob.kind.memory_ticks - ends;
  if (waited > 0 && waited % second == 0 && mob.now >= mob.body.facing.turn_ends) {
    Random random(mob.world.seed, mob.body.id, Purpose::search);
    turn_to(mob, mob.yaw() + (random.chance(0.5F) ? 90.F : -90.F));
  }
  mob.wake_at(std::min(std::max(ends, mob.now + 1), mob.now + second - waited % second));
}

}  // namespace mobmind
