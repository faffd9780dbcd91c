#include "sim/combat/skills.h"

#include <algorithm>
#include <cmath>

#include "sim/entities/mob.h"

namespace mobmind {

namespace {

Cooldown& cooldown_for(Cooldowns& cooldowns, Name skill) {
  if (cooldowns.first.skill.empty()) cooldowns.first.skill = skill;
  if (cooldowns.first.skill == skill) return cooldowns.first;
  std::vector<Cooldown>& others = cooldowns.others.edit();
  const auto found = std::ranges::find(others, skill, &Cooldown::skill);
  return found != others.end() ? *found : others.emplace_back(Cooldown{skill});
}

void start_cooldown(const WorldState& world, Cooldowns& cooldowns, const Skill& skill) {
  Cooldown& cooldown = cooldown_for(cooldowns, skill.name);
  // Used in the first tick possible, it counts from the exact moment that it became ready.
  const double from = world.now - cooldown.ready < 1 ? cooldown.ready : world.now;
  cooldown.ready = from + static_cast<double>(skill.cooldown) * world.tick_rate;
}

// A blow allows for the way that its target will make at its present pace, but for no more than the
// attacker could have followed.
float leeway_for(const WorldState& world, const Body& source, const Skill& skill,
                 const Body& target) {
  float speed = glm::length(world.course_of(target));
  if (!source.is_player) speed = std::min(speed, world.kinds[source.index].rules->speed);
  if (speed == 0 || skill.leeway == 0) return 0;
  const Tick lag = target.is_player ? world.players[target.index].update_gap : 1;
  constexpr float kUnevenPace = 1.1F;
  return kUnevenPace * speed *
         world.seconds(world.ticks(std::min(skill.windup, skill.leeway)) + lag);
}

Strike make_strike(const WorldState& world, Slot source, const Skill& skill, Slot target) {
  Strike strike{world.handle_of(source), world.handle_of(target), world.bodies[source].id,
                world.bodies[target].id, world.now + world.ticks(skill.windup)};
  strike.skill = skill;
  strike.target_was_at = world.position_of(target);
  strike.leeway = leeway_for(world, world.bodies[source], skill, world.bodies[target]);
  if (skill.effect) strike.effect = world.rules->effects[*skill.effect];
  return strike;
}

event::Attack announcement_of(const Strike& strike) {
  return {strike.target_id, strike.skill.name, strike.attack_id, strike.skill.windup,
          strike.skill.damage};
}

// Its own faction, and those who share a foe with it and are no foe themselves.
FactionMask friends_of(const WorldState& world, FactionIndex own) {
  const std::vector<Faction>& factions = world.rules->factions;
  FactionMask friends = faction_bit(own);
  for (std::size_t index = 0; index < factions.size(); ++index) {
    const FactionMask hostile = factions[index].hostile;
    if ((hostile & factions[own].hostile) != 0 && (hostile & faction_bit(own)) == 0) {
      friends |= faction_bit(static_cast<FactionIndex>(index));
    }
  }
  return friends & ~factions[own].hostile;
}

Slot most_hurt_friend(const Mob& mob, const Skill& skill) {
  const WorldState& world = mob.world;
  std::pair<float, EntityId> worst(1.F, kNoEntity);
  Slot found = kNoSlot;
  const Groups groups = everyone_of(friends_of(world, mob.body.faction));
  world.grid.for_each_near(
      mob.at, skill.range + mob.kind.girth + world.widest_radius, groups, [&](Slot slot) {
        const Stats& stats = world.stats[slot];
        if (stats.health >= stats.max_health || !world.bodies[slot].targetable()) return;
        const std::pair need(stats.health / stats.max_health, world.bodies[slot].id);
        if (need < worst && is_within_reach(world, mob.slot, slot, skill)) {
          worst = need;
          found = slot;
        }
      });
  return found;
}

bool try_skill(Mob& mob, const Skill& skill) {
  const Tick ready = ready_tick(mob.cooldowns(), skill);
  if (mob.now < ready) {
    mob.wake_at(ready);
    return false;
  }
  Slot target = mob.senses().target.slot;
  if (skill.heal > 0) {
    target = most_hurt_friend(mob, skill);
  } else if (!can_strike(mob, skill)) {
    target = kNoSlot;
  }
  if (target != kNoSlot) begin_windup(mob, skill, target, skill.heal == 0);
  return target != kNoSlot;
}

bool is_able(const Mob& mob) {
  return !mob.is_delayed() && !mob.stats().stunned && !mob.movement().is_on_link();
}

}  // namespace

Tick ready_tick(const Cooldowns& cooldowns, const Skill& skill) {
  if (cooldowns.first.skill == skill.name) return round_up(cooldowns.first.ready - 1e-3);
  for (const Cooldown& cooldown : cooldowns.others.view()) {
    if (cooldown.skill == skill.name) return round_up(cooldown.ready - 1e-3);
  }
  return 0;
}

bool is_within_reach(const WorldState& world, Slot source, Slot target, const Skill& skill,
                     float extra) {
  const Body& user = world.bodies[source];
  const float range =
      skill.range + extra + world.girth_of(user) + world.girth_of(world.bodies[target]);
  Vec3 offset = world.position_of(target) - user.position_at(world.now);
  if (std::abs(offset.y) <= std::min(range, kArmsHeight)) offset.y = 0;
  if (length_squared(offset) > squared(range)) return false;
  const LayerMask opaque =
      user.is_player ? world.level->sight().default_mask() : world.kinds[user.index].blocked_by;
  return world.fixtures.line_clear(world.eye_of(source), world.eye_of(target),
                                   skill.through_solids ? opaque : opaque | world.solid_layers);
}

bool can_strike(const Mob& mob, const Skill& skill) {
  const Vec2 toward = flat(mob.target().position_at(mob.now) - mob.at);
  // A turn that ends within the tick is as good as made, which matters at low tick rates.
  const Facing& facing = mob.body.facing;
  return length_squared(toward) <=
             squared(skill.range + mob.kind.girth + mob.world.girth_of(mob.target())) &&
         is_in_front(mob.kind,
                     facing.forward_at(facing.turn_ends == mob.now + 1 ? mob.now + 1 : mob.now),
                     toward) &&
         is_within_reach(mob.world, mob.slot, mob.senses().target.slot, skill);
}

bool try_attack(Mob& mob) {
  if (!is_able(mob)) return false;
  for (const SkillIndex skill : mob.rules().skills) {
    if (try_skill(mob, mob.world.rules->skills[skill])) return true;
  }
  return try_skill(mob, mob.rules().attack);
}

bool tend_friends(Mob& mob) {
  if (!is_able(mob) || mob.senses().evading) return false;
  for (const SkillIndex index : mob.rules().skills) {
    const Skill& skill = mob.world.rules->skills[index];
    if (skill.heal == 0) continue;
    if (try_skill(mob, skill)) return true;
    mob.wake_at(mob.now + mob.world.ticks(0.5F));
  }
  return false;
}

void begin_windup(Mob& mob, const Skill& skill, Slot target, bool needs_facing) {
  start_cooldown(mob.world, mob.cooldowns(), skill);
  halt(mob);
  Strike strike = make_strike(mob.world, mob.slot, skill, target);
  strike.needs_facing = needs_facing;
  if (target == mob.senses().target.slot) {
    mob.senses().slack = strike.leeway;
    mob.senses().slack_until = strike.lands + mob.kind.memory_ticks;
  }
  strike.event = static_cast<std::uint32_t>(mob.out.events.size());
  mob.emit(announcement_of(strike));
  mob.out.strikes.push_back(strike);
  begin_action_delay(mob, Delay::windup, strike.lands - mob.now);
  cry_out(mob);
  mob.wake_at(std::max(ready_tick(mob.cooldowns(), skill), mob.now + 1));
}

void begin_player_windup(WorldState& world, Slot player, const Skill& skill, Slot target) {
  start_cooldown(world, world.cooldowns[player], skill);
  Strike& strike = world.strikes.emplace_back(make_strike(world, player, skill, target));
  strike.attack_id = ++world.last_attack_id;
  world.signals[player].delay_ends = strike.lands;
  world.emit(player, announcement_of(strike));
}

void save(const WorldState& world, Slot slot, SavedCooldowns& saved) {
  const auto keep = [&](const Cooldown& cooldown) {
    if (cooldown.ready <= world.now) return;
    saved.cooldowns.push_back(
        {std::string(cooldown.skill.text()), world.seconds_until(cooldown.ready)});
  };
  keep(world.cooldowns[slot].first);
  std::ranges::for_each(world.cooldowns[slot].others.view(), keep);
}

void restore(WorldState& world, Slot slot, const SavedCooldowns& saved) {
  for (const SavedCooldown& kept : saved.cooldowns) {
    cooldown_for(world.cooldowns[slot], Name(kept.skill)).ready =
        world.now + static_cast<double>(kept.left) * world.tick_rate;
  }
}

}  // namespace mobmind
