#pragma once

#include <functional>
#include <utility>

#include "core/memory.h"
#include "sim/senses/eyes.h"
#include "sim/state.h"

namespace mobmind {

// One mob while it acts, perhaps beside others on other threads. It may read the world, write its
// own blocks and fill its outbox, and this class offers nothing else.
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
        body_(state.bodies[own]),
        at_(body_.position_at(now)) {}
  Mob(const Mob&) = delete;
  Mob& operator=(const Mob&) = delete;

  const WorldState& world;
  const Slot slot;
  const Tick now;
  // With its own changes, which others see only after the pass.
  const Body& body;
  const Kind& kind;
  const Vec3& at;
  Outbox& out;
  Neighbourhoods& nearby;

  const Archetype& rules() const { return *kind.rules; }
  Handle handle() const { return {slot, body.generation}; }
  Cell cell() const { return world.grid.cell_of(slot); }
  float yaw() const { return body.facing.yaw_at(now); }
  bool is_delayed() const { return signals().delay != Delay::none; }
  Eyes eyes() const { return {world, slot, nearby, out.rays}; }

  // Others read a mob's health as they think, so only serial code changes Stats.
  const Stats& stats() const { return world.stats[slot]; }
  Pace& pace() const { return state_.paces[slot]; }
  Signals& signals() const { return state_.signals[slot]; }
  Senses& senses() const { return state_.senses[slot]; }
  Behaviour& behaviour() const { return state_.behaviours[slot]; }
  Movement& movement() const { return state_.movements[slot]; }
  Placing& placing() const { return state_.placings[slot]; }
  Cooldowns& cooldowns() const { return state_.cooldowns[slot]; }
  Pose& pose() const { return state_.poses[slot]; }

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
  void emit(EventType&& event) {
    out.events.emplace_back(body.id, slot, Subject::mob, std::forward<EventType>(event));
  }

  // A block asks again at each think for as long as it needs the timer.
  void wake_at(Tick tick) {
    pace().next_timer = std::min(pace().next_timer, std::max(tick, world.schedule.open_think_tick));
  }
  void wake_now() { wake_at(now); }
  void book_motion(Tick tick) { state_.schedule.motions.book(slot, tick); }
  void enrol_in_crowd(bool member) { state_.crowd.enrol(slot, member); }
  void request_path(bool is_errand) {
    out.path_requests.push_back({handle(), is_errand, signals().aggression, now, body.id});
  }

  // Hands in its body and books its next think.
  void finish() {
    if (body_changed_) {
      out.bodies.emplace_back(slot, body_);
      if (cell_at(at_) != cell()) out.crossers.push_back(slot);
    }
    state_.schedule.thinks.book(slot, std::min(pace().next_look, pace().next_timer));
  }

 private:
  WorldState& state_;
  Body body_;
  Vec3 at_;
  bool body_changed_ = false;
};

// Lets one mob act from serial code, with immediate effect.
template <class Act>
void act_now(WorldState& world, Slot slot, Act&& act) {
  Mob mob(world, slot, world.serial_outbox, Neighbourhoods::fresh());
  act(mob);
  mob.finish();
  commit(world, {&world.serial_outbox, 1});
}

// A mob's blocks lie in a dozen arrays, too far apart for the processor to see them coming. The
// first of these loads them, and the second, a little later, what they point to.
void prefetch_blocks(const WorldState& world, Slot slot);
void prefetch_lists(const WorldState& world, Slot slot);

// Runs `act` for each slot that for_slots(chunk, visit) visits in the busy chunks, and commits.
template <class ForSlots, class Act>
void run_pass(WorldState& world, ForSlots&& for_slots, Act&& act) {
  constexpr std::size_t kAhead = 3;
  const std::size_t count = world.busy_chunks.size();
  if (world.outboxes.size() < count) world.outboxes.resize(count);
  const auto run_chunk = [&](std::size_t task) {
    std::array<Slot, kChunkSlots> slots;
    std::size_t due = 0;
    for_slots(world.busy_chunks[task], [&](Slot slot) {
      slots[due++] = slot;
      prefetch(&world.paces[slot]);
    });
    Neighbourhoods& nearby = Neighbourhoods::fresh();
    for (std::size_t i = 0; i < due + 2 * kAhead; ++i) {
      if (i < due) prefetch_blocks(world, slots[i]);
      if (i - kAhead < due) prefetch_lists(world, slots[i - kAhead]);
      if (i < 2 * kAhead) continue;
      Mob mob(world, slots[i - 2 * kAhead], world.outboxes[task], nearby);
      act(mob);
      mob.finish();
    }
  };
  world.run_parallel(count, std::cref(run_chunk));
  commit(world, {world.outboxes.data(), count});
}

// Lets every mob that the wheel has booked for this tick act.
template <class Act>
void for_each_due_in_parallel(WorldState& world, Wheel& wheel, Act&& act) {
  world.busy_chunks.clear();
  for (std::uint32_t chunk = 0; chunk < wheel.chunk_count(); ++chunk) {
    if (wheel.may_be_due(chunk, world.now)) world.busy_chunks.push_back(chunk);
  }
  run_pass(
      world, [&](std::size_t chunk, auto&& visit) { wheel.drain(chunk, world.now, visit); }, act);
}

// Lets every living mob for which chosen(slot) holds act.
template <class Chosen, class Act>
void for_each_mob_in_parallel(WorldState& world, Chosen&& chosen, Act&& act) {
  world.busy_chunks.resize(world.schedule.thinks.chunk_count());
  for (std::uint32_t chunk = 0; chunk < world.busy_chunks.size(); ++chunk)
    world.busy_chunks[chunk] = chunk;
  const auto for_slots = [&](std::size_t chunk, auto&& visit) {
    const std::size_t end = std::min<std::size_t>((chunk + 1) * kChunkSlots, world.bodies.size());
    for (auto slot = static_cast<Slot>(chunk * kChunkSlots); slot < end; ++slot) {
      if (chosen(slot) && world.bodies[slot].stands() && !world.bodies[slot].is_player) visit(slot);
    }
  };
  run_pass(world, for_slots, act);
}

}  // namespace mobmind
