#include <algorithm>

#include "core/limits.h"
#include "sim/combat/stats.h"
#include "sim/entities/mob.h"

namespace mobmind {

namespace {

const Limb* pick_limb(const WorldState& world, const Blow& blow) {
  const std::vector<Limb>& limbs = world.kind_of(blow.victim).rules->limbs;
  if (blow.limb != nullptr || limbs.empty()) return blow.limb;
  Random random(world.seed, world.bodies[blow.victim].id, world.now, Purpose::limb, blow.source.id);
  return pick_by_weight(random, limbs, [](const Limb& limb) { return limb.weight; });
}

void credit(Stats& stats, EntityId source, float damage) {
  if (source == kNoEntity) return;
  std::vector<event::Contribution>& all = stats.contributions.edit();
  auto entry = std::ranges::find(all, source, &event::Contribution::source);
  if (entry != all.end()) {
    entry->damage += damage;
  } else if (all.size() < limits::kContacts) {
    all.push_back({source, damage});
  } else {
    entry = std::ranges::min_element(all, {}, &event::Contribution::damage);
    if (entry->damage < damage) *entry = {source, damage};
  }
}

// A hit reaction plays at most once a second, and never interrupts a windup.
void flinch(Mob& mob, Stats& stats) {
  const Tick ticks = mob.world.ticks(mob.rules().hit_reaction);
  if (ticks == 0 || mob.signals().delay != Delay::none || mob.now < stats.next_hit_reaction) return;
  stats.next_hit_reaction = mob.now + mob.world.ticks(1);
  halt(mob);
  begin_action_delay(mob, Delay::hit_reaction, ticks);
}

void react_to_damage(WorldState& world, const Blow& blow, float taken) {
  Stats& stats = world.stats[blow.victim];
  stats.hit_remembered_until = world.now + world.kind_of(blow.victim).memory_ticks;
  credit(stats, blow.source.id, taken);
  feel_attack(world, blow.victim, blow.source.handle, taken * blow.threat);
  if (world.bodies[blow.victim].life != Life::alive) return;
  request_think(world, blow.victim);
  if (!blow.has_impact) return;
  act_now(world, blow.victim, [&](Mob& mob) {
    flinch(mob, stats);
    speak(mob, DialogueTrigger::hurt, blow.source.id);
  });
}

}  // namespace

void deal_damage(WorldState& world, const Blow& blow) {
  const Body& body = world.bodies[blow.victim];
  if (!body.stands()) return;
  Stats& stats = world.stats[blow.victim];
  const Limb* limb = blow.has_impact && !body.is_player ? pick_limb(world, blow) : nullptr;
  const float amount = blow.amount * (limb != nullptr ? limb->damage : 1);
  const float taken = amount * (100 / (100 + stats.armour));

  stats.health = std::max(stats.health - taken, 0.F);
  world.emit(blow.victim,
             event::Damaged{body.id, blow.source.id, taken, stats.health, blow.attack_id});
  if (blow.has_impact) show_impact(world, blow, limb, taken);
  if (stats.health == 0 && stats.max_health > 0 && world.rules->combat == Authority::server) {
    begin_dying(world, blow.victim, blow.source.id);
  }
  if (!body.is_player) react_to_damage(world, blow, taken);
  if (limb != nullptr && limb->effect) {
    apply_effect(world, blow.victim, blow.source, world.rules->effects[*limb->effect]);
  }
}

void heal(WorldState& world, Slot slot, const Source& source, float amount) {
  if (world.bodies[slot].life != Life::alive) return;
  Stats& stats = world.stats[slot];
  const float missing = stats.max_health - stats.health;
  // A player without health has its wounds counted by the host, so all of a heal counts.
  const float gained = stats.max_health > 0 ? std::min(amount, missing) : amount;
  if (gained <= 0) return;
  stats.health = gained >= missing ? stats.max_health : stats.health + gained;
  world.emit(slot, event::Healed{world.bodies[slot].id, source.id, gained, stats.health});
  resent_healing(world, slot, source.handle, gained);
}

void set_health(WorldState& world, Slot slot, float health, float max_health) {
  Stats& stats = world.stats[slot];
  health = std::min(health, max_health);
  if (stats.health == health && stats.max_health == max_health) return;
  stats.health = health;
  stats.max_health = max_health;
  world.emit(slot, event::HealthSet{health, max_health});
}

}  // namespace mobmind
