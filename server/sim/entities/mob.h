#pragma once

#include <cassert>
#include <utility>

#include "sim/entities/state.h"
#include "sim/senses/neighbourhood.h"

namespace mobmind {

struct Sighting;

// One mob while it acts, perhaps beside others on other threads. It may read the world, write its
// own blocks and fill its outbox, and this class offers nothing else. A const Mob only reads.
class Mob {
 public:
  Mob(WorldState& state, Slot own, Outbox& outbox, Neighbourhoods& neighbourhoods)
      : world(state),
        slot(own),
        now(state.now),
        body(body_),
        kind(state.kind_of(own)),
        at(at_),
        out(outbox),
        nearby(neighbourhoods),
        state_(state),
        senses_(state.senses[own]),
        movement_(state.movements[own]),
        body_(state.bodies[own]),
        at_(body_.position_at(now)) {
    assert(!body_.is_player && body_.life != Life::gone);
  }
  Mob(const Mob&) = delete;
  Mob& operator=(const Mob&) = delete;

  const WorldState& world;
  const Slot slot;
  const Tick now;
  // With its own changes, which others see only after the pass.
  const Body& body;
  const ResolvedArchetype& kind;
  const Vec3& at;
  Outbox& out;
  Neighbourhoods& nearby;
  // Its look, if that has been made for it and not yet used.
  const Sighting* batched_look = nullptr;

  const Archetype& rules() const { return *kind.rules; }
  Handle handle() const { return {slot, body.generation}; }
  Cell cell() const { return world.grid.cell_of(slot); }
  // These two need a target. The distance is to where the mob believes it to be.
  const Body& target() const { return world.bodies[senses().target.slot]; }
  float distance_to_target() const { return glm::distance(at, senses().last_at); }
  float yaw() const { return body.facing.yaw_at(now); }
  ClosedDoors closed_doors() const { return world.closed_to(body); }
  bool is_delayed() const { return signals().delay != Delay::none; }

  // Others read a mob's health as they think, so only serial code changes Stats.
  const Stats& stats() const { return world.stats[slot]; }
  ThinkSchedule& schedule() { return state_.think_schedules[slot]; }
  const ThinkSchedule& schedule() const { return state_.think_schedules[slot]; }
  Signals& signals() { return state_.signals[slot]; }
  const Signals& signals() const { return state_.signals[slot]; }
  Senses& senses() { return senses_; }
  const Senses& senses() const { return senses_; }
  Behaviour& behaviour() { return state_.behaviours[slot]; }
  const Behaviour& behaviour() const { return state_.behaviours[slot]; }
  Movement& movement() { return movement_; }
  const Movement& movement() const { return movement_; }
  AttackSlot& attack_slot() { return state_.attack_slots[slot]; }
  const AttackSlot& attack_slot() const { return state_.attack_slots[slot]; }
  Cooldowns& cooldowns() { return state_.cooldowns[slot]; }
  const Cooldowns& cooldowns() const { return state_.cooldowns[slot]; }
  Pose& pose() { return state_.poses[slot]; }
  const Pose& pose() const { return state_.poses[slot]; }

  SparseList<RuleState>& rule_states() { return state_.rule_states[slot]; }

  Body& edit_body() {
    body_changed_ = true;
    return body_;
  }
  void move_body(Vec3 to, Vec3 metres_per_tick) {
    edit_body().origin = at_ = to;
    body_.origin_tick = now;
    body_.metres_per_tick = metres_per_tick;
  }

  template <class EventType>
  void emit(EventType event) {
    lift(event, kind.hover);
    out.events.emplace_back(body.id, slot, Subject::mob, std::move(event));
  }

  // A block asks again at each think for as long as it needs the timer.
  void wake_at(Tick tick) {
    schedule().next_timer =
        std::min(schedule().next_timer, std::max(tick, world.schedule.open_think_tick));
  }
  void wake_now() { wake_at(now); }
  void raise(RuleTrigger on, Handle cause = {}) {
    if (cares_about(world, slot, on)) out.happenings.push_back({handle(), on, cause});
  }

  void book_motion(Tick tick) {
    assert(tick > now);
    state_.schedule.motions.book(slot, tick);
  }
  void enrol_in_crowd(bool member) {
    if (member != world.crowd.has(slot)) out.crossers.push_back(slot);
    state_.crowd.enrol(slot, member);
  }
  void request_path(bool is_seek) {
    out.path_requests.push_back({handle(), is_seek, signals().aggression, now, body.id});
  }

  // Hands in its body and books its next think.
  void finish() {
    if (body_changed_) {
      out.bodies.emplace_back(slot, body_);
      if (cell_at(at_) != cell()) out.crossers.push_back(slot);
      if (world.crowd.has(slot)) state_.crowd.note_velocity(slot, flat(world.velocity_of(body_)));
    }
    state_.schedule.thinks.book(slot, std::min(schedule().next_look, schedule().next_timer));
  }

 private:
  WorldState& state_;
  Senses& senses_;
  Movement& movement_;
  Body body_;
  Vec3 at_;
  bool body_changed_ = false;
};

}  // namespace mobmind
