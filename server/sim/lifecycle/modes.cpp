#include "sim/lifecycle/modes.h"

#include "sim/lifecycle/belonging.h"
#include "sim/lifecycle/commit.h"
#include "sim/lifecycle/spawning.h"

namespace mobmind {

namespace {

bool looks_the_same(const ResolvedArchetype& a, const ResolvedArchetype& b) {
  const auto profile = [](const ResolvedArchetype& kind) {
    const Archetype& rules = *kind.rules;
    const Sweep sweep = rules.sight.sweep.value_or(Sweep{0, 0});
    return std::tuple(rules.type, rules.sight.radius, rules.sight.angle, rules.turn_rate,
                      kind.radius, sweep.angle, sweep.period);
  };
  return profile(a) == profile(b);
}

// Rules that the mob no longer has keep their cooldowns and stay spent, but their timers stop.
void stop_absent_rules(WorldState& world, Slot slot) {
  const std::vector<Rule>& rules = world.kind_of(slot).rules->rules;
  for (RuleState& state : world.rule_states[slot].view()) {
    if (std::ranges::find(rules, state.rule, &Rule::name) != rules.end()) continue;
    state.next_beat = -1;
    state.was_holding = false;
  }
}

// Clients learn of a new height only from an event that places the mob.
void announce_hover(Mob& mob) {
  const Movement& movement = mob.movement();
  const Vec3 at = movement.is_on_link() ? movement.path[movement.leg + 1].at : mob.at;
  stop_trajectory(mob, Travel::none);
  place_mob(mob, at, std::nullopt);
  if (mob.body.stands()) mob.wake_now();
}

}  // namespace

std::optional<ArchetypeIndex> find_mode(const Rules& rules, ArchetypeIndex index,
                                        std::string_view mode) {
  const Archetype& own = rules.archetypes[index];
  if (own.mode.text() == mode) return index;
  const auto found = std::ranges::find_if(rules.archetypes, [&](const Archetype& each) {
    return each.name == own.name && each.mode.text() == mode;
  });
  return found != rules.archetypes.end()
             ? std::optional(static_cast<ArchetypeIndex>(found - rules.archetypes.begin()))
             : std::nullopt;
}

void refit(WorldState& world, Slot slot, const ResolvedArchetype& old, bool faction_changed) {
  const ResolvedArchetype& kind = world.kind_of(slot);
  Stats& stats = world.stats[slot];
  stats.armour = kind.rules->armour;
  if (kind.rules->mode != old.rules->mode) world.emit(slot, event::ModeChanged{kind.rules->mode});
  // A maximum that the host has set is the mob's own, and stays.
  const float factor = world.multipliers_of(slot).health;
  if (const float full = kind.rules->health * factor;
      stats.max_health == old.rules->health * factor && full != stats.max_health) {
    set_health(world, slot, stats.health / stats.max_health * full, full);
  }
  if (faction_changed || !looks_the_same(old, kind)) announce_profile(world, slot);
  if (kind.rules->hidden != old.rules->hidden) settle_stats(world, slot);
  const auto clip = static_cast<std::size_t>(world.poses[slot].clip);
  if (kind.clips[clip] != old.clips[clip]) world.emit(slot, event::Animation{kind.clips[clip]});
  world.behaviours[slot].rule = -1;
  drop_seek(world.behaviours[slot]);
  stop_absent_rules(world, slot);
  register_listener(world, slot);
  world.refile(slot);
  if (kind.hover != old.hover) act_now(world, slot, announce_hover);
  if (world.bodies[slot].life != Life::alive) return;
  if (old.senses && !kind.senses) {
    fall_silent(world, slot, Reason::faction);
    act_now(world, slot, [](Mob& mob) { set_state(mob, MobState::idle); });
  }
  if (kind.senses || kind.polls_rules) force_look(world, slot);
}

void set_mode(WorldState& world, Slot slot, ArchetypeIndex index) {
  Body& body = world.bodies[slot];
  if (body.index == index) return;
  const ResolvedArchetype& old = world.kind_of(slot);
  const ResolvedArchetype& kind = world.kinds[index];
  if (kind.moved_by_host != old.moved_by_host)
    act_now(world, slot, [](Mob& mob) { stop_trajectory(mob, Travel::none); });
  // A faction that the host chose stays.
  const bool changes_side = body.faction == old.faction && kind.faction != old.faction;
  if (changes_side) {
    world.grid.remove(slot, group_of(body));
    body.faction = kind.faction;
  }
  body.index = index;
  if (changes_side) enter_grid(world, slot);
  refit(world, slot, old, changes_side);
  note_life(world, slot);
  if (changes_side) shake_off_hunters(world, slot, Reason::faction);
  Senses& senses = world.senses[slot];
  if (senses.target && !senses.forced && !senses.must_drop &&
      !world.may_target(body, senses.target))
    senses.must_drop = Reason::faction;
  // A stun or a slow that the new mode is immune to ends with the change.
  const std::uint32_t immune = kind.rules->immune;
  end_effects_if(world, slot, [immune](const ActiveEffect& active) {
    return (immune & bit_of(active.effect.kind)) != 0;
  });
}

}  // namespace mobmind
