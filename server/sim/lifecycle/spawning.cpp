#include "sim/lifecycle/spawning.h"

#include <algorithm>
#include <bit>

#include "core/limits.h"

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

// Anywhere, or on ground that is joined to the spawner's centre and within its radius.
std::optional<Vec3> pick_ground(const WorldState& world, const SpawnerSetup& setup,
                                Random& random) {
  constexpr int kTries = 24;
  const NavMesh& navmesh = *world.kinds[setup.archetype].navmesh;
  const std::optional<Ground> centre =
      setup.at ? navmesh.locate(*setup.at, std::max(setup.radius, 1.F), 3) : std::nullopt;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    std::optional<Ground> ground;
    if (!setup.at) {
      ground = navmesh.random_ground(random);
    } else if (centre) {
      const Vec2 offset =
          direction_of(random.between(0, 360)) * (setup.radius * std::sqrt(random.unit()));
      ground = navmesh.locate(lifted(flat(*setup.at) + offset, centre->at.y), 0.01F,
                              2 + setup.radius / 2);
      if (ground && navmesh.island_of(*ground) != navmesh.island_of(*centre)) continue;
    }
    if (ground && !world.fixtures.door_between(raised(ground->at, 0.5F), raised(ground->at, 1))) {
      return ground->at;
    }
  }
  return centre ? std::optional(centre->at) : std::nullopt;
}

}  // namespace

bool has_room(const WorldState& world, std::size_t more) {
  return world.slots_by_id.size() + more <= limits::kEntities;
}

Slot take_slot(WorldState& world, EntityId id) {
  auto slot = static_cast<Slot>(world.bodies.size());
  if (world.free_slots.empty()) {
    world.for_each_block([](auto& block) { block.emplace_back(); });
    world.add_to_indices(slot);
  } else {
    slot = world.free_slots.back();
    world.free_slots.pop_back();
  }
  Body& body = world.bodies[slot];
  assert(body.life == Life::gone && !world.slots_by_id.contains(id));
  body.id = id;
  body.life = Life::alive;
  body.origin_tick = world.now;
  world.slots_by_id.emplace(id, slot);
  return slot;
}

Slot spawn_mob(WorldState& world, const NewMob& mob) {
  const ResolvedArchetype& kind = world.kinds[mob.archetype];
  const Archetype& rules = *kind.rules;
  const Slot slot = take_slot(world, mob.id != kNoEntity ? mob.id : world.next_server_id++);
  Body& body = world.bodies[slot];
  body.index = mob.archetype;
  body.faction = mob.faction.value_or(kind.faction);
  body.origin = mob.at;
  body.facing = Facing::fixed(mob.yaw);

  Stats& stats = world.stats[slot];
  stats.health = mob.health.value_or(rules.health);
  stats.max_health = std::max(stats.health, rules.health);
  stats.armour = rules.armour;
  Behaviour& behaviour = world.behaviours[slot];
  behaviour.home = mob.at;
  behaviour.home_yaw = body.facing.yaw;
  if (mob.route || mob.leader != kNoEntity) {
    behaviour.edit_extras().route = mob.route;
    behaviour.edit_extras().leader = mob.leader;
  }
  world.lineages[slot] = mob.lineage;
  ++world.mobs_by_rate[static_cast<std::size_t>(Rate::far)];

  world.emit(slot, event::Spawned{rules.name, mob.at, body.facing.yaw, rules.type,
                                  world.rules->factions[body.faction].name, stats.health,
                                  stats.max_health, rules.sight.radius, rules.sight.angle,
                                  rules.turn_rate, kind.radius, kind.clips[0]});
  enter_grid(world, slot);
  register_listener(world, slot);
  world.think_schedules[slot].asleep = kind.senses;
  wake(world, slot);
  if (routine_of(behaviour, kind) != RestBehaviour::guard || !rules.skills.empty())
    request_think(world, slot);
  return slot;
}

void add_spawner(WorldState& world, SpawnerSetup setup) {
  auto route = share_route(*world.kinds[setup.archetype].navmesh, std::exchange(setup.route, {}));
  world.spawners.push_back({std::move(setup), std::move(route)});
}

