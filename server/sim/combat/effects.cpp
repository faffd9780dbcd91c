#include <algorithm>

#include "core/limits.h"
#include "sim/combat/stats.h"
#include "sim/entities/mob.h"

namespace mobmind {

namespace {

bool is_harmful(EffectKind kind) { return kind != EffectKind::heal; }

void announce(WorldState& world, Slot slot, const ActiveEffect& active, bool running) {
  const Effect& effect = active.effect;
  world.emit(slot, event::EffectChanged{effect.name, effect.kind, running, active.source.id,
                                        running ? effect.duration : 0, effect.strength});
}

// Of several slows the strongest counts.
void settle(WorldState& world, Slot slot) {
  Stats& stats = world.stats[slot];
  stats.speed_factor = 1;
  stats.stunned = false;
  for (const ActiveEffect& active : stats.effects.view()) {
    const EffectKind kind = active.effect.kind;
    if (kind == EffectKind::slow) {
      stats.speed_factor = std::clamp(1 - active.effect.strength, 0.F, stats.speed_factor);
    }
    if (kind == EffectKind::stun || kind == EffectKind::root) stats.speed_factor = 0;
    stats.stunned |= kind == EffectKind::stun;
  }
  if (!world.bodies[slot].is_player && world.bodies[slot].life == Life::alive)
    request_think(world, slot);
}

void end_effect(WorldState& world, Slot slot, std::size_t index) {
  std::vector<ActiveEffect>& effects = world.stats[slot].effects.edit();
  announce(world, slot, effects[index], false);
  effects.erase(effects.begin() + static_cast<std::ptrdiff_t>(index));
  settle(world, slot);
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
  const float amount = active.effect.strength * seconds;
  if (world.rules->combat == Authority::host || amount <= 0) return;
  if (active.effect.kind == EffectKind::heal) heal(world, slot, active.source, amount);
  if (active.effect.kind == EffectKind::damage && !world.bodies[slot].untargetable) {
    deal_damage(world,
                {.victim = slot, .source = active.source, .amount = amount, .has_impact = false});
  }
}

}  // namespace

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
  if (is_harmful(effect.kind) && is_immune(world, slot)) return;
  if (effect.kind == EffectKind::stun) world.interrupted.push_back(slot);
  if (same == effects.end()) {
    if (effects.size() == limits::kEffectsOnOne) {
      end_effect(world, slot,
                 std::ranges::min_element(effects, {}, &ActiveEffect::ends) - effects.begin());
    }
    same = effects.insert(effects.end(), ActiveEffect{.last_pulse = world.now});
  }
  *same = {effect, source, same->last_pulse, world.now + world.ticks(effect.duration)};
  announce(world, slot, *same, true);
  settle(world, slot);
  if (!std::exchange(stats.listed_as_affected, true))
    world.affected.push_back(world.handle_of(slot));
}

void end_all_effects(WorldState& world, Slot slot) {
  while (!world.stats[slot].effects.empty()) end_effect(world, slot, 0);
}

void make_whole(WorldState& world, Slot slot) {
  Stats& stats = world.stats[slot];
  for (std::size_t index = stats.effects.view().size(); index-- > 0;) {
    if (is_harmful(stats.effects.view()[index].effect.kind)) end_effect(world, slot, index);
  }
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
