#include "sim/behaviour/behaviour.h"

#include "sim/entities/mob.h"

namespace mobmind {

namespace {

bool is_fighting(MobState state) { return state == MobState::combat || state == MobState::flee; }

bool wants_to_fight(const Mob& mob) {
  const Senses& senses = mob.senses();
  if (!senses.target) return false;
  if (is_fighting(mob.behaviour().state) || senses.forced) return true;
  switch (mob.rules().aggression_mode) {
    case AggressionMode::low:
      return senses.provoked;
    case AggressionMode::normal: {
      const Contact* contact = find_contact(senses, senses.target);
      return senses.hold == Hold::seen ||
             (contact != nullptr && contact->known_by != Reason::hearing);
    }
    case AggressionMode::high:
      break;
  }
  return true;
}

Vec3 home_of(const Mob& mob) {
  const Body* leader = leader_of(mob);
  return leader != nullptr ? leader->position_at(mob.now) : mob.behaviour().home;
}

void give_up(Mob& mob, Reason reason) {
  lose_target(mob, reason);
  forget_everything(mob);
  mob.senses().evading = true;
  set_aggression(mob, false);
  set_state(mob, MobState::return_);
}

// It gives up beyond its leash, unless it is still being hit, and when it cannot get at anyone.
void consider_giving_up(Mob& mob) {
  Behaviour& behaviour = mob.behaviour();
  if (is_at_rest(behaviour.state) || behaviour.order() != nullptr) return;
  if (!within(mob.at, home_of(mob), mob.rules().leash) &&
      mob.now >= mob.stats().hit_remembered_until) {
    give_up(mob, Reason::leash);
    return;
  }
  if (behaviour.no_path_since == kNever) return;
  const Tick deadline = behaviour.no_path_since + mob.world.ticks(mob.rules().patience);
  if (mob.now < deadline) {
    mob.wake_at(deadline);
    return;
  }
  // Attackers who keep moving about out of reach must not be able to pass it round for ever.
  constexpr int kMostShunned = 4;
  behaviour.no_path_since = kNever;
  if (++behaviour.targets_shunned > kMostShunned || !shun_target(mob)) {
    give_up(mob, Reason::unreachable);
  }
}

void engage(Mob& mob) {
  Senses& senses = mob.senses();
  if (!is_fighting(mob.behaviour().state) && !senses.was_called && mob.rules().call_radius > 0) {
    mob.out.calls.push_back({mob.slot, senses.target, senses.last_at});
  }
  set_aggression(mob, true);
  mob.behaviour().aggression_until = kNever;
  fight(mob);
}

// Aggression stays on for `memory` after the fight.
void calm_down(Mob& mob) {
  if (!mob.signals().aggression) return;
  Tick& until = mob.behaviour().aggression_until;
  until = std::min(until, mob.now + mob.kind.memory_ticks);
  if (mob.now < until) {
    mob.wake_at(until);
    return;
  }
  set_aggression(mob, false);
  mob.senses().provoked = mob.senses().was_called = false;
}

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

// It goes to the spot and looks about for `memory`.
void search(Mob& mob) {
  Behaviour& behaviour = mob.behaviour();
  if (!behaviour.is_waiting) {
    // Searchers stop short of the spot, so that they do not jostle for it.
    if (!travel_to(mob, {behaviour.destination, mob.kind.walk_speed, Gait::walk, 0.4F})) return;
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

void go_home(Mob& mob) {
  const bool follows = leader_of(mob) != nullptr;
  const Goal goal{home_of(mob), mob.kind.walk_speed, Gait::walk,
                  follows ? mob.rules().follow_distance : 0, follows ? 1.F : 0.05F};
  if (!travel_to(mob, goal)) return;
  if (std::exchange(mob.senses().evading, false)) mob.out.healed_at_home.push_back(mob.slot);
  set_state(mob, rest_state_of(routine_of(mob.behaviour(), mob.kind)));
}

// False for an attack order, which goes through the usual fight.
bool obey(Mob& mob, const Order& order) {
  const Body* leader = mob.world.find(order.leader);
  if ((order.kind == OrderKind::attack && !mob.senses().forced) ||
      (order.kind == OrderKind::follow && leader == nullptr)) {
    mob.behaviour().extras->order.reset();
    if (!mob.senses().target) set_state(mob, MobState::return_);
    return false;
  }
  if (order.kind == OrderKind::attack) return false;
  calm_down(mob);
  set_state(mob, MobState::follow);
  if (order.kind == OrderKind::follow) {
    follow(mob, *leader);
  } else if (order.kind == OrderKind::seek) {
    if (!run_seek(mob, order.tag)) halt(mob);
  } else {
    const float speed = order.speed.value_or(mob.rules().speed);
    travel_to(mob, {order.to, speed, speed < mob.rules().speed ? Gait::walk : Gait::run});
  }
  return true;
}

// What follows a fight, or a noise.
void change_state_at_peace(Mob& mob) {
  Senses& senses = mob.senses();
  const MobState state = mob.behaviour().state;
  const bool is_curious = mob.rules().aggression_mode != AggressionMode::low;
  const bool heard_something = std::exchange(senses.heard_something, false);
  if (state == MobState::combat ||
      ((senses.target || heard_something) && is_curious && state != MobState::flee)) {
    begin_search(mob, senses.last_at);
  } else if (state == MobState::flee && !mob.signals().aggression) {
    set_state(mob, MobState::return_);
  }
}

}  // namespace

bool is_at_rest(MobState state) {
  return state == MobState::idle || state == MobState::patrol || state == MobState::follow;
}

void set_state(Mob& mob, MobState state) {
  Behaviour& behaviour = mob.behaviour();
  if (behaviour.state == state) return;
  const RestBehaviour routine = routine_of(behaviour, mob.kind);
  if (behaviour.state == rest_state_of(routine) && behaviour.state != MobState::idle &&
      behaviour.order() == nullptr) {
    behaviour.home = mob.at;
  }
  if (!is_fighting(state)) {
    behaviour.no_path_since = kNever;
    behaviour.targets_shunned = 0;
    behaviour.rule = -1;
    drop_seek(behaviour);
  }
  behaviour.state = state;
  behaviour.has_destination = behaviour.is_waiting = false;
  mob.enrol_in_crowd(is_fighting(state) || state == MobState::search || state == MobState::follow);
  mob.emit(event::StateChanged{state});
  if (state == MobState::flee) speak(mob, DialogueTrigger::fleeing, mob.senses().target_id);
}

bool travel_to(Mob& mob, const Goal& goal) {
  if (goal.speed == 0) return true;
  if (mob.is_delayed()) return false;
  go_to(mob, goal);
  if (mob.movement().has_arrived()) {
    // A door may open.
    if (mob.movement().partial) mob.wake_at(mob.now + mob.world.ticks(0.5F));
    return true;
  }
  // It has to keep an eye on its neighbours.
  if (mob.world.crowd.has(mob.slot) && !mob.senses().target) {
    mob.wake_at(mob.now + mob.world.ticks(0.2F));
  }
  return false;
}

void behave(Mob& mob) {
  if (const Order* order = mob.behaviour().order(); order != nullptr && obey(mob, *order)) return;
  if (mob.senses().target) consider_giving_up(mob);
  if (wants_to_fight(mob)) {
    engage(mob);
    return;
  }
  calm_down(mob);
  change_state_at_peace(mob);
  // One state may end and the next begin in the same tick.
  if (mob.behaviour().state == MobState::search) search(mob);
  if (mob.behaviour().state == MobState::return_) go_home(mob);
  if (is_at_rest(mob.behaviour().state)) keep_routine(mob);
  if (mob.behaviour().state == MobState::flee && !mob.is_delayed()) {
    keep_away(mob, mob.senses().last_at, mob.rules().run_distance, false);
    if (mob.movement().travel == Travel::yielding) mob.wake_at(mob.now + 1);
  }
  if (!mob.rules().skills.empty()) tend_friends(mob);
}

void shut_down_behaviour(Mob& mob) {
  if (mob.behaviour().extras) mob.behaviour().extras->order.reset();
}

}  // namespace mobmind
