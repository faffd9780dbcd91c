#include "sim/entities/resolved_archetype.h"

#include <algorithm>

#include "sim/api/actions.h"
#include "sim/entities/grid.h"

namespace mobmind {

namespace {

// Keeps a direction that is exactly on a boundary from falling to either side by rounding.
constexpr float kRounding = 1e-6F;

FactionIndex faction_named_like(MobType type) {
  if (type == MobType::enemy) return kEnemyFaction;
  return type == MobType::ally ? kAllyFaction : kDummyFaction;
}

// Of the skills that strike from afar it prefers the one that does most damage, and else the
// longest.
const Skill* best_skill_of(const Archetype& archetype, const Rules& rules) {
  const auto worth = [](const Skill& skill) {
    constexpr float kAfar = 3;
    const float period = std::max({skill.cooldown.least, skill.windup.least, 0.1F});
    return std::pair(skill.range > kAfar ? skill.damage / period : 0, skill.range);
  };
  const Skill* best = &archetype.attack;
  for (const SkillIndex index : archetype.skills) {
    const Skill& skill = rules.skills[index];
    if (!skill.is_for_friends() && !skill.picks(Pool::self) && worth(skill) > worth(*best))
      best = &skill;
  }
  return best;
}

bool picks_corpses(const Actions& list) {
  const auto does = [](const Binding& binding) {
    return binding.selector && binding.selector->of == Pool::corpses;
  };
  return list && std::ranges::any_of(list->actions, [&](const Action& action) {
           return std::ranges::any_of(action.bindings, does);
         });
}

void resolve_rules(ResolvedArchetype& kind, const Rules& all) {
  const Archetype& archetype = *kind.rules;
  if (!archetype.rules.empty() || archetype.mode != archetype.first_mode)
    kind.triggers |= bit_of(RuleTrigger::reset);
  for (const Rule& rule : archetype.rules) {
    kind.polls_rules |= rule.is_watch() || rule.every;
    if (rule.on) kind.triggers |= bit_of(*rule.on);
    // A phase must begin in the tick of the blow, and again in a fight that follows at once.
    if (rule.is_watch()) kind.triggers |= bit_of(RuleTrigger::hurt) | bit_of(RuleTrigger::engage);
    kind.watches_counters |= rule.is_watch() && rule.when && rule.when->counter;
    kind.looks_for_corpses |= rule.on == RuleTrigger::body || picks_corpses(rule.then);
  }
  for (const SkillIndex index : archetype.skills)
    kind.has_peaceful_skills |= is_peaceful(all.skills[index]);
}

void resolve_cones(ResolvedArchetype& kind) {
  const SightRules& sight = kind.rules->sight;
  kind.fade_time = sight.notice_time;
  kind.has_special_sight = !sight.cones.empty() || sight.sweep;
  if (sight.cones.empty()) return;
  kind.cones.push_back({kind.sight_radius, kind.sight_cosine, sight.notice_time});
  for (const SightCone& cone : sight.cones) {
    kind.cones.push_back(
        {cone.radius, cone_cosine(cone.angle), cone.notice_time.value_or(sight.notice_time)});
    kind.sight_radius = std::max(kind.sight_radius, cone.radius);
    kind.sight_cosine = std::min(kind.sight_cosine, kind.cones.back().cosine);
    kind.fade_time = std::max(kind.fade_time, kind.cones.back().notice_time);
  }
}

}  // namespace

float cone_cosine(float angle) { return angle >= 360 ? -2 : direction_of(angle / 2).y + kRounding; }

ResolvedArchetype::ResolvedArchetype(const Archetype& archetype, const Rules& all,
                                     const Level& level, int tick_rate)
    : rules(&archetype), navmesh(&navmesh_of(level, archetype)) {
  const SightRules& sight = archetype.sight;
  senses = archetype.type != MobType::dummy;
  has_own_targets = archetype.targets.has_value() || !senses;
  own_targets = senses ? archetype.targets.value_or(0) : 0;
  sight_radius = sight.angle > 0 ? sight.radius : 0;
  sight_cosine = cone_cosine(sight.angle);
  // In the simulation a flier's position is on its ground, and its eyes are what is in the air.
  eye_height = archetype.hover > 0 ? std::max(sight.eye_height, archetype.hover) : sight.eye_height;
  blocked_by = sight.blocked_by.value_or(level.sight().default_mask());
  resolve_cones(*this);
  resolve_rules(*this, all);
  sense_range = std::max({sight.radius, sight_radius, archetype.hearing.radius});
  sense_cells = cells_covering(sense_range);
  // Rounded down: the interval is a promise.
  look_ticks = std::max<Tick>(1, static_cast<Tick>(sight.interval * tick_rate + 1e-3));
  notices_gradually = fade_time > 0;

  faction = archetype.faction.value_or(faction_named_like(archetype.type));
  pack = archetype.pack.empty() ? archetype.name : archetype.pack;
  radius = archetype.radius.value_or(level.navmesh().agent_radius());
  girth = std::max(radius - level.navmesh().agent_radius(), 0.F);
  walk_speed = archetype.speed > 0 ? archetype.walk_speed.value_or(archetype.speed) : 0;
  hover = archetype.hover;
  moved_by_host = archetype.moved_by.value_or(all.movement) == Authority::host;
  memory_ticks = to_ticks(archetype.memory, tick_rate);
  turn_cosine = direction_of(std::clamp(sight.angle / 4, 2.F, 20.F)).y;
  strike_cosine = cone_cosine(std::max(sight.angle, 90.F));
  back_cosine = direction_of(archetype.back_angle).y - kRounding;
  bite_cosine = direction_of(archetype.bite_angle).y - kRounding;
  best_skill = best_skill_of(archetype, all);
  ranged_max = archetype.ranged_max.value_or(
      std::max(best_skill->range * 0.9F, archetype.ranged_min.value_or(0)));
  ranged_min = std::min(archetype.ranged_min.value_or(best_skill->range * 0.5F), ranged_max);

  for (std::size_t clip = 0; clip < clips.size(); ++clip) {
    const bool renamed = clip < archetype.clips.size() && !archetype.clips[clip].empty();
    clips[clip] = renamed ? archetype.clips[clip] : Name(kValueNames<Clip>[clip]);
  }
}

}  // namespace mobmind
