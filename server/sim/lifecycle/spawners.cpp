// A spawner keeps a number of mobs alive, on ground that it picks at random.

#include <algorithm>

#include "sim/lifecycle/spawning.h"
#include "sim/movement/neighbours.h"

namespace mobmind {

namespace {

// Interleaves the bits of a cell's coordinates, so that near cells get near numbers.
std::uint64_t z_order(Cell cell) {
  const auto spread = [](std::int32_t value) {
    std::uint64_t bits = static_cast<std::uint32_t>(value + (1 << 20));
    bits = (bits | bits << 16) & 0x0000FFFF0000FFFF;
    bits = (bits | bits << 8) & 0x00FF00FF00FF00FF;
    bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0F;
    bits = (bits | bits << 2) & 0x3333333333333333;
    return (bits | bits << 1) & 0x5555555555555555;
  };
  return spread(cell.x) | spread(cell.z) << 1;
}

// This says whether one could walk there from the centre without leaving the spawner's area.
bool is_connected(const NavMesh& navmesh, const SpawnerSetup& setup, const Ground& centre,
                  const Ground& spot) {
  // In a wider area a path for each mob would take too long, and an island is near enough.
  constexpr float kWidestChecked = 64;
  if (navmesh.island_of(spot) != navmesh.island_of(centre)) return false;
  if (!setup.connected || setup.radius > kWidestChecked) return true;
  const Walk walk = navmesh.walk(centre, spot.at, {});
  if (walk.reached && within(walk.end.at, spot.at, 0.5F)) return true;
  thread_local std::vector<Waypoint> points;
  return navmesh.find_path(centre, spot, {}, points).status == PathStatus::complete &&
         std::ranges::all_of(points, [&](const Waypoint& point) {
           return length_squared(flat(point.at - *setup.at)) <= squared(setup.radius + 0.01F);
         });
}

bool is_near_player(const WorldState& world, Vec3 at, float range) {
  bool is_near = false;
  if (range == 0) return false;
  world.grid.for_each_near(at, range, players_of(kAllFactions), [&](Slot slot) {
    is_near |= within(at, world.position_of(slot), range);
  });
  return is_near;
}

// With `must_be_free`, it finds nothing rather than a spot where someone stands.
std::optional<Vec3> pick_ground(const WorldState& world, const SpawnerSetup& setup,
                                ArchetypeIndex archetype, Random& random, bool must_be_free) {
  constexpr int kTries = 24;
  const ResolvedArchetype& kind = world.kinds[archetype];
  const NavMesh& navmesh = *kind.navmesh;
  const std::optional<Ground> centre =
      setup.at ? navmesh.uncut().locate(*setup.at, std::max(setup.radius, 1.F), 3) : std::nullopt;
  const auto is_barred = [&](Vec3 at) {
    return world.is_hostile(kind, kind.faction) && world.fixtures.is_safe(at);
  };
  for (int attempt = 0; attempt < kTries; ++attempt) {
    std::optional<Ground> ground;
    if (!setup.at) {
      ground = navmesh.random_ground(random);
    } else if (centre) {
      const Vec2 offset =
          direction_of(random.between(0, 360)) * (setup.radius * std::sqrt(random.unit()));
      ground = navmesh.locate(lifted(flat(*setup.at) + offset, centre->at.y), 0.01F,
                              2 + setup.radius / 2);
    }
    if (ground && !is_near_player(world, ground->at, setup.away_from_players) &&
        !(must_be_free && is_occupied(world, ground->at, kind.radius)) &&
        !world.fixtures.screen_between(raised(ground->at, 0.5F), raised(ground->at, 1)) &&
        !is_barred(ground->at) &&
        (!centre || is_connected(navmesh.uncut(), setup, *centre, navmesh.uncut_ground(*ground)))) {
      return ground->at;
    }
  }
  if (!centre || must_be_free) return std::nullopt;
  const std::optional<Ground> nearest = navmesh.locate(centre->at, std::max(setup.radius, 1.F));
  return nearest && !is_barred(nearest->at) &&
                 !is_near_player(world, centre->at, setup.away_from_players)
             ? std::optional(nearest->at)
             : std::nullopt;
}

}  // namespace

void add_spawner(WorldState& world, SpawnerSetup setup) {
  auto route = share_route(*world.kinds[setup.archetype].navmesh, std::exchange(setup.route, {}));
  world.spawners.push_back({std::move(setup), std::move(route)});
}

Vec3 free_ground_near(const WorldState& world, ArchetypeIndex archetype, Vec3 at, float radius,
                      Random& random) {
  return pick_ground(world, {.at = at, .radius = radius}, archetype, random, true).value_or(at);
}

ArchetypeIndex pick_archetype(const WorldState& world,
                              const std::vector<WeightedArchetype>& weights, ArchetypeIndex usual,
                              Random& random) {
  if (weights.empty()) return usual;
  const WeightedArchetype* entry =
      pick_by_weight(random, weights, [](const WeightedArchetype& each) { return each.weight; });
  const Archetype* archetype =
      entry != nullptr ? find_named(world.rules->archetypes, entry->archetype) : nullptr;
  return archetype != nullptr
             ? static_cast<ArchetypeIndex>(archetype - world.rules->archetypes.data())
             : usual;
}

void fill_spawner(WorldState& world, std::uint32_t index, std::uint32_t most) {
  Spawner& spawner = world.spawners[index];
  const SpawnerSetup& setup = spawner.setup;
  std::uint32_t count =
      setup.on ? std::min(most, setup.count - std::min(spawner.alive, setup.count)) : 0;
  struct Birthplace {
    std::uint64_t order;
    Vec3 at;
    float yaw;
    Random random;
    ArchetypeIndex archetype;
  };
  std::vector<Birthplace> picks;
  picks.reserve(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    Random random(world.seed, index, spawner.spawned++, Purpose::spawn);
    const ArchetypeIndex archetype = pick_archetype(world, setup.weights, setup.archetype, random);
    if (const std::optional<Vec3> at = pick_ground(world, setup, archetype, random, false)) {
      picks.push_back({z_order(cell_at(*at)), *at, random.between(0, 360), random, archetype});
    }
  }
  // Neighbours in space become neighbours in memory, and mobs stay near their homes.
  std::ranges::stable_sort(picks, {}, &Birthplace::order);
  // An area that has once been found full is not searched again.
  bool has_free_ground = true;
  for (Birthplace& pick : picks) {
    if (!has_room(world)) break;
    if (has_free_ground && is_occupied(world, pick.at, world.kinds[pick.archetype].radius)) {
      const std::optional<Vec3> free = pick_ground(world, setup, pick.archetype, pick.random, true);
      has_free_ground = free.has_value();
      pick.at = free.value_or(pick.at);
    }
    spawn_mob(world, {.archetype = pick.archetype,
                      .at = pick.at,
                      .yaw = pick.yaw,
                      .route = spawner.route,
                      .leader = setup.leader,
                      .lineage = {index},
                      .traits = traits_for(world, setup.group, setup.owner, setup.multiply),
                      .annotation = setup.annotation,
                      .grace = setup.grace});
    ++spawner.alive;
    --count;
  }
  // Those for whom there was no room are tried again.
  constexpr float kRetrySeconds = 2;
  for (; count > 0; --count)
    add_death_timer(world, {.tick = world.now + world.ticks(kRetrySeconds), .spawner = index});
}

void fill_spawners(WorldState& world) {
  if (!std::exchange(world.has_spawners_to_fill, false)) return;
  auto budget = static_cast<std::uint32_t>(limits::kRespawnsPerTick);
  for (std::uint32_t index = 0; index < world.spawners.size(); ++index) {
    Spawner& spawner = world.spawners[index];
    if (!spawner.is_filling) continue;
    const std::uint32_t before = spawner.alive;
    const std::uint32_t lacking =
        spawner.setup.on ? spawner.setup.count - std::min(before, spawner.setup.count) : 0;
    const std::uint32_t tried = std::min(lacking, budget);
    fill_spawner(world, index, tried);
    budget -= tried;
    // One that finds no room is left to its timers.
    spawner.is_filling = tried < lacking && (tried == 0 || spawner.alive > before);
    world.has_spawners_to_fill |= spawner.is_filling;
  }
}

void order_replacement(WorldState& world, Slot slot, bool is_replaced) {
  // A revived mob has been replaced already, and is not replaced twice.
  const std::uint32_t spawner = std::exchange(world.lineages[slot].spawner, kNoSpawner);
  if (spawner == kNoSpawner) return;
  --world.spawners[spawner].alive;
  if (!is_replaced || world.spawners[spawner].setup.respawn == 0) return;
  add_death_timer(world, {world.now + world.ticks(world.spawners[spawner].setup.respawn),
                          world.bodies[slot].id,
                          {},
                          spawner});
}

}  // namespace mobmind
