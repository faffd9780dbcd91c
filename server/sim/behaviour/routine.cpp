#include <cmath>

#include "sim/behaviour/behaviour.h"
#include "sim/entities/mob.h"

namespace mobmind {

namespace {

// A patroller whose way is barred waits at least this long before it tries the next stop.
constexpr float kRetrySeconds = 1;

void wait_for(Mob& mob, float seconds) {
  Behaviour& behaviour = mob.behaviour();
  const Movement& movement = mob.movement();
  const double early = movement.stopped == mob.now ? movement.arrived_early : 0;
  behaviour.has_destination = false;
  behaviour.is_waiting = true;
  behaviour.wait_until = mob.now - early + static_cast<double>(seconds) * mob.world.tick_rate;
}

bool is_still_waiting(Mob& mob) {
  const Tick ends = round_up(std::max(mob.behaviour().wait_until - 1e-3, 0.0));
  if (!mob.behaviour().is_waiting || mob.now >= ends) return false;
  mob.wake_at(ends);
  return true;
}

void guard(Mob& mob) {
  const Behaviour& behaviour = mob.behaviour();
  constexpr float kAtItsPost = 0.1F;
  if (within(mob.at, behaviour.home, kAtItsPost)) {
    halt(mob);
  } else if (!travel_to(mob, {behaviour.home, mob.kind.walk_speed})) {
    return;
  }

  if (!mob.is_delayed()) turn_to(mob, behaviour.home_yaw);
}

// A straight stroll needs no path search, and stays inside the circle.
Vec3 pick_stroll(Mob& mob) {
  Random random(mob.world.seed, mob.body.id, mob.now, Purpose::wander);
  const float distance = mob.rules().wander_radius * std::sqrt(random.unit());
  const Vec3 aim = mob.behaviour().home + lifted(direction_of(random.between(0, 360)) * distance);
  const Walk walk = probe(mob, mob.at, aim);
  return walk.reached ? walk.end.at : glm::mix(mob.at, walk.end.at, 0.8F);
}

void wander(Mob& mob) {
  Behaviour& behaviour = mob.behaviour();
  if (mob.kind.walk_speed == 0) return halt(mob);
  Random random(mob.world.seed, mob.body.id, mob.now, Purpose::pause);
  const float pause = mob.rules().wander_pause;
  if (!behaviour.has_destination && !behaviour.is_waiting) wait_for(mob, random.between(0, pause));
  if (is_still_waiting(mob)) return;
  if (std::exchange(behaviour.is_waiting, false)) {
    behaviour.destination = pick_stroll(mob);
    behaviour.has_destination = true;
  }
  if (!travel_to(mob, {behaviour.destination, mob.kind.walk_speed})) return;
  wait_for(mob, random.between(0.5F, 1.5F) * pause);
  if (!is_still_waiting(mob)) mob.wake_at(mob.now + 1);
}

void head_for_next_stop(Extras& extras) {
  const auto count = static_cast<std::uint32_t>(extras.route->stops.size());
  if (extras.route->mode == RouteMode::once) {
    extras.has_finished_route = extras.stop + 1 == count;
    extras.stop = std::min(extras.stop + 1, count - 1);
    return;
  }
  if (extras.route->mode == RouteMode::loop || count < 2) {
    extras.stop = (extras.stop + 1) % count;
    return;
  }
  if (extras.stop == (extras.walks_back ? 0 : count - 1)) extras.walks_back = !extras.walks_back;
  extras.stop += extras.walks_back ? -1 : 1;
}

void honour_stop(Mob& mob, const RouteStop& stop) {
  Behaviour& behaviour = mob.behaviour();
  const Extras& extras = *behaviour.extras;
  if (stop.yaw) turn_to(mob, *stop.yaw);
  if (stop.then)
    mob.out.sequences.push_back(
        {.due = mob.now, .actions = stop.then, .self = mob.handle(), .ends_with_life = true});
  if (extras.has_finished_route || extras.route->mode != RouteMode::once)
    mob.raise(RuleTrigger::arrive);
  if (!extras.has_finished_route) return;
  // It guards the end of its route from now on.
  set_state(mob, MobState::idle);
  behaviour.home = mob.at;
  behaviour.home_yaw = stop.yaw.value_or(mob.yaw());
}

void patrol(Mob& mob) {
  Behaviour& behaviour = mob.behaviour();
  Extras& extras = *behaviour.extras;
  if (mob.kind.walk_speed == 0) return halt(mob);
  // A stop may lie where it stands, so it can pass more than one in a tick.
  constexpr int kMostStopsATick = 3;
  for (int passed = 0; passed < kMostStopsATick; ++passed) {
    if (is_still_waiting(mob)) return;
    const RouteStop& stop = extras.route->stops[extras.stop];
    Goal goal{.to = stop.at, .speed = mob.kind.walk_speed, .passes = stop.wait == 0};
    if (std::exchange(behaviour.is_waiting, false)) {
      goal.head_start = static_cast<float>(std::clamp(mob.now - behaviour.wait_until, 0.0, 2.0));
    }
    if (!travel_to(mob, goal)) return;
    const bool is_barred = mob.movement().partial;
    wait_for(mob, is_barred ? std::max(stop.wait, kRetrySeconds) : stop.wait);
    // A route that is walked once has an end to reach, so no stop of it is passed over.
    if (is_barred && extras.route->mode == RouteMode::once) break;
    head_for_next_stop(extras);
    if (!is_barred) honour_stop(mob, stop);
    if (extras.has_finished_route) return;
  }
  mob.wake_at(mob.now + mob.world.ticks(kRetrySeconds));
}

// It steps to the side, or on ahead where the way is too narrow for that.
Vec3 spot_out_of_the_way(const Mob& mob, const WayAsked& asked) {
  const float room = mob.kind.radius + asked.radius + 0.3F;
  const Vec2 side(asked.heading.y, -asked.heading.x);
  Vec3 from = mob.at;
  for (int step = 0; step < 4; ++step) {
    for (const float sign : {room, -room}) {
      if (const Walk walk = probe(mob, from, from + lifted(side * sign)); walk.reached)
        return walk.end.at;
    }
    from = follow_ground(mob, from, asked.heading, 1.5F);
  }
  return from;
}

bool keeps_out_of_the_way(Mob& mob) {
  Extras* extras = mob.behaviour().extras.get();
  if (extras == nullptr || mob.now >= extras->aside_until) return false;
  if (!extras->aside) {
    extras->aside = spot_out_of_the_way(mob, extras->way_asked);
    extras->aside_until +=
        mob.world.ticks(glm::distance(mob.at, *extras->aside) / mob.kind.walk_speed);
  }
  travel_to(mob, {*extras->aside, mob.kind.walk_speed});
  mob.wake_at(extras->aside_until);
  return true;
}

}  // namespace

RestBehaviour routine_of(const Behaviour& behaviour, const ResolvedArchetype& kind) {
  const RestBehaviour chosen = kind.rules->behaviour;
  const bool has_route =
      behaviour.extras && behaviour.extras->route && !behaviour.extras->has_finished_route;
  const bool has_leader = behaviour.extras && behaviour.extras->leader != kNoEntity;
  if (!kind.senses) return RestBehaviour::guard;
  if (has_leader &&
      (chosen == RestBehaviour::follow || !has_route || behaviour.extras->formation_place))
    return RestBehaviour::follow;
  if (has_route) return RestBehaviour::patrol;
  return chosen == RestBehaviour::wander ? chosen : RestBehaviour::guard;
}

MobState rest_state_of(RestBehaviour routine) {
  if (routine == RestBehaviour::patrol) return MobState::patrol;
  return routine == RestBehaviour::follow ? MobState::follow : MobState::idle;
}

void keep_routine(Mob& mob) {
  const RestBehaviour routine = routine_of(mob.behaviour(), mob.kind);
  set_state(mob, rest_state_of(routine));
  if (keeps_out_of_the_way(mob)) return;
  if (routine == RestBehaviour::guard) {
    guard(mob);
  } else if (routine == RestBehaviour::wander) {
    wander(mob);
  } else if (routine == RestBehaviour::patrol) {
    patrol(mob);
  } else if (const Body* leader = leader_of(mob)) {
    follow(mob, *leader);
  } else {
    halt(mob);
    mob.wake_at(mob.now + mob.world.ticks(0.5F));
  }
}

void stand_aside(WorldState& world, const WayAsked& asked) {
  constexpr float kSeconds = 2;
  // The crowd is sorted once a tick, so it may hold one who has gone since.
  if (world.bodies[asked.blocker].life != Life::alive) return;
  Behaviour& behaviour = world.behaviours[asked.blocker];
  const ResolvedArchetype& kind = world.kind_of(asked.blocker);
  if (!is_at_rest(behaviour.state) || !kind.senses || kind.walk_speed == 0 || kind.moved_by_host)
    return;
  Extras& extras = behaviour.edit_extras();
  if (world.now < extras.aside_until) return;
  extras.way_asked = asked;
  extras.aside.reset();
  extras.aside_until = world.now + world.ticks(kSeconds);
  request_think(world, asked.blocker);
}

}  // namespace mobmind
