// A mob goes to where it last knew of someone. The first to come takes that spot, and all then
// spread over the places nearby that cannot be seen from it.

#include "sim/behaviour/behaviour.h"
#include "sim/entities/chance.h"
#include "sim/entities/mob.h"

namespace mobmind {

namespace {

constexpr float kLookAboutSeconds = 1.5F;

// This is how far the place lies from the nearest that another searcher has taken.
float room_at(const WorldState& world, Vec3 at) {
  float room = limits::kRange;
  for (const SearchClaim& claim : world.search_claims)
    room = std::min(room, glm::distance(at, claim.at));
  return room;
}

struct SearchPlace {
  bool is_hidden;
  float worth;
  Ground ground;
};

// The list lasts until the next call.
const std::vector<SearchPlace>& places_round(const WorldState& world, Slot slot,
                                             const Ground& centre) {
  constexpr int kBearings = 12;
  constexpr float kApart = 2.5F;
  const ResolvedArchetype& kind = world.kind_of(slot);
  const Vec3 from = world.position_of(slot);
  const Vec2 course = unit_or(world.senses[slot].last_course, Vec2(0));
  thread_local std::vector<SearchPlace> places;
  places.clear();
  for (int index = 0; index < 2 * kBearings; ++index) {
    const Vec2 bearing = direction_of(180.F * static_cast<float>(index) / kBearings);
    const float radius = kind.rules->search_radius / (index % 2 == 0 ? 2.F : 1.F);
    const std::optional<Ground> ground =
        kind.navmesh->locate(centre.at + lifted(bearing * radius), 1.5F, 1 + radius / 4);
    if (!ground || kind.navmesh->island_of(*ground) != kind.navmesh->island_of(centre)) continue;
    const float room = room_at(world, ground->at);
    if (room < kApart) continue;
    const auto sees_from = [&](Vec3 at) {
      return world.fixtures.line_clear(raised(at, kind.eye_height), raised(ground->at, 1),
                                       kind.blocked_by);
    };
    // It likes room from the others, a short way, and the way that the quarry was going.
    const float worth = std::min(room, radius) - glm::distance(from, ground->at) / 2 +
                        2 * glm::dot(bearing, course);
    const SearchPlace place{!sees_from(centre.at) && !sees_from(from), worth, *ground};
    const auto is_better = [](const SearchPlace& a, const SearchPlace& b) {
      return std::pair(a.is_hidden, a.worth) > std::pair(b.is_hidden, b.worth);
    };
    places.insert(std::upper_bound(places.begin(), places.end(), place, is_better), place);
  }
  return places;
}

std::optional<Vec3> choose_place(const WorldState& world, Slot slot, Vec3 spot,
                                 bool must_be_hidden) {
  constexpr std::size_t kMostPaths = 4;
  const ResolvedArchetype& kind = world.kind_of(slot);
  const std::optional<Ground> centre = kind.navmesh->locate(spot);
  if (!centre) return std::nullopt;
  std::size_t paths = 0;
  thread_local std::vector<Waypoint> points;
  for (const SearchPlace& place : places_round(world, slot, *centre)) {
    if ((must_be_hidden && !place.is_hidden) || (place.is_hidden && ++paths > kMostPaths)) continue;
    if (!place.is_hidden) {
      if (kind.navmesh->walk(*centre, place.ground.at, world.closed_to(world.bodies[slot])).reached)
        return place.ground.at;
      continue;
    }
    // The far side of a long wall is hidden too, but nobody can have got there.
    const PathResult path =
        kind.navmesh->find_path(*centre, place.ground, world.barred_to(world.bodies[slot]), points);
    if (path.status == PathStatus::complete && path.length <= 2 * kind.rules->search_radius)
      return place.ground.at;
  }
  return std::nullopt;
}

// This returns whether it has got there.
bool go_to_place(Mob& mob) {
  Behaviour& behaviour = mob.behaviour();
  Extras& extras = *behaviour.extras;
  const Vec2 toward = flat(behaviour.destination - mob.at);
  if (!behaviour.is_waiting && mob.now < extras.search_moves_on) {
    halt(mob);
    if (length_squared(toward) > 0.01F) turn_to(mob, yaw_of(toward));
    mob.wake_at(extras.search_moves_on);
    return false;
  }
  // A chaser keeps running. Searchers stop short of the spot, so that they do not jostle for it.
  const bool runs = behaviour.has_fought && mob.rules().pursuit > 0;
  const bool is_there =
      travel_to(mob, {behaviour.destination, runs ? mob.rules().speed : mob.kind.walk_speed,
                      runs ? Gait::run : Gait::walk, 0.4F});
  // One that is there already may still have had to step out of another.
  if (behaviour.is_waiting) return true;
  // A crowd that stands round the spot is as near as it will get.
  if (!is_there && !is_stranded(mob, 2)) return false;
  if (!is_there) behaviour.destination = mob.at;
  behaviour.is_waiting = true;
  extras.search_ends = std::min(extras.search_ends, mob.now + mob.kind.memory_ticks);
  extras.search_moves_on = mob.now + mob.world.ticks(kLookAboutSeconds);
  if (length_squared(toward) > 0.01F) turn_to(mob, yaw_of(toward));
  return true;
}

bool may_roam(const Mob& mob) {
  return mob.rules().search_radius > 0 && mob.kind.walk_speed > 0 && !mob.senses().target;
}

}  // namespace

void begin_search(Mob& mob, Vec3 at) {
  Behaviour& behaviour = mob.behaviour();
  Extras& extras = behaviour.edit_extras();
  const bool was_searching = behaviour.state == MobState::search;
  if (was_searching && within(at, extras.search_centre, 0.5F) &&
      behaviour.destination == extras.search_centre) {
    if (extras.search_ends != kNever) extras.search_ends = mob.now + mob.kind.memory_ticks;
    return;
  }
  // One that has only grown suspicious stops and turns before it goes.
  constexpr float kStartledSeconds = 1;
  const bool is_startled = mob.rules().sight.suspicious_at && is_at_rest(behaviour.state);
  if (!was_searching || behaviour.is_waiting)
    extras.search_moves_on = is_startled ? mob.now + mob.world.ticks(kStartledSeconds) : 0;
  set_state(mob, MobState::search);
  behaviour.destination = extras.search_centre = at;
  behaviour.is_waiting = false;
  extras.search_ends = kNever;
  if (!was_searching && may_roam(mob)) mob.out.search_claims.push_back(mob.slot);
}

void search(Mob& mob) {
  Behaviour& behaviour = mob.behaviour();
  Extras& extras = *behaviour.extras;
  if (mob.now >= extras.search_ends && !mob.senses().target)
    return set_state(mob, MobState::return_);
  const bool is_there = go_to_place(mob);
  if (extras.search_ends != kNever) mob.wake_at(std::max(extras.search_ends, mob.now + 1));
  if (!is_there) return;
  const Tick second = mob.world.ticks(1);
  const Tick waited = mob.now + mob.kind.memory_ticks - extras.search_ends;
  if (waited > 0 && waited % second == 0 && mob.now >= mob.body.facing.turn_ends) {
    Random random(mob.world.seed, mob.body.id, Purpose::search);
    turn_to(mob, mob.yaw() + (random.chance(0.5F) ? 90.F : -90.F));
  }
  if (mob.now >= extras.search_moves_on && may_roam(mob)) {
    extras.search_moves_on = mob.now + 2 * mob.world.ticks(kLookAboutSeconds);
    mob.out.search_claims.push_back(mob.slot);
  }
  if (may_roam(mob)) mob.wake_at(extras.search_moves_on);
  mob.wake_at(mob.now + second - waited % second);
}

void grant_search_place(WorldState& world, Slot slot) {
  constexpr std::size_t kMostClaims = 256;
  constexpr float kClaimSeconds = 8;
  Behaviour& behaviour = world.behaviours[slot];
  if (behaviour.state != MobState::search || world.search_budget <= 0) return;
  --world.search_budget;
  std::erase_if(world.search_claims,
                [&](const SearchClaim& claim) { return claim.until <= world.now; });
  const Vec3 centre = behaviour.extras->search_centre;
  const bool is_first = !behaviour.is_waiting && room_at(world, centre) > 2;
  const std::optional<Vec3> place =
      is_first ? centre : choose_place(world, slot, centre, behaviour.is_waiting);
  if (!place) return;
  if (world.search_claims.size() == kMostClaims)
    world.search_claims.erase(world.search_claims.begin());
  world.search_claims.push_back(
      {*place, world.now + world.ticks(is_first ? kClaimSeconds / 4 : kClaimSeconds)});
  if (is_first) return;
  if (std::exchange(behaviour.is_waiting, false)) behaviour.extras->search_moves_on = 0;
  behaviour.destination = *place;
  request_think(world, slot);
}

}  // namespace mobmind
