// Blows, noises, touches and taunts reach a mob without its looking.

#include "sim/entities/mob.h"
#include "sim/senses/senses.h"

namespace mobmind {

namespace {

// A mob of low aggression also joins in when it is near enough to see a packmate hurt.
void provoke_witnesses(WorldState& world, Slot victim) {
  const ResolvedArchetype& kind = world.kind_of(victim);
  const Vec3 at = world.position_of(victim);
  const float range = world.witness_ranges[world.bodies[victim].index];
  if (range == 0) return;
  world.grid.spread(at, range, group_of(world.bodies[victim]), world.now, [&](Slot mate) {
    if (!world.is_packmate_within(victim, mate, at, range)) return;
    Senses& senses = world.senses[mate];
    if (senses.provoked || !senses.target ||
        !within(at, world.position_of(mate), world.kind_of(mate).sight_radius) ||
        !world.fixtures.line_clear(world.eye_of(mate), raised(at, kind.eye_height))) {
      return;
    }
    senses.provoked = true;
    request_think(world, mate);
  });
}

// The mob takes up the quarrel of its leader or its owner.
void turn_on(WorldState& world, Slot slot, Handle who) {
  const ResolvedArchetype& kind = world.kind_of(slot);
  Senses& senses = world.senses[slot];
  const Body* foe = world.find(who);
  if (foe == nullptr || !foe->targetable() || !kind.senses || senses.evading ||
      foe->faction == world.bodies[slot].faction || !world.may_meet(who, slot))
    return;
  if (heeds(world, slot, who)) {
    learn(world, slot, who, world.ground_of(*foe), Reason::call);
  } else if (!senses.target || (senses.forced == who && senses.forced_until != kNever)) {
    // Someone who is no foe of its faction is one for as long as the blows go on.
    senses.forced = who;
    senses.forced_until = world.now + kind.memory_ticks;
  } else {
    return;
  }
  senses.provoked = senses.has_news = true;
  request_think(world, slot);
}

}  // namespace

bool heeds(const WorldState& world, Slot slot, Handle who) {
  return world.bodies[slot].stands() && !world.senses[slot].evading && who.slot != slot &&
         world.may_target(world.bodies[slot], who);
}

void learn(WorldState& world, Slot slot, Handle who, Vec3 at, Reason how, float threat) {
  const ResolvedArchetype& kind = world.kind_of(slot);
  Senses& senses = world.senses[slot];
  Contact& contact = contact_for(world, kind, senses, who);
  // A footstep does not turn an attacker into something that was only heard.
  if (how != Reason::hearing || contact.known_until <= world.now) {
    contact.known_by = how;
    contact.known_since = world.now;
  }
  // A touch only makes it turn round, and after that it must see whom it felt.
  const Tick kept = how == Reason::sight ? world.ticks(0.6F) : kind.memory_ticks;
  contact.known_until = std::max(contact.known_until, world.now + std::max<Tick>(kept, 2));
  contact.last_at = at;
  contact.last_told = world.now;
  if (how == Reason::hearing || how == Reason::damage) {
    contact.sensed_until = world.now + footstep_ticks(world) + 1;
  }
  contact.threat = threat_now(world, kind, contact) + threat;
  contact.threat_tick = world.now;
  senses.has_challengers |= senses.target != who;

  if (senses.target == who) {
    if (!senses.knows_where_target_is()) senses.last_at = at;
    // It is fighting this one already, and its next look is soon enough.
    if (world.signals[slot].aggression) return;
  }
  senses.has_news = true;
  request_think(world, slot);
}

void feel_touch(WorldState& world, Slot slot, Handle other) {
  if (world.senses[slot].target || !heeds(world, slot, other)) return;
  learn(world, slot, other, world.ground_of(world.bodies[other.slot]), Reason::sight);
}

void alert_followers(WorldState& world, Slot leader, Handle attacker) {
  if (attacker.slot == leader) return;
  world.for_each_follower(world.bodies[leader].id, [&](Slot slot) {
    if (world.kind_of(slot).rules->defends_leader) turn_on(world, slot, attacker);
  });
}

void alert_owned(WorldState& world, Slot owner, Handle foe) {
  if (foe.slot == owner) return;
  world.for_each_owned(world.bodies[owner].id, [&](Slot slot) { turn_on(world, slot, foe); });
}

void raise_suspicion(WorldState& world, Slot slot, Vec3 at, Handle suspect) {
  Senses& senses = world.senses[slot];
  if (senses.target || senses.evading) return;
  senses.heard_something = true;
  senses.last_at = at;
  senses.suspect = suspect;
  request_think(world, slot);
}

void inherit_foes(WorldState& world, Slot slot, std::span<const Contact> foes) {
  for (const Contact& foe : foes) {
    if (!heeds(world, slot, foe.who)) continue;
    learn(world, slot, foe.who, foe.last_at, Reason::threat, foe.threat);
    world.senses[slot].provoked = true;
  }
}

void feel_attack(WorldState& world, Slot victim, Handle attacker, float threat) {
  if (!heeds(world, victim, attacker)) return;
  Senses& senses = world.senses[victim];
  const Vec3 attacker_at = world.ground_of(world.bodies[attacker.slot]);
  const Contact* before = find_contact(senses, attacker);
  const bool is_new = before == nullptr || before->known_by != Reason::damage;
  senses.provoked = true;
  learn(world, victim, attacker, attacker_at, Reason::damage, threat);
  senses.leash_held_until = world.now + world.kind_of(victim).memory_ticks;
  if (Pull* pull = pull_of(world, victim))
    pull->leash_held_until = std::max(pull->leash_held_until, senses.leash_held_until);

  // A flurry of blows makes one call.
  if (!is_new && world.now < senses.next_call && world.bodies[victim].life == Life::alive) return;
  senses.next_call = world.now + world.ticks(0.5F);
  call_pack(world, {victim, attacker, attacker_at, CallCause::hurt,
                    world.kind_of(victim).rules->call_radius});
  provoke_witnesses(world, victim);
}

void resent_healing(WorldState& world, Slot healed, Handle healer, float amount) {
  for (Slot hunter = world.target_links[healed].first_hunter; hunter != kNoSlot;
       hunter = world.target_links[hunter].next) {
    const float threat = amount * world.kind_of(hunter).rules->threat.healing;
    if (threat > 0 && world.signals[hunter].aggression && heeds(world, hunter, healer)) {
      learn(world, hunter, healer, world.ground_of(world.bodies[healer.slot]), Reason::threat,
            threat);
    }
  }
}

void hear(WorldState& world, const NoiseMade& noise) {
  const Body* source = world.find(noise.source);
  if (noise.loudness == 0) return;
  // Noises are given at ground level, and the floor must not muffle them.
  const Vec3 origin = raised(noise.at, 1);
  const auto reach = [&](Slot slot) {
    ++world.area_work;
    const ResolvedArchetype& kind = world.kind_of(slot);
    const HearingRules& hearing = kind.rules->hearing;
    const float range = hearing.radius * noise.loudness;
    const Vec3 at = world.position_of(slot);
    if (range == 0 || !kind.senses || !within(at, noise.at, range)) return;
    if (std::as_const(world).senses[slot].is_too_busy_for(noise.source)) return;
    if (source != nullptr && !heeds(world, slot, noise.source)) return;
    if (!within(at, noise.at, range * hearing.muffle) &&
        !world.fixtures.line_clear(origin, raised(at, kind.eye_height), world.solid_layers)) {
      return;
    }
    const Vec3 ground = raised(noise.at, source != nullptr ? -world.altitude_of(*source) : 0);
    if (source != nullptr && (!kind.rules->sight.suspicious_at || world.senses[slot].target)) {
      learn(world, slot, noise.source, ground, Reason::hearing);
    } else {
      raise_suspicion(world, slot, ground, noise.source);
    }
  };
  const FactionMask sources = source != nullptr ? faction_bit(source->faction) : 0;
  if (world.ears.spread(noise.at, noise.loudness, sources, world.now, reach) || source == nullptr)
    return;
  // No din keeps a hunter from hearing its own prey.
  for (Slot hunter = world.target_links[noise.source.slot].first_hunter; hunter != kNoSlot;
       hunter = world.target_links[hunter].next)
    reach(hunter);
}

void force_target(WorldState& world, Slot slot, Handle target, Tick until) {
  Senses& senses = world.senses[slot];
  const bool is_order = until == kNever;
  const bool under_order = senses.forced && senses.forced_until == kNever;
  if (!is_order) {
    if (under_order || !heeds(world, slot, target)) return;
    learn(world, slot, target, world.ground_of(world.bodies[target.slot]), Reason::taunt);
  }
  senses.forced = target;
  senses.forced_until = until;
  senses.provoked = senses.has_news = true;
  request_think(world, slot);
}

}  // namespace mobmind
