#include <algorithm>

#include "core/limits.h"
#include "sim/combat/stats.h"
#include "sim/entities/mob.h"

namespace mobmind {

namespace {

bool is_harmful(EffectKind kind) {
  return kind != EffectKind::heal && kind != EffectKind::modify && kind != EffectKind::shield &&
         kind != EffectKind::hidden;
}

float strength_of(const ActiveEffect& active) {
  return active.effect.kind == EffectKind::shield
             ? active.absorbs
             : active.effect.strength * static_cast<float>(active.stacks);
}

bool resists(const WorldState& world, Slot slot, EffectKind kind) {
  if (world.bodies[slot].is_player) return false;
  return (world.kind_of(slot).rules->immune & bit_of(kind)) != 0 ||
         (is_harmful(kind) && is_immune(world, slot));
}

void announce(WorldState& world, Slot slot, const ActiveEffect& active, bool running) {
  const Effect& effect = active.effect;
  world.emit(slot, event::EffectChanged{effect.name, effect.kind, running, active.source.id,
                                        running ? effect.duration : 0, strength_of(active),
                                        running ? active.stacks : 0});
}

// A wounded entity keeps its share of health.
void set_multipliers(WorldState& world, Slot slot, const Multipliers& total) {
  const Multipliers old = world.multipliers_of(slot);
  if (total == old) return;
  edit_traits(world, slot).total = total;
  world.has_sight_multipliers |= total.sight != 1;
  const Stats& stats = world.stats[slot];
  if (total.health == old.health || stats.max_health == 0) return;
  const float usual = world.bodies[slot].is_player ? 0 : world.kind_of(slot).rules->health;
  const float full =
      (stats.max_health == usual * old.health ? usual : stats.max_health / old.health) *
      total.health;
  set_health(world, slot, stats.health / stats.max_health * full, full);
}

void end_effect(WorldState& world, Slot slot, std::size_t index) {
  std::vector<ActiveEffect>& effects = world.stats[slot].effects.edit();
  announce(world, slot, effects[index], false);
  effects.erase(effects.begin() + static_cast<std::ptrdiff_t>(index));
  settle_stats(world, slot);
}

// The last pulse covers what is left of the duration, so the total is the same at any tick rate.
void pulse(WorldState& world, Slot slot, ActiveEffect& active) {
  const bool is_last = world.now >= active.ends;
  if (!is_last && world.now < active.last_pulse + world.ticks(1)) return;
  const auto rate = static_cast<float>(world.tick_rate);
  float seconds = static_cast<float>(world.now - active.last_pulse) / rate;
  if (is_last) {
    seconds -=
        static_cast<float>(world.ticks(active.effect.duration)) / rate - active.effect.duration;
  }
  active.last_pulse = world.now;
  const float amount = strength_of(active) * seconds;
  if (world.rules->combat == Authority::host || amount <= 0) return;
  if (active.effect.kind == EffectKind::heal) heal(world, slot, active.source, amount);
  if (active.effect.kind == EffectKind::damage && !world.bodies[slot].untargetable) {
    deal_damage(world,
                {.victim = slot, .source = active.source, .amount = amount, .has_impact = false});
  }
}

}  // namespace

// Of several slows the strongest counts.
void settle_stats(WorldState& world, Slot slot) {
  Stats& stats = world.stats[slot];
  Body& body = world.bodies[slot];
  Multipliers total = body.is_player ? Multipliers() : world.multiply;
  if (const Traits* traits = world.traits[slot].get())
    total = product_of(product_of(total, traits->own), traits->set_by_command);
  float slowest = 1;
  stats.effect_kinds = 0;
  for (const ActiveEffect& active : stats.effects.view()) {
    const EffectKind kind = active.effect.kind;
    stats.effect_kinds |= bit_of(kind);
    if (kind == EffectKind::slow) slowest = std::clamp(1 - strength_of(active), 0.F, slowest);
    if (kind == EffectKind::stun || kind == EffectKind::root) slowest = 0;
    for (std::uint32_t stack = 0; kind == EffectKind::modify && stack < active.stacks; ++stack)
      total = product_of(total, active.effect.multiply);
  }
  stats.stunned = stats.has(EffectKind::stun);
  stats.speed_factor = slowest * total.speed;

  const bool sees_otherwise = !body.is_player && total.sight != world.multipliers_of(slot).sight;
  set_multipliers(world, slot, total);
  const bool was_hidden = body.hidden;
  body.hidden =
      stats.has(EffectKind::hidden) || (!body.is_player && world.kind_of(slot).rules->hidden);
  if (sees_otherwise || was_hidden != body.hidden) announce_profile(world, slot);
  if (was_hidden && !body.hidden && body.stands()) wake_around(world, slot);
  if (body.is_player || body.life != Life::alive) return;
  sees_otherwise ? force_look(world, slot) : request_think(world, slot);
}

void apply_effect(WorldState& world, Slot slot, const Source& source, const Effect& effect) {
  if (world.bodies[slot].life != Life::alive) return;
  Stats& stats = world.stats[slot];
  std::vector<ActiveEffect>& effects = stats.effects.edit();
  auto same = std::ranges::find_if(
      effects, [&](const ActiveEffect& active) { return active.effect.name == effect.name; });
  if (effect.duration <= 0) {
    if (same != effects.end()) end_effect(world, slot, same - effects.begin());
    return;
  }
  if (resists(world, slot, effect.kind)) return;
  if (effect.kind == EffectKind::stun || effect.kind == EffectKind::fear ||
      effect.kind == EffectKind::silence) {
    world.interrupted.push_back(
        {slot, effect.kind == EffectKind::silence ? Cancels::skills : Cancels::interruptible});
  }
  if (same == effects.end()) {
    if (effects.size() == limits::kEffectsOnOne) {
      end_effect(world, slot,
                 std::ranges::min_element(effects, {}, &ActiveEffect::ends) - effects.begin());
    }
    same = effects.insert(effects.end(), ActiveEffect{.last_pulse = world.now, .stacks = 0});
  }
  const Senses& senses = world.senses[slot];
  *same = {effect,
           source,
           same->last_pulse,
           world.now + world.ticks(effect.duration),
           std::min(same->stacks + 1, effect.stacks),
           std::min(same->absorbs + effect.strength,
                    effect.strength * static_cast<float>(effect.stacks)),
           senses.target && !senses.must_drop && world.signals[slot].aggression};
  announce(world, slot, *same, true);
  settle_stats(world, slot);
  if (!std::exchange(stats.listed_as_affected, true))
    world.affected.push_back(world.handle_of(slot));
}

void end_all_effects(WorldState& world, Slot slot) {
  while (!world.stats[slot].effects.empty()) end_effect(world, slot, 0);
}

void end_effects_if(WorldState& world, Slot slot,
                    const std::function<bool(const ActiveEffect&)>& ends) {
  const SparseList<ActiveEffect>& effects = world.stats[slot].effects;
  for (std::size_t index = effects.view().size(); index-- > 0;) {
    if (ends(effects.view()[index])) end_effect(world, slot, index);
  }
}

// A shield that is used up ends with the tick's other effects, since a pulse may be dealing this.
float pass_shields(WorldState& world, Slot slot, float damage) {
  for (ActiveEffect& active : world.stats[slot].effects.view()) {
    if (active.effect.kind != EffectKind::shield) continue;
    const float absorbed = std::min(damage, active.absorbs);
    damage -= absorbed;
    if ((active.absorbs -= absorbed) == 0) active.ends = world.now;
  }
  return damage;
}

void make_whole(WorldState& world, Slot slot) {
  Stats& stats = world.stats[slot];
  end_effects_if(world, slot,
                 [](const ActiveEffect& active) { return is_harmful(active.effect.kind); });
  stats.contributions.clear();
  heal(world, slot, {}, stats.max_health);
}

void run_effects(WorldState& world) {
  std::erase_if(world.affected, [&](Handle handle) {
    if (world.find(handle) == nullptr) return true;
    Stats& stats = world.stats[handle.slot];
    for (std::size_t index = 0; index < stats.effects.view().size();) {
      ActiveEffect& active = stats.effects.view()[index];
      pulse(world, handle.slot, active);
      if (world.now >= active.ends) {
        end_effect(world, handle.slot, index);
      } else {
        ++index;
      }
    }
    stats.listed_as_affected = !stats.effects.empty();
    return !stats.listed_as_affected;
  });
}

}  // namespace mobmind
