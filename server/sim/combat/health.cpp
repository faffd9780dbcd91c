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

void let_rules_see_health(WorldState& world, Slot slot) {
  const Body& body = world.bodies[slot];
  if (!body.is_player && body.life == Life::alive && world.kind_of(slot).polls_rules)
    request_think(world, slot);
}

void credit(Stats& stats, EntityId source, float damage) {
  if (source == kNoEntity || damage == 0) return;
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

}  // namespace

void flinch(Mob& mob, Stats& stats) {
  const Tick ticks = mob.world.ticks(mob.rules().hit_reaction);
  if (ticks == 0 || mob.signals().delay != Delay::none || mob.now < stats.next_hit_reaction) return;
  stats.next_hit_reaction = mob.now + mob.world.ticks(1);
  halt(mob);
  begin_action_delay(mob, Delay::hit_reaction, ticks);
}

void begin_dying(WorldState& world, Slot slot, EntityId killer) {
  Body& body = world.bodies[slot];
  if (body.life != Life::alive) return;
  body.life = Life::dying;
  world.deaths.dying.push_back({world.handle_of(slot), body.id, killer});
}

bool is_immune(const WorldState& world, Slot slot) {
  return world.senses[slot].evading && world.kind_of(slot).rules->reset.immune;
}

void deal_damage(WorldState& world, const Blow& blow) {
  assert(blow.amount >= 0);
  const Body& body = world.bodies[blow.victim];
  if (!body.stands() || is_immune(world, blow.victim)) return;
  Stats& stats = world.stats[blow.victim];
  const Limb* limb = blow.has_impact && !body.is_player ? pick_limb(world, blow) : nullptr;
  const float amount = blow.amount * (limb != nullptr ? limb->damage : 1);
  const Multipliers& multiply = world.multipliers_of(blow.victim);
  const float dealt =
      amount * (100 / (100 + stats.armour * multiply.armour)) * multiply.damage_taken;
  const float taken =
      stats.has(EffectKind::shield) ? pass_shields(world, blow.victim, dealt) : dealt;
  // Where combat is the host's, only the host knows what is overkill.
  const bool is_ours = world.rules->combat == Authority::server;
  const float counted = is_ours ? std::min(taken, stats.health) : taken;

  stats.health = std::max(stats.health - taken, 0.F);
  world.emit(blow.victim,
             event::Damaged{body.id, blow.source.id, taken, stats.health, blow.attack_id});
  if (blow.has_impact) show_impact(world, blow, limb, taken);
  if (stats.health == 0 && stats.max_health > 0 && is_ours) {
    begin_dying(world, blow.victim, blow.source.id);
  }
  if (!body.is_player) credit(stats, credited_for(world, blow.source.id), counted);
  world.hits.push_back(
      {world.handle_of(blow.victim), blow.source, dealt * blow.threat, blow.has_impact, limb});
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
  let_rules_see_health(world, slot);
}

void set_health(WorldState& world, Slot slot, float health, float max_health) {
  Stats& stats = world.stats[slot];
  health = std::min(health, max_health);
  if (stats.health == health && stats.max_health == max_health) return;
  stats.health = health;
  stats.max_health = max_health;
  world.emit(slot, event::HealthSet{health, max_health});
  let_rules_see_health(world, slot);
}

void save(const WorldState& world, Slot slot, SavedStats& saved) {
  const Stats& stats = world.stats[slot];
  for (const ActiveEffect& active : stats.effects.view()) {
    const EntityId source = world.find(active.source.handle) != nullptr
                                ? active.source.id
                                : credited_for(world, active.source.id);
    // A shield that was used up late in this tick ends in the next.
    const Tick ends = std::max(active.ends, world.now + 1);
    saved.effects.push_back({std::string(active.effect.name.text()), source,
                             world.seconds_until(ends), active.stacks, active.absorbs,
                             active.is_of_fight});
  }
  saved.contributions.assign(stats.contributions.view().begin(), stats.contributions.view().end());
}

void restore(WorldState& world, Slot slot, const SavedStats& saved) {
  for (const SavedEffect& kept : saved.effects) {
    const Effect* known = find_named(world.rules->effects, kept.name);
    if (known == nullptr) continue;
    Effect effect = *known;
    effect.duration = kept.left;
    for (std::uint32_t stack = 0; stack < std::min(kept.stacks, effect.stacks); ++stack) {
      apply_effect(world, slot, {kept.source, world.handle_for(kept.source)}, effect);
    }
    for (ActiveEffect& active : world.stats[slot].effects.view()) {
      if (active.effect.name != effect.name) continue;
      active.absorbs = kept.absorbs.value_or(active.absorbs);
      active.is_of_fight = kept.is_of_fight;
    }
  }
  Stats& stats = world.stats[slot];
  if (!saved.contributions.empty()) stats.contributions.edit() = saved.contributions;
}

}  // namespace mobmind