void spawn_from(WorldState& world, std::uint32_t index, std::uint32_t count) {
  Spawner& spawner = world.spawners[index];
  struct Pick {
    std::uint64_t order;
    Vec3 at;
    float yaw;
  };
  std::vector<Pick> picks;
  picks.reserve(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    Random random(world.seed, index, spawner.spawned++, Purpose::spawn);
    if (const std::optional<Vec3> at = pick_ground(world, spawner.setup, random)) {
      picks.push_back({z_order(cell_at(*at)), *at, random.between(0, 360)});
    }
  }
  // Neighbours in space become neighbours in memory, and mobs stay near their homes.
  std::ranges::stable_sort(picks, {}, &Pick::order);
  for (const Pick& pick : picks) {
    if (!has_room(world)) return;
    spawn_mob(world, {.archetype = spawner.setup.archetype,
                      .at = pick.at,
                      .yaw = pick.yaw,
                      .route = spawner.route,
                      .leader = spawner.setup.leader,
                      .lineage = {index}});
  }
}

void remove_entity(WorldState& world, Slot slot, Reason reason) {
  Body& body = world.bodies[slot];
  if (body.life == Life::dying) finish_deaths(world);
  if (body.life == Life::alive) {
    if (!body.is_player) fall_silent(world, slot, reason);
    world.grid.remove(slot, group_of(body));
  }
  body.life = Life::gone;
  shake_off_hunters(world, slot, reason);
  if (body.is_player) {
    world.emit(slot, event::PlayerLeft{body.origin});
    forget_player(world, slot);
  } else {
    world.emit(slot, event::Despawned{reason});
    --world.mobs_by_rate[static_cast<std::size_t>(Rate::far)];
  }
  world.slots_by_id.erase(body.id);
  world.schedule.thinks.book(slot, kNever);
  const std::uint32_t generation = body.generation;
  world.for_each_block([&](auto& block) { block[slot] = std::decay_t<decltype(block[slot])>(); });
  body.generation = generation + 1;
  world.vacated_slots.push_back(slot);
}

std::shared_ptr<const Route> share_route(const NavMesh& navmesh, Route route) {
  if (route.stops.empty()) return nullptr;
  for (RouteStop& stop : route.stops) {
    if (const std::optional<Ground> ground = find_standing_ground(navmesh, stop.at))
      stop.at = ground->at;
  }
  return std::make_shared<const Route>(std::move(route));
}

void enter_grid(WorldState& world, Slot slot) {
  const Cell cell = cell_at(world.position_of(slot));
  world.grid.insert(slot, group_of(world.bodies[slot]), cell);
  world.frame->crossings.push_back({slot, cell.x, cell.z});
  wake_around(world, slot);
  wake(world, slot);
}

void update_cell(WorldState& world, Slot slot) {
  const Body& body = world.bodies[slot];
  const Cell cell = cell_at(body.position_at(world.now));
  if (cell == world.grid.cell_of(slot)) return;
  if (body.stands()) {
    world.grid.remove(slot, group_of(body));
    enter_grid(world, slot);
  } else {
    // The dead are in no list, but a dead player still moves and looks on.
    world.grid.note_cell(slot, cell);
    world.frame->crossings.push_back({slot, cell.x, cell.z});
  }
}

void register_listener(WorldState& world, Slot slot) {
  const Body& body = world.bodies[slot];
  const ResolvedArchetype& kind = world.kind_of(slot);
  if (!kind.senses || kind.rules->hearing.radius == 0) return;
  world.keenest_hearing = std::max(world.keenest_hearing, kind.rules->hearing.radius);
  for (FactionMask heard = world.targets_of(body); heard != 0; heard &= heard - 1) {
    world.listeners[std::countr_zero(heard)] |= faction_bit(body.faction);
  }
}

void announce_profile(WorldState& world, Slot slot) {
  const Body& body = world.bodies[slot];
  event::ProfileChanged profile;
  if (!body.is_player) {
    const ResolvedArchetype& kind = world.kind_of(slot);
    const Archetype& rules = *kind.rules;
    profile = {rules.type, rules.sight.radius, rules.sight.angle, rules.turn_rate, kind.radius};
  }
  profile.faction = world.rules->factions[body.faction].name;
  profile.untargetable = body.untargetable;
  world.emit(slot, profile);
}

}  // namespace mobmind
