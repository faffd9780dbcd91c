#include "sim/lifecycle/commit.h"

#include "sim/conditions/conditions.h"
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
    // A skill that is aimed at a point has no target.
    if (strike.target && world.attack_slots[strike.target.slot].rings)
      world.attack_slots[strike.target.slot].rings->last_strike = world.now;
    world.stats[strike.source.slot].casting_until = strike.lands;
    renew_turn(
        world, strike.source.slot,
        world.kind_of(strike.source.slot).rules->attack.cooldown.most + strike.impact.windup);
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
  if (world.find(hit.source.handle) != nullptr) {
    const Slot source = hit.source.handle.slot;
    alert_owned(world, source, hit.victim);
    alert_owned(world, victim, hit.source.handle);
    // Striking a blow gives a hidden one away.
    if (hit.has_impact && world.stats[source].has(EffectKind::hidden)) {
      end_effects_if(world, source, [](const ActiveEffect& active) {
        return active.effect.kind == EffectKind::hidden;
      });
    }
  }
  if (world.bodies[victim].is_player) return;
  feel_attack(world, victim, hit.source.handle, hit.threat);
  if (world.bodies[victim].life != Life::alive) return;
  request_think(world, victim);
  raise_trigger(world, victim, RuleTrigger::hurt, hit.source.handle);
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
  drain(outboxes, &Outbox::states,
        [&](const auto& change) { world.stats[change.first].shown_state = change.second; });
  drain(outboxes, &Outbox::happenings, [&](const Happening& happening) {
    raise_trigger(world, happening.mob.slot, happening.on, happening.cause);
  });
  drain(outboxes, &Outbox::sequences,
        [&](Sequence& sequence) { add_sequence(world, std::move(sequence)); });
  // Sleepers go before crossers, one of whom may be the reason for them to wake again.
  drain(outboxes, &Outbox::sleepers, [&](Slot slot) { fall_asleep(world, slot); });
  drain(outboxes, &Outbox::crossers, [&](Slot slot) { update_cell(world, slot); });
  drain(outboxes, &Outbox::retargeted, [&](Slot slot) { relink_hunter(world, slot); });
  drain(outboxes, &Outbox::place_claims,
        [&](const PlaceClaim& claim) { grant_place(world, claim); });
  drain(outboxes, &Outbox::turn_claims, [&](Slot slot) { settle_turn(world, slot); });
  drain(outboxes, &Outbox::search_claims, [&](Slot slot) { grant_search_place(world, slot); });
  drain(outboxes, &Outbox::path_requests,
        [&](const PathRequest& request) { world.path_queue.push_back(request); });
  drain(outboxes, &Outbox::speech_requests, [&](const SpeechRequest& request) {
    const Viewpoint view{world, request.mob, world.handle_for(request.about)};
    say(world, request, [&](const DialogueLine& line) { return holds(view, line.when); });
  });
  drain(outboxes, &Outbox::healed_at_home, [&](Slot slot) { make_whole(world, slot); });
  drain(outboxes, &Outbox::pulls_given_up, [&](Slot slot) {
    if (Pull* pull = pull_of(world, slot)) pull->given_up = std::min(pull->given_up, world.now);
    world.senses[slot].pull = 0;
  });
  drain(outboxes, &Outbox::touches,
        [&](const auto& touch) { feel_touch(world, touch.first, touch.second); });
  drain(outboxes, &Outbox::ways_asked, [&](const WayAsked& asked) { stand_aside(world, asked); });
  drain(outboxes, &Outbox::doors_opened, [&](std::uint64_t id) { open_door(world, id); });
  drain(outboxes, &Outbox::effects_taken,
        [&](const auto& taken) { apply_effect(world, taken.first, {}, *taken.second); });
  drain(outboxes, &Outbox::calls, [&](const Call& call) { call_pack(world, call); });
  drain(outboxes, &Outbox::noises, [&](const NoiseMade& noise) { hear(world, noise); });
}

void cancel_windups(WorldState& world) {
  std::vector<Interruption>& interrupted = world.interrupted;
  if (interrupted.empty()) return;
  std::ranges::sort(interrupted, std::greater());
  std::vector<Strike>& cancelled = world.landing_strikes;
  cancelled.clear();
  std::erase_if(world.strikes, [&](const Strike& strike) {
    // This finds the strongest interruption of its source.
    const auto found = std::ranges::lower_bound(interrupted, strike.source.slot, std::greater(),
                                                &Interruption::slot);
    if (found == interrupted.end() || found->slot != strike.source.slot || strike.outlives_source)
      return false;
    const Impact& impact = strike.impact;
    if (found->cancels != Cancels::all &&
        (!impact.interruptible || (found->cancels == Cancels::skills && impact.is_plain_attack)))
      return false;
    cancelled.push_back(strike);
    return true;
  });
  interrupted.clear();
  for (const Strike& strike : cancelled) {
    const Slot slot = strike.source.slot;
    const Body* source = world.find(strike.source);
    if (source == nullptr) continue;
    world.emit(slot, event::Interrupted{strike.attack_id, strike.impact.skill});
    world.stats[slot].casting_until = 0;
    if (source->life != Life::alive) continue;
    // A client that knows nothing of interruptions still learns that the attack is over.
    if (world.rules->combat == Authority::server)
      world.emit(slot, event::Missed{strike.target_id, strike.attack_id});
    if (!source->is_player && world.signals[slot].delay == Delay::windup) {
      world.signals[slot].delay_ends = world.now;
      request_think(world, slot);
    }
  }
}

}  // namespace mobmind
