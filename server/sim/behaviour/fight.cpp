#include <algorithm>

#include "sim/behaviour/behaviour.h"
#include "sim/conditions/conditions.h"
#include "sim/entities/mob.h"

namespace mobmind {

namespace {

// It stops well inside its range, so that a small step does not dodge the blow.
float striking_distance(const Mob& mob) {
  const float range = mob.rules().attack.range;
  const float girths = mob.kind.girth + mob.world.girth_of(mob.target());
  const float touch = mob.kind.radius + mob.world.radius_of(mob.target());
  return std::max(range * 0.8F + girths, std::min(touch, range + girths));
}

bool wants_to_flee(const Mob& mob) {
  const Archetype& rules = mob.rules();
  return rules.flee_health > 0 && rules.aggression_mode != AggressionMode::high &&
         holds({mob.world, mob.slot}, Condition{.health_below = rules.flee_health}) &&
         mob.behaviour().order() == nullptr;
}

// These conditions do not come and go with each step, so a change in them counts at once.
bool holds_steadily(const Mob& mob, const TacticRule& rule) {
  const std::unique_ptr<Extras>& extras = mob.behaviour().extras;
  const bool has_been_there =
      rule.use == Tactic::seek && !rule.stay && extras && mob.now < extras->seek_again;
  if (has_been_there || !rule.when.is_about_health()) return !has_been_there;
  return holds({mob.world, mob.slot}, Condition{rule.when.health_below, rule.when.health_above});
}

bool applies(const Mob& mob, const TacticRule& rule) {
  return holds_steadily(mob, rule) && failing_key({mob.world, mob.slot}, rule.when).empty();
}

void choose_tactic(Mob& mob) {
  Behaviour& behaviour = mob.behaviour();
  const std::vector<TacticRule>& rules = mob.rules().tactics;
  // For a while after a change, only health can end an entry or put an earlier one in its place.
  const bool is_held = mob.now < behaviour.tactic_held_until && behaviour.rule >= 0 &&
                       holds_steadily(mob, rules[behaviour.rule]);
  const auto rule = std::ranges::find_if(rules, [&](const TacticRule& each) {
    if (!is_held) return applies(mob, each);
    return &each == &rules[behaviour.rule] || (each.when.is_about_health() && applies(mob, each));
  });
  const auto index = static_cast<std::int16_t>(rule != rules.end() ? rule - rules.begin() : -1);
  if (std::exchange(behaviour.rule, index) != index) {
    drop_seek(behaviour);
    behaviour.tactic_held_until = mob.now + mob.world.ticks(mob.rules().tactic_hold);
  }
  behaviour.tactic = rule != rules.end() ? rule->use : mob.rules().tactic;
  if (behaviour.tactic != Tactic::seek && wants_to_flee(mob)) {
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

// A mob may stand a little beyond where it meant to stop, but not so far that it cannot strike.
float slack_beyond(const Mob& mob, float stop_short) {
  const float girths = mob.kind.girth + mob.world.girth_of(mob.target());
  return stop_short + 0.2F * std::max(stop_short - girths, 0.F);
}

Goal run_at_target(const Mob& mob, float stop_short) {
  const Senses& senses = mob.senses();
  const float distance = mob.distance_to_target();
  // Out of range it makes up for any shift of a target that stands, or it would never get there.
  const bool is_stuck_short =
      mob.movement().has_arrived() && distance > slack_beyond(mob, stop_short);
  return {.to = senses.last_at,
          .speed = mob.rules().speed,
          .gait = Gait::run,
          .stop_short = senses.knows_where_target_is() ? stop_short : std::min(stop_short, 0.5F),
          .tolerance = is_stuck_short ? 0.05F : std::max(0.45F, 0.15F * distance),
          .strafing = senses.knows_where_target_is()};
}

void charge(Mob& mob, bool from_behind) {
  const float reach =
      striking_distance(mob) + (waits_its_turn(mob.world, mob.slot) ? kWaitingDistance : 0);
  // The few who have their turn go straight in, and leave the places to those who wait.
  const Approach approach =
      mob.senses().knows_where_target_is() && mob.attack_slot().turn_until == 0
          ? approach_target(mob, reach, from_behind)
          : Approach{reach, {}, is_target_cramped(mob)};
  Goal goal = run_at_target(mob, approach.distance);
  goal.spot = approach.spot;
  goal.queues = approach.queues;
  const Vec3 velocity = lifted(mob.world.course_of(mob.target()));
  const Vec2 toward = flat(goal.to - mob.at);
  // It keeps pace with a target that runs, but stands its ground against one that comes at it.
  if (goal.strafing && length_squared(velocity) > 0.25F && glm::dot(flat(velocity), toward) > 0) {
    goal.drift = velocity;
    if (!goal.spot) goal.spot = goal.to - lifted(unit_or(toward, Vec2(0)) * reach);
  }
  if (mob.behaviour().tactic == Tactic::ranged)
    mob.behaviour().stands_until = mob.now + mob.world.ticks(2);
  Movement& movement = mob.movement();
  // A crowd has pushed it out of its place.
  if (movement.has_arrived() && !movement.partial &&
      mob.now >= movement.stopped + mob.world.ticks(0.5F) &&
      !within(mob.at, movement.to,
              std::max(slack_beyond(mob, goal.stop_short), movement.shortfall) + 0.05F)) {
    movement.outdated = true;
  }
  go_to(mob, goal);
}

Intent decide(const Mob& mob) {
  const Tactic tactic = mob.behaviour().tactic;
  if (const bool is_hurt = wants_to_flee(mob); is_hurt || tactic == Tactic::run) {
    return {Move::run_away, is_hurt ? Motive::low_health : Motive::none, false,
            mob.rules().run_distance};
  }
  if (tactic != Tactic::ranged && waits_its_turn(mob.world, mob.slot))
    return {Move::charge, Motive::waits_its_turn};
  if (tactic == Tactic::bite) return bite(mob);
  // Neither a flank nor a shot can be chosen without seeing the target.
  const Senses& senses = mob.senses();
  if (!senses.knows_where_target_is()) return {Move::charge, Motive::target_hidden};
  if (tactic == Tactic::back && mob.rules().speed > 0) return go_for_back(mob);
  if (tactic == Tactic::ranged && is_within_reach(mob.world, mob.slot, senses.target.slot,
                                                  *mob.kind.best_skill, limits::kRange)) {
    return keep_range(mob);
  }
  return {Move::charge};
}

void move_as_intended(Mob& mob, const Intent& intent) {
  switch (intent.move) {
    case Move::charge:
    case Move::charge_from_behind:
      return charge(mob, intent.move == Move::charge_from_behind);
    case Move::circle: {
      Goal goal = run_at_target(mob, intent.distance);
      goal.spot = intent.spot;
      goal.tolerance = std::min(goal.tolerance, intent.distance / 4);
      return go_to(mob, goal);
    }
    case Move::approach:
      mob.behaviour().has_destination = false;
      return go_to(mob, run_at_target(mob, intent.distance));
    case Move::back_off:
    case Move::back_off_keeping_aim:
    case Move::run_away:
      return keep_away(mob, mob.senses().last_at, intent.distance, intent.move);
    case Move::stand:
      mob.behaviour().has_destination = false;
      // It goes through go_to, so that it still steps out of another archer.
      halt(mob);
      return go_to(mob,
                   {.to = mob.at, .speed = mob.rules().speed, .tolerance = 1, .strafing = true});
  }
}

// A mob that never moves needs no path, and neither does one that can strike from where it is.
void note_missing_path(Mob& mob, bool wants_to_close) {
  const Movement& movement = mob.movement();
  Behaviour& behaviour = mob.behaviour();
  if (movement.awaits_path) return;
  const Skill& skill = *mob.kind.best_skill;
  const float range = skill.range + mob.kind.girth + mob.world.girth_of(mob.target());
  const bool is_overhead = mob.senses().knows_where_target_is() &&
                           mob.world.altitude_of(mob.target()) > std::min(range, kArmsHeight);
  const bool falls_short = is_overhead || movement.shortfall > range ||
                           (movement.partial && movement.travel != Travel::moving);
  if (wants_to_close && mob.rules().speed > 0 && falls_short &&
      !is_within_reach(mob.world, mob.slot, mob.senses().target.slot, skill)) {
    behaviour.no_path_since = std::min(behaviour.no_path_since, mob.now);
  } else {
    behaviour.no_path_since = kNever;
    behaviour.targets_shunned = 0;
  }
}

// It finishes a short step into its place, and an archer one out of another, before it strikes.
bool is_settling(const Mob& mob) {
  const Movement& movement = mob.movement();
  if (movement.travel != Travel::moving || mob.kind.moved_by_host) return false;
  if (movement.steps_out && mob.behaviour().tactic == Tactic::ranged) return true;
  return mob.world.course_of(mob.target()) == Vec2(0) &&
         within(mob.at, movement.path.back().at, 0.15F * movement.speed);
}

// A chaser with nothing else to decide need not steer at every look, until it could be in reach.
void skip_steering(Mob& mob) {
  constexpr float kLongest = 0.2F;
  const Archetype& rules = mob.rules();
  if (mob.movement().travel != Travel::moving || mob.movement().hemmed_in || mob.is_delayed() ||
      !rules.tactics.empty()) {
    return;
  }
  const Vec2 target_velocity = mob.world.course_of(mob.target());
  const std::optional<float> ready_range = longest_ready_range(mob);
  const float range = ready_range.value_or(0) + mob.kind.girth + mob.world.girth_of(mob.target());
  const float to_reach = std::max(mob.distance_to_target() - range, 0.F) /
                         (mob.movement().speed + glm::length(target_velocity));
  // A cooldown that ends sooner wakes it by a timer.

  mob.schedule().skips_steering_until =
      mob.now + mob.world.ticks(ready_range ? std::min(to_reach, kLongest) : kLongest);
}

}  // namespace

void fight(Mob& mob) {
  choose_tactic(mob);
  const Tactic tactic = mob.behaviour().tactic;
  const bool flees = tactic == Tactic::run || (tactic == Tactic::seek && wants_to_flee(mob));
  set_state(mob, flees ? MobState::flee : MobState::combat);
  mind_turn(mob);
  const Intent intent = decide(mob);
  mob.behaviour().motive = intent.motive;
  if (mob.is_delayed()) {
    if (mob.signals().delay == Delay::windup && mob.rules().sight.tracks &&
        !mob.behaviour().holds_its_aim)
      face_target(mob);
    return;
  }

  // One that is in position strikes without first planning a move that it would not make.
  const bool is_plain = tactic == Tactic::simple && !is_settling(mob);
  if (is_plain && try_attack(mob)) {
    note_missing_path(mob, false);
    return;
  }
  const bool seeks =
      tactic == Tactic::seek && run_seek(mob, mob.rules().tactics[mob.behaviour().rule].tag);
  if (!seeks) move_as_intended(mob, intent);
  if (seeks && mob.behaviour().extras->seek != SeekState::done)
    keep_in_mind(mob, mob.senses().target, mob.senses().last_at);
  const bool may_attack = intent.may_attack && !seeks;
  face_target(mob);
  note_missing_path(mob, may_attack && intent.motive != Motive::waits_its_turn);
  if (may_attack && !is_settling(mob)) try_attack(mob);
  if (!intent.may_attack && !seeks) try_support(mob);
  if (tactic == Tactic::simple) skip_steering(mob);
}

}  // namespace mobmind
