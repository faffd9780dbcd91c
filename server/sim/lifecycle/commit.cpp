#include "sim/lifecycle/commit.h"

#include "sim/entities/state.h"
#include "sim/lifecycle/spawning.h"

namespace mobmind {

namespace {

template <class T, class Apply>
void drain(std::span<Outbox> outboxes, std::vector<T> Outbox::*list, Apply apply) {
  for (Outbox& outbox : outboxes) {
    for (T& item : outbox.*list) apply(item);
    (outbox.*list).clear();
  }
}

void commit_strikes(WorldState& world, Outbox& outbox) {
  for (Strike& strike : outbox.strikes) {
    strike.attack_id = ++world.last_attack_id;
    std::get<event::Attack>(outbox.events[strike.event].body).attack_id = strike.attack_id;
    world.strikes.push_back(strike);
    if (const auto& rings = world.attack_slots[strike.target.slot].rings)
      rings->last_strike = world.now;
    if (Pull* pull = pull_of(world, strike.source.slot)) pull->last_strike = world.now;
  }
  outbox.strikes.clear();
}

void commit_counts(WorldState& world, Outbox& outbox) {
  TickCounts& counts = world.frame->counts;
  counts.thinks += std::exchange(outbox.thinks, 0);
  counts.looks += std::exchange(outbox.looks, 0);
  counts.rays += std::exchange(outbox.rays, 0);
  for (std::size_t rate = 0; rate < outbox.rate_changes.size(); ++rate) {
    world.mobs_by_rate[rate] += std::exchange(outbox.rate_changes[rate], 0);
  }
}

void commit_bodies_and_events(WorldState& world, std::span<Outbox> outboxes) {
  std::vector<Event>& events = world.frame->events;
  for (Outbox& outbox : outboxes) {
    for (const auto& [slot, body] : outbox.bodies) world.bodies[slot] = body;
    outbox.bodies.clear();
    events.insert(events.end(), std::make_move_iterator(outbox.events.begin()),
                  std::make_move_iterator(outbox.events.end()));
    outbox.events.clear();
  }
}

void answer_hit(WorldState& world, const Hit& hit) {
  const Slot victim = hit.victim.slot;
  alert_followers(world, victim, hit.source.handle);
  if (world.bodies[victim].is_player) return;
  feel_attack(world, victim, hit.source.handle, hit.threat);
  if (world.bodies[victim].life != Life::alive) return;
  request_think(world, victim);
  if (!hit.has_impact) return;
  act_now(world, victim, [&](Mob& mob) {
    flinch(mob, world.stats[victim]);
    speak(mob, DialogueTrigger::hurt, hit.source.id);
  });
  if (hit.limb != nullptr && hit.limb->effect) {
    apply_effect(world, victim, hit.source, world.rules->effects[*hit.limb->effect]);
  }
}

}  // namespace

void drain_hits(WorldState& world) {
  for (const Hit& hit : world.hits) answer_hit(world, hit);
  world.hits.clear();
}

void commit(WorldState& world, std::span<Outbox> outboxes) {
  for (Outbox& outbox : outboxes) {
    commit_strikes(world, outbox);
    commit_counts(world, outbox);
  }
  commit_bodies_and_events(world, outboxes);
  // Sleepers go before crossers, one of whom may be the reason for them to wake again.
  drain(outboxes, &Outbox::sleepers, [&](Slot slot) { fall_asleep(world, slot); });
  drain(outboxes, &Outbox::crossers, [&](Slot slot) { update_cell(world, slot); });
  drain(outboxes, &Outbox::retargeted, [&](Slot slot) { relink_hunter(world, slot); });
  drain(outboxes, &Outbox::place_claims,
        [&](const PlaceClaim& claim) { grant_place(world, claim); });
  drain(outboxes, &Outbox::path_requests,
        [&](const PathRequest& request) { world.path_queue.push_back(request); });
  drain(outboxes, &Outbox::speech_requests,
        [&](const SpeechRequest& request) { say(world, request); });
  drain(outboxes, &Outbox::healed_at_home, [&](Slot slot) { make_whole(world, slot); });
  drain(outboxes, &Outbox::pulls_given_up, [&](Slot slot) {
    if (Pull* pull = pull_of(world, slot)) pull->given_up = std::min(pull->given_up, world.now);
    world.senses[slot].pull = 0;
  });
  drain(outboxes, &Outbox::touches,
        [&](const auto& touch) { feel_touch(world, touch.first, touch.second); });
  drain(outboxes, &Outbox::ways_asked, [&](const WayAsked& asked) { stand_aside(world, asked); });
  drain(outboxes, &Outbox::effects_taken,
        [&](const auto& taken) { apply_effect(world, taken.first, {}, *taken.second); });
  drain(outboxes, &Outbox::calls, [&](const Call& call) { call_pack(world, call); });
  drain(outboxes, &Outbox::noises, [&](const NoiseMade& noise) { hear(world, noise); });
}

void cancel_windups(WorldState& world) {
  std::vector<Slot>& interrupted = world.interrupted;
  if (interrupted.empty()) return;
  std::ranges::sort(interrupted);
  std::vector<Strike>& cancelled = world.landing_strikes;
  cancelled.clear();
  std::erase_if(world.strikes, [&](const Strike& strike) {
    if (!strike.skill.interruptible || !std::ranges::binary_search(interrupted, strike.source.slot))
      return false;
    cancelled.push_back(strike);
    return true;
  });
  interrupted.clear();
  for (const Strike& strike : cancelled) {
    const Slot slot = strike.source.slot;
    const Body* source = world.find(strike.source);
    if (source == nullptr || source->life != Life::alive) continue;
    if (world.rules->combat == Authority::server)
      world.emit(slot, event::Missed{strike.target_id, strike.attack_id});
    if (source->is_player) {
      world.signals[slot].delay_ends = 0;
    } else if (world.signals[slot].delay == Delay::windup) {
      world.signals[slot].delay_ends = world.now;
      request_think(world, slot);
    }
  }
}

}  // namespace mobmind
