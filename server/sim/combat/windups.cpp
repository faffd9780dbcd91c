// A windup fixes what a skill will do and where it is aimed, and starts its cooldown.

#include <algorithm>

#include "sim/conditions/conditions.h"
#include "sim/entities/chance.h"
#include "sim/entities/mob.h"

namespace mobmind {

namespace {

// A blow allows for the way that its target will make at its present pace, but for no more than the
// attacker could have followed.
float leeway_for(const WorldState& world, const Body& source, const Skill& skill, float windup,
                 const Body& target) {
  float speed = glm::length(world.course_of(target));
  if (!source.is_player) speed = std::min(speed, world.kinds[source.index].rules->speed);
  if (speed == 0 || skill.leeway == 0) return 0;
  const Tick lag = target.is_player ? world.players[target.index].update_gap : 1;
  constexpr float kUnevenPace = 1.1F;
  return kUnevenPace * speed * world.seconds(world.ticks(std::min(windup, skill.leeway)) + lag);
}

// What is aimed at a place needs some size, or it would strike nobody.
Shape shape_of(const Skill& skill, Aim aim, float girth) {
  constexpr float kSmallest = 0.5F;
  Shape shape{skill.range, skill.radius, skill.angle, skill.width};
  if (aim != Aim::target && skill.speed == 0 && !shape.is_area()) {
    aim == Aim::ground ? shape.radius = kSmallest : shape.width = 2 * kSmallest;
  }
  if (shape.is_from_user()) shape.range += girth;
  return shape;
}

// A plain splash round a target strikes the target's side, whatever that is to the user.
FactionMask victims_of(const WorldState& world, const Body& user, const Skill& skill,
                       const Mark& mark) {
  const bool has_other = mark.target != kNoSlot && &world.bodies[mark.target] != &user;
  const FactionMask theirs =
      mark.target != kNoSlot ? faction_bit(world.bodies[mark.target].faction) : 0;
  const bool is_splash = !skill.target && skill.aim == Aim::target &&
                         skill.angle + skill.width + skill.speed + skill.lasts.most == 0;
  if (is_splash && theirs != 0) return theirs;
  if (skill.is_for_friends()) return friends_of(world, user.faction);
  return foes_of(world, user) |
         (has_other && world.bodies[mark.target].faction != user.faction ? theirs : 0);
}

Impact impact_of(const WorldState& world, Slot source, const Skill& skill, const Mark& mark) {
  const Body& user = world.bodies[source];
  Random random(world.seed, user.id, world.now, Purpose::skill);
  const Aim aim_at_point = skill.angle + skill.width > 0 || (skill.speed > 0 && skill.radius == 0)
                               ? Aim::direction
                               : Aim::ground;
  const Aim aim = mark.target == kNoSlot && skill.aim == Aim::target ? aim_at_point : skill.aim;
  return {skill.name,
          aim,
          shape_of(skill, aim, world.girth_of(user)),
          skill.windup.pick(random),
          skill.damage * world.multipliers_of(source).damage,
          skill.heal,
          skill.threat,
          skill.taunt,
          skill.speed,
          skill.lasts.pick(random),
          skill.pulse.pick(random),
          skill.effect ? std::optional(world.rules->effects[*skill.effect]) : std::nullopt,
          skill.then,
          victims_of(world, user, skill, mark),
          skill.is_for_friends(),
          skill.picks(Pool::corpses),
          &skill == find_skill(world, source, {}),
          skill.interruptible,
          skill.through_solids};
}

Strike make_strike(const WorldState& world, Slot source, const Skill& skill, const Mark& mark) {
  const Body& user = world.bodies[source];
  Strike strike{.source = world.handle_of(source),
                .source_id = user.id,
                .impact = impact_of(world, source, skill, mark),
                .from = world.position_of(source),
                .aimed_at = mark.at};
  strike.lands = world.now + world.ticks(strike.impact.windup);
  if (mark.target != kNoSlot) {
    const Body& target = world.bodies[mark.target];
    strike.target = world.handle_of(mark.target);
    strike.target_id = target.id;
    strike.aimed_at =
        strike.impact.aim == Aim::ground ? world.ground_of(target) : world.position_of(mark.target);
    strike.leeway = leeway_for(world, user, skill, strike.impact.windup, target);
  }
  strike.heading = unit_or(flat(strike.aimed_at - strike.from), user.facing.forward_at(world.now));
  return strike;
}

event::Attack announcement_of(const Strike& strike) {
  const Impact& impact = strike.impact;
  const Shape& shape = impact.shape;
  return {strike.target_id, impact.skill, strike.attack_id, impact.windup,
          impact.damage,    impact.aim,   strike.aimed_at,  yaw_of(strike.heading),
          shape.range,      shape.radius, shape.angle,      shape.width};
}

}  // namespace

Cooldown& cooldown_for(Cooldowns& cooldowns, Name skill) {
  if (cooldowns.first.skill.empty()) cooldowns.first.skill = skill;
  if (cooldowns.first.skill == skill) return cooldowns.first;
  std::vector<Cooldown>& others = cooldowns.others.edit();
  const auto found = std::ranges::find(others, skill, &Cooldown::skill);
  return found != others.end() ? *found : others.emplace_back(Cooldown{skill});
}

const Cooldown* find_cooldown(const Cooldowns& cooldowns, Name skill) {
  if (cooldowns.first.skill == skill) return &cooldowns.first;
  const auto found = std::ranges::find(cooldowns.others.view(), skill, &Cooldown::skill);
  return found != cooldowns.others.view().end() ? &*found : nullptr;
}

void start_cooldown(const WorldState& world, Slot user, Cooldowns& cooldowns, const Skill& skill) {
  Cooldown& cooldown = cooldown_for(cooldowns, skill.name);
  Random random(world.seed, world.bodies[user].id, world.now, Purpose::pause);
  const float seconds =
      std::min(skill.cooldown.pick(random) * world.multipliers_of(user).cooldown, limits::kSeconds);
  // Used in the first tick possible, it counts from the exact moment that it became ready.
  const double from = std::abs(world.now - cooldown.ready) < 1 ? cooldown.ready : world.now;
  cooldown.ready = from + static_cast<double>(seconds) * world.tick_rate;
}

Tick ready_tick(const Cooldowns& cooldowns, const Skill& skill) {
  const Cooldown* cooldown = find_cooldown(cooldowns, skill.name);
  return cooldown != nullptr ? round_up(std::max(cooldown->ready - 1e-3, 0.0)) : 0;
}

bool is_within_reach(const WorldState& world, Slot source, Slot target, float range,
                     bool through_solids) {
  if (source == target) return true;
  const Body& user = world.bodies[source];
  range += world.girth_of(user) + world.girth_of(world.bodies[target]);
  Vec3 offset = world.position_of(target) - user.position_at(world.now);
  if (std::abs(offset.y) <= std::min(range, kArmsHeight)) offset.y = 0;
  if (length_squared(offset) > squared(range)) return false;
  const LayerMask opaque =
      user.is_player ? world.level->sight().default_mask() : world.kinds[user.index].blocked_by;
  return world.fixtures.line_clear(world.eye_of(source), world.eye_of(target),
                                   through_solids ? opaque : opaque | world.solid_layers);
}

void begin_windup(Mob& mob, const Skill& skill, std::span<const Mark> marks, bool needs_facing) {
  start_cooldown(mob.world, mob.slot, mob.cooldowns(), skill);
  halt(mob);
  for (const Mark& mark : marks) {
    Strike& strike = mob.out.strikes.emplace_back(make_strike(mob.world, mob.slot, skill, mark));
    strike.needs_facing = needs_facing;
    if (mark.target == mob.senses().target.slot) {
      mob.senses().slack = strike.leeway;
      mob.senses().slack_until = strike.lands + mob.kind.memory_ticks;
    }
    strike.event = static_cast<std::uint32_t>(mob.out.events.size());
    mob.emit(announcement_of(strike));
  }
  const Strike& first = *(mob.out.strikes.end() - static_cast<std::ptrdiff_t>(marks.size()));
  // It faces where it aims, so that what players see agrees with the warning.
  const bool is_at_other = first.target != first.source && first.target != mob.senses().target;
  mob.behaviour().holds_its_aim = first.impact.aim != Aim::target || is_at_other;
  if (mob.behaviour().holds_its_aim) turn_to(mob, yaw_of(first.heading));
  begin_action_delay(mob, Delay::windup, first.lands - mob.now);
  cry_out(mob);
  mob.wake_at(std::max(ready_tick(mob.cooldowns(), skill), mob.now + 1));
}

void begin_bare_windup(WorldState& world, Slot user, const Skill& skill, const Mark& mark) {
  start_cooldown(world, user, world.cooldowns[user], skill);
  Strike& strike = world.strikes.emplace_back(make_strike(world, user, skill, mark));
  strike.attack_id = ++world.last_attack_id;
  strike.outlives_source = !world.bodies[user].is_player;
  world.stats[user].casting_until = strike.lands;
  world.emit(user, announcement_of(strike));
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
