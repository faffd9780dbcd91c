// A follower keeps up with its leader, and takes over from one that has gone.

#include "sim/entities/mob.h"

namespace mobmind {

namespace {

// A follower waits no longer than this for a way to its leader.
constexpr float kLostSeconds = 3;

// It appears behind its leader, if there is ground there.
bool rejoin(Mob& mob, const Body& leader, float distance) {
  const std::optional<Ground> ground =
      find_standing_ground(*mob.kind.navmesh, mob.world.ground_of(leader));
  if (!ground || mob.kind.moved_by_host || mob.movement().is_on_link()) return false;
  place_mob(mob, follow_ground(mob, ground->at, -leader.facing.forward_at(mob.now), distance),
            std::nullopt);
  return true;
}

// It walks while that is enough, and does not change gait at every step.
bool must_run(const Mob& mob, float lag, float leaders_speed) {
  const bool is_running =
      mob.movement().travel == Travel::moving && mob.movement().wanted_gait == Gait::run;
  return lag > (is_running ? 0.5F : 3.F) ||
         leaders_speed > mob.kind.walk_speed * (is_running ? 1.02F : 1.1F);
}

// Where a wall takes its place, it keeps as near to that as the ground lets it.
std::optional<Vec3> place_in_formation(const Mob& mob, const Body& leader) {
  const Extras* extras = mob.behaviour().extras.get();
  if (extras == nullptr || !extras->formation_place || extras->leader != leader.id)
    return std::nullopt;
  const Vec2 forward = leader.facing.forward_at(mob.now);
  const Vec2 offset = Vec2(-forward.y, forward.x) * extras->formation_place->x -
                      forward * extras->formation_place->y;
  const Vec3 at = mob.world.ground_of(leader);
  return probe(mob, at, at + lifted(offset)).end.at;
}

// The outer wing of a turn has farther to go, so it walks a little faster than its leader.
void keep_place(Mob& mob, const Body& leader, Goal& goal) {
  const Vec2 course = mob.world.course_of(leader);
  goal.tolerance = 0.3F;
  if (course != Vec2(0)) {
    goal.speed =
        std::max(goal.speed, std::min(1.5F * glm::length(course), 1.5F * mob.rules().speed));
    goal.spot = goal.to;
    goal.drift = lifted(course);
  } else if (mob.movement().has_arrived()) {
    turn_to(mob, leader.facing.yaw);
  }
}

}  // namespace

const Body* leader_of(const Mob& mob) {
  if (routine_of(mob.behaviour(), mob.kind) != RestBehaviour::follow) return nullptr;
  const Body* leader = mob.world.find(mob.world.handle_for(mob.behaviour().extras->leader));
  return leader != nullptr && leader->stands() ? leader : nullptr;
}

bool follow(Mob& mob, const Body& leader) {
  const Archetype& rules = mob.rules();
  const std::optional<Vec3> place = place_in_formation(mob, leader);
  const Vec3 at = place.value_or(mob.world.ground_of(leader));
  const float distance = glm::distance(mob.at, at);
  const float wanted =
      place ? 0 : rules.follow_distance + mob.kind.girth + mob.world.girth_of(leader);
  const float lag = distance - wanted;
  mob.wake_at(mob.now + mob.world.ticks(0.2F));
  const bool keeps_up = rules.keeps_up && rules.speed > 0;
  const bool is_left_behind = lag > rules.leash && mob.behaviour().order() == nullptr;
  if (keeps_up && (is_left_behind || (lag > 1 && is_stranded(mob, kLostSeconds))) &&
      rejoin(mob, leader, wanted))
    return true;

  Goal goal{at, mob.kind.walk_speed, Gait::walk, wanted, std::max(0.4F, 0.15F * distance)};
  const Vec2 course = mob.world.course_of(leader);
  const Vec2 toward = unit_or(flat(at - mob.at), Vec2(0));
  if (keeps_up && must_run(mob, lag, glm::length(course))) {
    goal.speed = std::max(rules.speed, goal.speed);
    goal.gait = Gait::run;
  }
  if (lag > -goal.tolerance && glm::dot(course, toward) > 0.2F) {
    goal.spot = at - lifted(toward * wanted);
    goal.drift = lifted(course);
  }
  if (place) keep_place(mob, leader, goal);
  travel_to(mob, goal);
  return lag <= 1.5F || (!keeps_up && mob.movement().has_arrived());
}

void set_leader(WorldState& world, Slot slot, EntityId leader) {
  Behaviour& behaviour = world.behaviours[slot];
  if (!behaviour.extras && leader == kNoEntity) return;
  world.followers.erase({std::exchange(behaviour.edit_extras().leader, leader), slot});
  if (leader != kNoEntity) world.followers.emplace(leader, slot);
}

void hand_over_route(WorldState& world, Slot leader) {
  const std::unique_ptr<Extras>& old = world.behaviours[leader].extras;
  if (!old || !old->route) return;
  std::vector<Slot> squad;
  world.for_each_follower(world.bodies[leader].id, [&](Slot slot) { squad.push_back(slot); });
  if (squad.empty()) return;
  const Slot heir = std::ranges::min(squad, {}, [&](Slot slot) { return world.bodies[slot].id; });
  Extras& extras = *world.behaviours[heir].extras;
  extras.route = old->route;
  extras.stop = old->stop;
  extras.walks_back = old->walks_back;
  extras.has_finished_route = old->has_finished_route;
  const bool was_at_rest = is_at_rest(world.behaviours[heir].state);
  world.behaviours[heir].home =
      was_at_rest ? world.position_of(heir) : world.behaviours[leader].home;
  for (const Slot slot : squad) {
    set_leader(world, slot, slot == heir ? kNoEntity : world.bodies[heir].id);
    request_think(world, slot);
  }
}

}  // namespace mobmind
