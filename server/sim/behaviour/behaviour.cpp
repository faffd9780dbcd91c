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

void engage(Mob& mob) {
  Senses& senses = mob.senses();
  const bool begins = !is_fighting(mob.behaviour().state);
  const bool rallies =
      mob.now >= senses.next_rally && senses.knows_where_target_is() && mob.rules().reset.together;
  // One who was called calls no pack in turn, but does call its own group and its summons.
  const float radius = senses.was_called ? 0 : mob.rules().call_radius;
  if ((begins || rallies) && (radius > 0 || mob.world.traits[mob.slot])) {
    senses.next_rally = mob.now + mob.world.ticks(1);
    mob.out.calls.push_back({mob.slot, senses.target, senses.last_at,
                             begins ? CallCause::engaged : CallCause::rally, radius});
  }
  if (mob.behaviour().fight_began == kNever) {
    mob.behaviour().fight_began = mob.now;
    mob.raise(RuleTrigger::engage, senses.target);
  }
  mob.behaviour().has_fought = true;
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

// This returns false for an attack order, which goes through the usual fight.
bool obey(Mob& mob, const Order& order) {
  const Body* leader = mob.world.find(order.leader);
  if ((order.kind == OrderKind::attack && !mob.senses().forced) ||
      (order.kind == OrderKind::follow && leader == nullptr)) {
    mob.behaviour().extras->order.reset();
    if (!mob.senses().target) set_state(mob, MobState::return_);
    return false;
  }
  if (order.kind == OrderKind::attack) return false;
  const Extras& extras = *mob.behaviour().extras;
  if (order.is_part_of_fight && !extras.has_reached_order && extras.seek != SeekState::done)
    keep_in_mind(mob, mob.senses().target, mob.senses().last_at);
  calm_down(mob);
  set_state(mob, MobState::follow);
  if (order.kind == OrderKind::follow) {
    follow(mob, *leader);
  } else if (order.kind == OrderKind::seek) {
    if (!run_seek(mob, order.tag)) halt(mob);
  } else {
    const float speed = order.speed.value_or(mob.rules().speed);
    const bool is_there =
        travel_to(mob, {order.to, speed, speed < mob.rules().speed ? Gait::walk : Gait::run});
    if (is_there && !mob.movement().partial &&
        !std::exchange(mob.behaviour().extras->has_reached_order, true))
      mob.raise(RuleTrigger::arrive);
  }
  return true;
}

// A lost fight or a noise leads to a search, and a flight ends in the way home.
void change_state_at_peace(Mob& mob) {
  Senses& senses = mob.senses();
  const MobState state = mob.behaviour().state;
  const bool is_curious = mob.rules().aggression_mode != AggressionMode::low;
  const bool heard_something = std::exchange(senses.heard_something, false);
  const bool suspects = (senses.target || heard_something) && !is_fighting(state);
  if (suspects && state != MobState::search && (is_curious || heard_something)) {
    mob.raise(RuleTrigger::suspicious, senses.target ? senses.target : senses.suspect);
  }
  if (state == MobState::combat || (suspects && is_curious)) {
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
    behaviour.tactic_held_until = 0;
    drop_seek(behaviour);
  }
  behaviour.state = state;
  behaviour.stranded_since = kNever;
  if (is_fighting(state) && (state == MobState::flee || behaviour.extras)) {
    behaviour.edit_extras().feared = state == MobState::flee ? mob.senses().target : Handle();
  }
  behaviour.has_destination = behaviour.is_waiting = false;
  mob.enrol_in_crowd(is_fighting(state) || state == MobState::search || state == MobState::follow);
  mob.emit(event::StateChanged{state});
  mob.out.states.emplace_back(mob.slot, state);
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
  if (minds_neighbours(mob) && !mob.senses().target) {
    constexpr float kStride = 0.5F;
    mob.wake_at(mob.now + mob.world.ticks(std::clamp(kStride / goal.speed, 0.2F, 0.35F)));
  }
  return false;
}

void behave(Mob& mob) {
  if (mob.behaviour().extras) try_cast(mob, mob.behaviour().extras->casts);
  if (take_flight(mob)) return;
  consider_fight_over(mob);
  if (const Order* order = mob.behaviour().order(); order != nullptr && obey(mob, *order)) return;
  consider_giving_up(mob);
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
    keep_away(mob, mob.senses().last_at, mob.rules().run_distance, Move::run_away);
    if (mob.movement().travel == Travel::yielding) mob.wake_at(mob.now + 1);
  }
  consider_fight_over(mob);
  if (mob.kind.has_peaceful_skills) use_peaceful_skills(mob);
}

void shut_down_behaviour(Mob& mob) {
  mob.behaviour().fight_began = kNever;
  if (Extras* extras = mob.behaviour().extras.get()) {
    extras->order.reset();
    extras->flight.reset();
    extras->casts.clear();
  }
}

}  // namespace mobmind
