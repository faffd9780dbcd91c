#include <tuple>

#include "sim/entities/mob.h"
#include "sim/senses/eyes.h"
#include "sim/senses/senses.h"

namespace mobmind {

namespace {

struct Candidate {
  Handle who;
  EntityId id = kNoEntity;
  float threat = 0;
  float distance_squared = 0;
  Vec3 at{0};
  Hold hold = Hold::seen;
  Reason reason = Reason::sight;

  // The highest threat wins, then the nearest, then the lower id.
  bool beats(const Candidate& other) const {
    return !other.who || std::tuple(-threat, distance_squared, id) <
                             std::tuple(-other.threat, other.distance_squared, other.id);
  }
};

bool is_shunned(const Mob& mob, const Contact* contact) {
  constexpr float kStaysWithin = 3;
  return contact != nullptr && contact->shunned &&
         within(mob.world.position_of(contact->who.slot), contact->shunned_at, kStaysWithin) &&
         !has_way_opened(mob, contact->shunned_doors, contact->shunned_at);
}

bool is_sheltered(const Mob& mob, Slot slot) {
  return mob.world.is_sheltered_from(mob.body, mob.world.bodies[slot]);
}

Candidate seen_candidate(const Mob& mob, Slot slot) {
  const Body& body = mob.world.bodies[slot];
  return {mob.world.handle_of(slot), body.id, 0, length_squared(body.position_at(mob.now) - mob.at),
          mob.world.ground_of(body)};
}

// The candidate is empty unless the mob sees or knows the contact.
Candidate candidate_from(const Mob& mob, const Eyes& eyes, const Contact& contact, bool alert) {
  if (!mob.world.may_target(mob.body, contact.who) || is_shunned(mob, &contact)) return {};
  const float threat = threat_now(mob.world, mob.kind, contact);
  const bool known = contact.known_until > mob.now;
  if (!known && (threat == 0 || !alert)) return {};
  const bool seen = eyes.visibility_of(contact.who.slot) == Visibility::seen;
  if (!known && !seen) return {};

  Candidate candidate = seen_candidate(mob, contact.who.slot);
  candidate.threat = threat;
  if (!seen) {
    candidate.at = contact.last_at;
    candidate.distance_squared = length_squared(contact.last_at - mob.at);
    candidate.hold = Hold::known;
  }
  const bool just_told = contact.known_by != Reason::hearing && contact.known_since + 1 >= mob.now;
  if (known && (!seen || just_told)) candidate.reason = contact.known_by;
  return candidate;
}

// One sighting counts for the time since the last, and for one period at most.
bool notice(Mob& mob, Slot slot, float notice_time) {
  Contact& contact = contact_for(mob.world, mob.kind, mob.senses(), mob.world.handle_of(slot));
  const float before = awareness_now(mob.world, mob.kind, contact);
  const Tick period = look_period(mob.world, mob.slot, mob.schedule().rate);
  const Tick elapsed = mob.now - contact.awareness_tick;
  const float gain = mob.world.seconds(std::min(elapsed, period)) / std::max(notice_time, 1e-6F);
  // The first sighting only starts the clock. Someone seen at every look loses nothing between.
  constexpr float kJustStarted = 1e-4F;
  const float kept = elapsed <= period ? contact.awareness : before;
  contact.awareness = notice_time == 0 ? 1 : kept == 0 ? kJustStarted : std::min(kept + gain, 1.F);
  contact.awareness_tick = mob.now;
  if (contact.awareness != before) {
    mob.emit(event::Awareness{mob.world.bodies[slot].id, contact.awareness});
  }
  if (contact.awareness < 1 && contact.awareness >= mob.rules().sight.suspicious_at.value_or(1)) {
    Senses& senses = mob.senses();
    senses.heard_something = true;
    senses.last_at = mob.world.ground_of(mob.world.bodies[slot]);
    senses.suspect = contact.who;
    mob.wake_now();
  }
  return contact.awareness >= 1;
}

Candidate nearest_noticed(Mob& mob, const Eyes& eyes) {
  constexpr int kWatchedAtOnce = 8;
  int watched = 0;
  Candidate best;
  eyes.for_each_visible([&](Sighting sighting) {
    if (is_sheltered(mob, sighting.slot)) return false;
    if (notice(mob, sighting.slot, eyes.notice_time_for(sighting.slot).value_or(0))) {
      Candidate noticed = seen_candidate(mob, sighting.slot);
      noticed.threat = threat_now(mob.world, mob.kind, *find_contact(mob.senses(), noticed.who));
      if (noticed.beats(best)) best = noticed;
    }
    return ++watched == kWatchedAtOnce;
  });
  return best;
}

Candidate nearest_seen(Mob& mob, const Eyes& eyes) {
  if (const Sighting* batched_look = std::exchange(mob.batched_look, nullptr)) {
    if (!*batched_look) return {};
    if (!is_sheltered(mob, batched_look->slot)) return seen_candidate(mob, batched_look->slot);
  }
  Candidate nearest;
  eyes.for_each_visible([&](Sighting sighting) {
    if (is_sheltered(mob, sighting.slot) ||
        is_shunned(mob, find_contact(mob.senses(), mob.world.handle_of(sighting.slot))))
      return false;
    nearest = seen_candidate(mob, sighting.slot);
    return true;
  });
  return nearest;
}

// A mob that already has a target is alert, and needs no time to notice the next.
Candidate best_candidate(Mob& mob, const Eyes& eyes) {
  prune_contacts(mob);
  const bool alert = !mob.kind.notices_gradually || static_cast<bool>(mob.senses().target);
  Candidate best;
  for (const Contact& contact : mob.senses().contacts) {
    const Candidate candidate = candidate_from(mob, eyes, contact, alert);
    if (candidate.who && candidate.beats(best)) best = candidate;
  }
  if (best.threat > 0) return best;
  const Candidate seen = alert ? nearest_seen(mob, eyes) : nearest_noticed(mob, eyes);
  return seen.who && seen.who != best.who && seen.beats(best) ? seen : best;
}

void take_target(Mob& mob, const Candidate& candidate, Reason reason) {
  Senses& senses = mob.senses();
  assert(mob.world.find(candidate.who) != nullptr && candidate.who.slot != mob.slot);
  const EntityId previous = senses.target_id;
  senses.target = candidate.who;
  senses.target_id = candidate.id;
  senses.last_at = candidate.at;
  senses.hold = candidate.hold;
  senses.blocked_since = kNever;
  senses.must_drop.reset();
  senses.heard_something = false;
  senses.has_challengers = true;
  senses.slack_until = 0;
  if (candidate.hold == Hold::seen) note_sighting(mob);
  mob.out.retargeted.push_back(mob.slot);
  if (previous == candidate.id) return;
  mob.emit(event::TargetChanged{candidate.id, previous, reason});
  if (previous != kNoEntity) return;
  mob.emit(event::TargetFound{candidate.id, reason});
  speak(mob, DialogueTrigger::noticed, candidate.id);
}

// A challenger needs more than 110% of the target's threat in attack range, and 130% outside it.
void consider_challengers(Mob& mob, const Eyes& eyes) {
  Senses& senses = mob.senses();
  senses.has_challengers = false;
  prune_contacts(mob);
  const ThreatRules& rules = mob.rules().threat;
  const Contact* current = find_contact(senses, senses.target);
  // The margin keeps a challenger at exactly the limit from passing by rounding.
  const float held = current != nullptr ? threat_now(mob.world, mob.kind, *current) * 1.000001F : 0;
  Candidate best;
  for (const Contact& contact : senses.contacts) {
    const float threat = threat_now(mob.world, mob.kind, contact);
    if (contact.who == senses.target) continue;
    senses.has_challengers |= threat > 0;
    if (threat < best.threat || threat <= held * std::min(rules.switch_near, rules.switch_far)) {
      continue;
    }
    const Candidate challenger = candidate_from(mob, eyes, contact, true);
    const bool near =
        challenger.distance_squared <= squared(mob.rules().attack.range + mob.kind.girth);
    if (challenger.who && threat > held * (near ? rules.switch_near : rules.switch_far) &&
        challenger.beats(best)) {
      best = challenger;
    }
  }
  if (best.who) take_target(mob, best, Reason::threat);
}

bool obey_forced_target(Mob& mob, const Eyes& eyes) {
  Senses& senses = mob.senses();
  if (!senses.forced) return false;
  const Body* forced = mob.world.find(senses.forced);
  if (mob.now >= senses.forced_until || forced == nullptr || !forced->targetable() ||
      is_sheltered(mob, senses.forced.slot)) {
    senses.forced = {};
    // A host may order an attack on a friend, which ends with the order.
    if (senses.target && !senses.must_drop && !mob.world.may_target(mob.body, senses.target)) {
      senses.must_drop = Reason::order;
    }
    return false;
  }
  if (senses.target != senses.forced || senses.must_drop) {
    take_target(mob, seen_candidate(mob, senses.forced.slot),
                senses.forced_until == kNever ? Reason::order : Reason::taunt);
  }
  const bool seen = eyes.visibility_of(senses.forced.slot) == Visibility::seen;
  senses.hold = seen ? Hold::seen : Hold::forced;
  note_sighting(mob);
  return true;
}

void unshun_all(Senses& senses) {
  for (Contact& contact : senses.contacts) contact.shunned = false;
}

void review_target(Mob& mob, const Eyes& eyes, bool look) {
  Senses& senses = mob.senses();
  std::optional<Reason> gone = senses.must_drop;
  if (!gone && look) gone = look_at_target(mob);
  if (!gone) {
    if (senses.has_challengers) consider_challengers(mob, eyes);
    return;
  }
  unshun_all(senses);
  const Candidate next = best_candidate(mob, eyes);
  if (next.who) {
    take_target(mob, next, *gone);
  } else {
    if (!senses.must_drop) {
      speak(mob, DialogueTrigger::lost, senses.target_id);
      mob.raise(RuleTrigger::lost, senses.target);
      if (mob.signals().aggression) senses.dogged_until = mob.now + mob.kind.memory_ticks;
    }
    lose_target(mob, *gone);
  }
}

}  // namespace

void choose_target(Mob& mob, bool look) {
  Senses& senses = mob.senses();
  senses.has_news = false;
  if (senses.evading) return;
  if (mob.now < senses.grace_until && !senses.provoked) {
    // Whom it knows may be too far away to keep it awake.
    senses.has_news = !senses.contacts.empty();
    if (senses.has_news) mob.wake_at(senses.grace_until);
    return;
  }
  if (senses.target && !senses.must_drop && is_sheltered(mob, senses.target.slot))
    senses.must_drop = Reason::untargetable;
  const Eyes eyes(mob);
  if (!obey_forced_target(mob, eyes)) {
    if (senses.target) {
      review_target(mob, eyes, look);
    } else if (const Candidate first = best_candidate(mob, eyes); first.who) {
      take_target(mob, first, first.reason);
    }
  }
  if (!senses.target) return;
  const Contact* contact =
      senses.hold != Hold::seen ? find_contact(senses, senses.target) : nullptr;
  set_detected(
      mob, senses.hold == Hold::seen || (contact != nullptr && contact->sensed_until > mob.now));
}

void lose_target(Mob& mob, Reason reason) {
  Senses& senses = mob.senses();
  if (!senses.target) return;
  mob.emit(event::TargetLost{senses.target_id, reason});
  senses.lost_for = reason;
  senses.target = {};
  senses.target_id = kNoEntity;
  senses.must_drop.reset();
  mob.out.retargeted.push_back(mob.slot);
  set_detected(mob, false);
}

bool shun_target(Mob& mob) {
  Senses& senses = mob.senses();
  Contact& contact = contact_for(mob.world, mob.kind, senses, senses.target);
  contact.shunned = true;
  contact.shunned_at = mob.world.position_of(senses.target.slot);
  contact.shunned_doors = mob.world.terrain.version();
  senses.forced = {};
  const Candidate next = best_candidate(mob, Eyes(mob));
  if (next.who) take_target(mob, next, Reason::unreachable);
  return static_cast<bool>(next.who);
}

void forget_everything(Mob& mob) {
  Senses& senses = mob.senses();
  senses.contacts.clear();
  senses.leash_held_until = 0;
  senses.forced = {};
  senses.has_news = senses.provoked = senses.was_called = senses.heard_something = false;
}

void shut_down_senses(Mob& mob, Reason reason) {
  lose_target(mob, reason);
  forget_everything(mob);
  mob.senses().evading = false;
  mob.senses().pull = 0;
  clear_triggers(mob);
}

}  // namespace mobmind
