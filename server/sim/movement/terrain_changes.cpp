// Mobs near a change of the terrain heed it in the same tick. The rest do so when they next pass a
// corner or the edge of a cell, or are sent somewhere, which is always before they reach it.

#include "geometry/square_index.h"
#include "sim/entities/mob.h"
#include "sim/movement/movement.h"

namespace mobmind {

namespace {

// Ground this far above or below a mob's feet is its own floor.
constexpr float kOwnFloor = 0.5F;

bool is_free(const NavMesh& navmesh, Vec3 at) {
  return navmesh.locate(at, 0.01F, kOwnFloor).has_value();
}

// The way out is a straight walk over the ground as it would be without obstacles, so it passes no
// wall. It is the shortest, unless a wall stands there.
bool plan_way_out(Mob& mob, const Ground& from) {
  constexpr int kHeadings = 12;
  const NavMesh& navmesh = *mob.kind.navmesh;
  const auto leads_out = [&](Vec3 to) {
    thread_local std::vector<Waypoint> points;
    points.assign(1, {mob.at});
    if (!is_free(navmesh, navmesh.uncut().walk(from, to, mob.closed_doors(), &points).end.at))
      return false;
    mob.movement().path = points;
    return true;
  };
  const std::optional<Ground> nearest = navmesh.locate(from.at, limits::kObstacleSide, 1);
  if (nearest && leads_out(nearest->at)) return true;
  for (float distance = 0.5F; distance < 2 * limits::kObstacleSide; distance *= 1.5F) {
    for (int heading = 0; heading < kHeadings; ++heading) {
      const Vec2 direction = direction_of(360.F * static_cast<float>(heading) / kHeadings);
      if (leads_out(from.at + lifted(direction * distance))) return true;
    }
  }
  return false;
}

enum class Way : std::uint8_t { sound, dear, blocked };

Way inspect_way(const Mob& mob, std::uint32_t since) {
  const Movement& movement = mob.movement();
  if (movement.travel != Travel::moving && movement.travel != Travel::yielding) return Way::sound;
  Way way = Way::sound;
  Vec3 from = mob.at;
  for (std::size_t point = movement.leg + 1; point < movement.path.size(); ++point) {
    const Waypoint& next = movement.path[point];
    if (mob.world.terrain.has_closed_since(since, from, next.at)) {
      if (next.by != Traversal::walk) return Way::blocked;
      const Walk walk = probe(mob, from, next.at);
      if (!walk.reached) return Way::blocked;
      if (walk.dearest > 1) way = Way::dear;
    }
    from = next.at;
  }
  return way;
}

// A shorter way lies within the ellipse that has the mob and its goal as foci.
bool may_have_shortcut(const Mob& mob, std::uint32_t since) {
  const Movement& movement = mob.movement();
  if (!mob.signals().aggression || movement.travel != Travel::moving) return false;
  float length = 0;
  Vec3 at = mob.at;
  for (std::size_t point = movement.leg + 1; point < movement.path.size(); ++point) {
    length += glm::distance(flat(at), flat(movement.path[point].at));
    at = movement.path[point].at;
  }
  constexpr float kWorthSaving = 0.5F;
  const float straight = glm::distance(flat(mob.at), flat(at));
  if (length - straight < kWorthSaving) return false;
  const float half_width = std::sqrt(squared(length) - squared(straight)) / 2;
  return mob.world.terrain.has_opened_since(since, rect_between(mob.at, at).grown(half_width));
}

}  // namespace

bool has_way_opened(const Mob& mob, std::uint32_t version, Vec3 to) {
  constexpr float kDetour = 24;
  return mob.world.terrain.has_opened_since(version, rect_between(mob.at, to).grown(kDetour));
}

void look_for_door(Mob& mob, float metres) {
  constexpr float kKneeHeight = 0.5F;
  const Movement& movement = mob.movement();
  Vec3 from = mob.at;
  // A way may stop short of its goal, with the door between the two.
  for (std::size_t point = movement.leg + 1; point <= movement.path.size() && metres > 0; ++point) {
    const Vec3 next = point < movement.path.size() ? movement.path[point].at : movement.to;
    const float length = glm::distance(from, next);
    const Vec3 to = length > metres ? glm::mix(from, next, metres / length) : next;
    const std::optional<FixtureKey> screen =
        mob.world.fixtures.screen_between(raised(from, kKneeHeight), raised(to, kKneeHeight));
    if (screen && screen->kind == FixtureKind::door)
      return mob.out.doors_opened.push_back(screen->id);
    metres -= length;
    from = next;
  }
}

void open_door(WorldState& world, std::uint64_t id) {
  Door door = *world.fixtures.find_door(id);
  if (std::exchange(door.open, true)) return;
  world.fixtures.put_door(door);
  world.terrain.put(door);
  world.emit(announcement_of(door));
}

bool step_out(Mob& mob) {
  constexpr float kLeastSpeed = 4;
  constexpr float kMostSeconds = 0.4F;
  const NavMesh& navmesh = *mob.kind.navmesh;
  if (mob.world.terrain.version() == 0 || mob.kind.moved_by_host || mob.body.life != Life::alive)
    return false;
  const std::optional<Ground> ground = navmesh.uncut().locate(mob.at, 0.3F, kOwnFloor);
  if (!ground || is_free(navmesh, ground->at)) return false;

  Movement& movement = mob.movement();
  const bool was_pushed = movement.travel == Travel::moving && movement.gait == Gait::pushed;
  movement.terrain_version = mob.world.terrain.version();
  if (!plan_way_out(mob, *ground)) {
    // It is walled in, so it is put on the nearest ground, if the obstacles have left any.
    const std::optional<Ground> nearest = navmesh.locate(mob.at, limits::kRange, limits::kRange);
    stop_trajectory(mob, Travel::none);
    if (nearest) place_mob(mob, nearest->at, std::nullopt);
    mob.wake_now();
    return true;
  }
  movement.to = movement.aim = movement.path.back().at;
  movement.leg = movement.sidestep = 0;
  movement.awaits_path = movement.partial = false;
  movement.wanted_speed = movement.pace =
      std::max({kLeastSpeed, glm::distance(mob.at, movement.to) / kMostSeconds,
                was_pushed ? movement.speed : 0});
  movement.wanted_gait = Gait::pushed;
  movement.wanted_strafing = true;
  begin_trajectory(mob, movement.pace);
  return true;
}

void heed_terrain(Mob& mob) {
  constexpr float kRetrySeconds = 2;
  constexpr float kNoticeableShortfall = 0.1F;
  Movement& movement = mob.movement();
  const Terrain& terrain = mob.world.terrain;
  if (movement.terrain_version == terrain.version() || movement.is_on_link() ||
      mob.body.life != Life::alive)
    return;
  const std::uint32_t since = std::exchange(movement.terrain_version, terrain.version());
  if (terrain.has_closed_since(since, mob.at, mob.at) && step_out(mob)) return;
  if (movement.travel == Travel::none) return;

  const Way way = inspect_way(mob, since);
  if (way == Way::blocked) {
    stop_trajectory(mob, Travel::none);
    return mob.wake_now();
  }
  const bool falls_short = movement.partial || movement.shortfall > kNoticeableShortfall;
  if (way == Way::dear || may_have_shortcut(mob, since) ||
      (falls_short && has_way_opened(mob, since, movement.to))) {
    movement.outdated = true;
    mob.wake_now();
  } else if (movement.partial && terrain.has_opened_anywhere_since(since)) {
    movement.retry_at = std::min(movement.retry_at, mob.now + mob.world.ticks(kRetrySeconds));
  }
}

}  // namespace mobmind
