#include <algorithm>

#include "sim/behaviour/behaviour.h"
#include "sim/entities/mob.h"

namespace mobmind {

namespace {

// It stops well inside its range, so that a small step does not dodge the blow.
float striking_distance(const Mob& mob) {
  const float range = mob.rules().attack.range;
  return std::max(range * 0.8F, std::min(2 * mob.kind.radius, range));
}

float distance_to_target(const Mob& mob) { return glm::distance(mob.at, mob.senses().last_at); }

Vec2 target_forward(const Mob& mob) {
  return mob.world.bodies[mob.senses().target.slot].facing.forward_at(mob.now);
}

bool holds(const Mob& mob, const TacticRule& rule) {
  const float health = mob.stats().health / mob.stats().max_health;
  const float distance = distance_to_target(mob);
  if ((rule.health_below && health >= *rule.health_below) ||
      (rule.health_above && health <= *rule.health_above) ||
      (rule.distance_below && distance >= *rule.distance_below) ||
      (rule.distance_above && distance <= *rule.distance_above)) {
    return false;
  }
  if (rule.target_facing != TargetFacing::any &&
      (rule.target_facing == TargetFacing::away) != is_back_turned(mob.world, mob.slot)) {
    return false;
  }
  if (!rule.packmates_at_least && !rule.packmates_at_most) return true;
  const std::uint32_t packmates = count_packmates(mob.world, mob.slot);
  return packmates >= rule.packmates_at_least.value_or(0) &&
         packmates <= rule.packmates_at_most.value_or(packmates);
}

void choose_tactic(Mob& mob) {
  Behaviour& behaviour = mob.behaviour();
  const std::vector<TacticRule>& rules = mob.rules().tactics;
  const auto rule =
      std::ranges::find_if(rules, [&](const TacticRule& each) { return holds(mob, each); });
  const auto index = static_cast<std::int16_t>(rule != rules.end() ? rule - rules.begin() : -1);
  if (std::exchange(behaviour.rule, index) != index) drop_seek(behaviour);
  behaviour.tactic = rule != rules.end() ? rule->use : mob.rules().tactic;
  if (behaviour.tactic != Tactic::seek && wants_to_flee(mob.world, mob.slot)) {
    behaviour.tactic = Tactic::run;
  }
}

void face_target(Mob& mob) {
  const Vec2 toward = flat(mob.senses().last_at - mob.at);
  const float distance = glm::length(toward);
  if (distance > 0.05F &&
      glm::dot(toward, mob.body.facing.forward) < mob.kind.turn_cosine * distance) {
    turn_to(mob, yaw_of(toward));
  }
}

Goal run_at_target(const Mob& mob, float stop_short) {
  const Senses& senses = mob.senses();
  const float distance = distance_to_target(mob);
  // Out of range it makes up for any shift of a target that stands, or it would never get there.
  const bool is_stuck_short = mob.movement().has_arrived() && distance > stop_short * 1.2F;
  return {.to = senses.last_at,
          .speed = mob.rules().speed,
          .gait = Gait::run,
          .stop_short = senses.knows_where_target_is() ? stop_short : std::min(stop_short, 0.5F),
          .tolerance = is_stuck_short ? 0.05F : std::max(0.45F, 0.15F * distance),
          .strafing = senses.knows_where_target_is()};
}

void charge(Mob& mob, bool from_behind) {
  const float reach = striking_distance(mob);
  const Approach approach = mob.senses().knows_where_target_is()
                                ? approach_target(mob, reach, from_behind)
                                : Approach{reach};
  Goal goal = run_at_target(mob, approach.distance);
  goal.spot = approach.spot;
  const Vec3 velocity = mob.world.velocity_of(mob.world.bodies[mob.senses().target.slot]);
  const Vec2 toward = flat(goal.to - mob.at);
  // It keeps pace with a target that runs, but stands its ground against one that comes at it.
  if (goal.strafing && length_squared(velocity) > 1 && glm::dot(flat(velocity), toward) > 0) {
    goal.drift = velocity;
    if (!goal.spot) goal.spot = goal.to - lifted(unit_or(toward, Vec2(0)) * reach);
  }
  Movement& movement = mob.movement();
  // A crowd has pushed it out of its place.
  if (movement.has_arrived() && !movement.partial &&
      mob.now >= movement.stopped + mob.world.ticks(0.5F) &&
      !within(mob.at, movement.to, std::max(goal.stop_short * 1.2F, movement.shortfall) + 0.05F)) {
    movement.outdated = true;
  }
  go_to(mob, goal);
}

// It strikes only from more than `back_angle` round, unless walls leave no way there.
bool go_for_back(Mob& mob) {
  const Vec3 centre = mob.senses().last_at;
  const Vec2 forward = target_forward(mob);
  const Vec2 bearing = unit_or(flat(mob.at - centre), -forward);
  const float radius = mob.rules().back_distance;
  if (glm::dot(bearing, forward) < mob.kind.back_cosine) {
    charge(mob, true);
    return true;
  }
  const bool nearer_side = cross(forward, bearing) >= 0;
  const bool is_far = distance_to_target(mob) > 2 * radius;
  for (const bool side : {nearer_side, !nearer_side}) {
    const Vec2 flank = rotated(forward, {side ? 1 : -1, 0});
    if (!probe(mob, centre, centre + lifted(flank * (radius / 2))).reached) continue;
    const Vec3 aim =
        is_far ? centre + lifted(flank * radius) : point_round(centre, bearing, side, radius);
    Goal goal = run_at_target(mob, radius);
    goal.spot = probe(mob, centre, aim).end.at;
    goal.tolerance = std::min(goal.tolerance, radius / 4);
    go_to(mob, goal);
    return false;
  }
  charge(mob, false);
  return true;
}

// A biter attacks only while the target's back is turned.
bool bite(Mob& mob) {
  const bool back_turned = is_back_turned(mob.world, mob.slot);
  if (back_turned) {
    charge(mob, false);
  } else {
    keep_away(mob, mob.senses().last_at, mob.rules().run_distance, true);
  }
  return back_turned;
}

void keep_range(Mob& mob) {
  const ResolvedArchetype& kind = mob.kind;
  const float distance = distance_to_target(mob);
  const float margin = (kind.ranged_max - kind.ranged_min) / 4;
  const bool is_backing_off = mob.behaviour().has_destination && !mob.movement().has_arrived();
  if (distance > kind.ranged_max) {
    mob.behaviour().has_destination = false;
    go_to(mob, run_at_target(mob, kind.ranged_max - margin));
  } else if (distance < kind.ranged_min || is_backing_off) {
    keep_away(mob, mob.senses().last_at, kind.ranged_min + margin / 2, true);
  } else {
    // Through go_to, so that it still steps out of another archer.
    halt(mob);
    go_to(mob, {.to = mob.at, .speed = mob.rules().speed, .tolerance = 1, .strafing = true});
  }
}

// Moves by the tactic, and returns whether the mob may attack from where it is.
bool move_by_tactic(Mob& mob) {
  const Tactic tactic = mob.behaviour().tactic;
  if (tactic == Tactic::seek && run_seek(mob)) return false;
  if (tactic == Tactic::run || wants_to_flee(mob.world, mob.slot)) {
    keep_away(mob, mob.senses().last_at, mob.rules().run_distance, false);
    return false;
  }
  if (tactic == Tactic::bite) return bite(mob);
  // Neither a flank nor a shot can be chosen without seeing the target.
  if (mob.senses().knows_where_target_is()) {
    if (tactic == Tactic::back && mob.rules().speed > 0) return go_for_back(mob);
    if (tactic == Tactic::ranged &&
        (mob.senses().hold != Hold::forced || mob.eyes().ray_clear_to(mob.senses().target.slot))) {
      keep_range(mob);
      return true;
    }
  }
  charge(mob, false);
  return true;
}

// A mob that never moves needs no path, and neither does one that can strike from where it is.
void note_missing_path(Mob& mob, bool wants_to_close) {
  const Movement& movement = mob.movement();
  Behaviour& behaviour = mob.behaviour();
  if (movement.awaits_path) return;
  const bool falls_short = movement.shortfall > mob.rules().attack.range ||
                           (movement.partial && movement.travel != Travel::moving);
  if (wants_to_close && mob.rules().speed > 0 && falls_short &&
      !can_strike(mob, mob.rules().attack)) {
    behaviour.no_path_since = std::min(behaviour.no_path_since, mob.now);
  } else {
    behaviour.no_path_since = kNever;
    behaviour.targets_shunned = 0;
  }
}

// It finishes a short step into its place before it stops to strike.
bool is_settling(const Mob& mob) {
  const Movement& movement = mob.movement();
  return movement.travel == Travel::moving && !mob.kind.moved_by_host &&
         mob.world.velocity_of(mob.world.bodies[mob.senses().target.slot]) == Vec3(0) &&
         within(mob.at, movement.path.back().at, 0.15F * movement.speed);
}

// A chaser with nothing else to decide need not steer at every look, until it could be in reach.
void skip_steering(Mob& mob) {
  constexpr float kLongest = 0.2F;
  const Archetype& rules = mob.rules();
  if (mob.movement().travel != Travel::moving || mob.movement().hemmed_in || mob.is_delayed() ||
      !rules.tactics.empty() || !rules.skills.empty()) {
    return;
  }
  const Vec3 target_velocity = mob.world.velocity_of(mob.world.bodies[mob.senses().target.slot]);
  const float to_reach = std::max(distance_to_target(mob) - rules.attack.range, 0.F) /
                         (mob.movement().speed + glm::length(target_velocity));
  // A cooldown that ends sooner wakes it by a timer.
  const bool is_ready = ready_tick(mob.cooldowns(), rules.attack) <= mob.now;
  mob.schedule().skips_steering_until =
      mob.now + mob.world.ticks(is_ready ? std::min(to_reach, kLongest) : kLongest);
}

}  // namespace

bool is_back_turned(const WorldState& world, Slot slot) {
  const Senses& senses = world.senses[slot];
  const Vec2 forward = world.bodies[senses.target.slot].facing.forward_at(world.now);
  const Vec2 toward = unit_or(flat(senses.last_at - world.position_of(slot)), forward);
  return glm::dot(toward, forward) >= world.kind_of(slot).bite_cosine;
}

bool wants_to_flee(const WorldState& world, Slot slot) {
  const Archetype& rules = *world.kind_of(slot).rules;
  return rules.flee_health > 0 && rules.aggression_mode != AggressionMode::high &&
         world.stats[slot].health < rules.flee_health * world.stats[slot].max_health &&
         world.behaviours[slot].order() == nullptr;
}

std::uint32_t count_packmates(const WorldState& world, Slot slot) {
  std::uint32_t count = 0;
  world.for_each_packmate(slot, world.position_of(slot), world.kind_of(slot).rules->pack_radius,
                          [&](Slot) { ++count; });
  return count;
}

void fight(Mob& mob) {
  choose_tactic(mob);
  const Tactic tactic = mob.behaviour().tactic;
  const bool flees =
      tactic == Tactic::run || (tactic == Tactic::seek && wants_to_flee(mob.world, mob.slot));
  set_state(mob, flees ? MobState::flee : MobState::combat);
  if (mob.is_delayed()) return;

  // One that is in position strikes without first planning a move that it would not make.
  const bool is_plain = tactic == Tactic::simple && !is_settling(mob);
  if (is_plain && try_attack(mob)) {
    note_missing_path(mob, false);
    return;
  }
  const bool may_attack = move_by_tactic(mob);
  face_target(mob);
  note_missing_path(mob, may_attack);
  const bool is_backing_off = tactic == Tactic::ranged && mob.movement().travel == Travel::moving;
  if (may_attack && !is_plain && !is_settling(mob) && !is_backing_off) try_attack(mob);
  if (tactic == Tactic::simple) skip_steering(mob);
}

}  // namespace mobmind
