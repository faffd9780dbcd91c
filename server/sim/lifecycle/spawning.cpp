#include "sim/lifecycle/spawning.h"

#include <algorithm>
#include <bit>

#include "core/limits.h"

namespace mobmind {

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
  if (mob.route) behaviour.edit_extras().route = mob.route;
  set_leader(world, slot, mob.leader);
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

void remove_entity(WorldState& world, Slot slot, Reason reason) {
  Body& body = world.bodies[slot];
  if (body.life == Life::dying) finish_deaths(world);
  if (body.life == Life::alive) {
    if (!body.is_player) {
      fall_silent(world, slot, reason);
      hand_over_route(world, slot);
      const std::uint32_t spawner = world.lineages[slot].spawner;
      if (spawner != kNoSpawner && world.spawners[spawner].setup.replaces_removed)
        order_replacement(world, slot);
    }
    world.grid.remove(slot, group_of(body));
  }
  body.life = Life::gone;
  world.crowd.file(world, slot);
  set_leader(world, slot, kNoEntity);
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
    if (const std::optional<Ground> ground = find_standing_ground(navmesh.uncut(), stop.at))
      stop.at = ground->at;
  }
  return std::make_shared<const Route>(std::move(route));
}

void enter_grid(WorldState& world, Slot slot) {
  const Cell cell = cell_at(world.position_of(slot));
  world.grid.insert(slot, group_of(world.bodies[slot]), cell);
  world.frame->crossings.push_back({slot, cell.x, cell.z});
  world.crowd.file(world, slot);
  if (world.is_watched(slot)) alert_walker(world, slot);
  wake_around(world, slot);
  wake(world, slot);
}

void update_cell(WorldState& world, Slot slot) {
  const Body& body = world.bodies[slot];
  const Cell cell = cell_at(body.position_at(world.now));
  if (cell == world.grid.cell_of(slot)) return world.crowd.file(world, slot);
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
