#include "sim/lifecycle/spawning.h"

#include <algorithm>
#include <bit>

#include "core/limits.h"
#include "sim/lifecycle/belonging.h"
#include "sim/lifecycle/modes.h"

namespace mobmind {

namespace {

void take_traits(WorldState& world, Slot slot, const Traits& given) {
  if (given.group.empty() && given.owner == kNoEntity && given.own == Multipliers() &&
      given.set_by_command == Multipliers())
    return;
  Traits& traits = edit_traits(world, slot) = given;
  traits.total = product_of(product_of(world.multiply, traits.own), traits.set_by_command);
  world.has_sight_multipliers |= traits.total.sight != 1;
  if (const RuleHolder* group = world.group_with(slot);
      group != nullptr && group->members.size() >= 2 * limits::kGroupMembers)
    traits.group = {};
  // An owner needs traits of its own to hear of its fights.
  if (const Handle owner = world.handle_for(traits.owner)) edit_traits(world, owner.slot);
}

// The server's ids rise, so the lowest is usually the pet that left longest ago.
void remember_owner(WorldState& world, EntityId id) {
  constexpr std::size_t kRememberedPets = 16'384;
  const EntityId credited = credited_for(world, id);
  const Body* owner = world.find(world.handle_for(credited));
  world.former_owners.erase(id);
  if (credited == id || (owner != nullptr && !owner->is_player)) return;
  if (world.former_owners.size() == kRememberedPets)
    world.former_owners.erase(world.former_owners.begin());
  world.former_owners.emplace(id, credited);
}

}  // namespace

Traits traits_for(const WorldState& world, std::string_view group, EntityId owner,
                  const Multipliers& multiply) {
  const RuleHolder* holder = world.find_group(group);
  return {.group = holder != nullptr ? holder->name : Name(), .owner = owner, .own = multiply};
}

bool has_room(const WorldState& world, std::size_t more) {
  return world.slots_by_id.size() + more <= world.max_entities;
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
  const Archetype& archetype = world.rules->archetypes[mob.archetype];
  const ArchetypeIndex index =
      find_mode(*world.rules, mob.archetype, mob.mode.value_or(archetype.first_mode).text())
          .value_or(mob.archetype);
  const ResolvedArchetype& kind = world.kinds[index];
  const Archetype& rules = *kind.rules;
  const Slot slot = take_slot(world, mob.id != kNoEntity ? mob.id : world.next_server_id++);
  Body& body = world.bodies[slot];
  body.index = index;
  body.hidden = rules.hidden;
  body.faction = mob.faction.value_or(kind.faction);
  body.origin = mob.at;
  body.facing = Facing::fixed(mob.yaw);

  Stats& stats = world.stats[slot];
  take_traits(world, slot, mob.traits);
  const Multipliers& multiply = world.multipliers_of(slot);
  stats.health = mob.health.value_or(rules.health * multiply.health);
  stats.max_health = std::max(stats.health, rules.health * multiply.health);
  stats.speed_factor = multiply.speed;
  if (mob.grace > 0) world.senses[slot].grace_until = world.now + world.ticks(mob.grace);
  stats.armour = rules.armour;
  Behaviour& behaviour = world.behaviours[slot];
  behaviour.home = mob.at;
  behaviour.home_yaw = body.facing.yaw;
  if (mob.route) behaviour.edit_extras().route = mob.route;
  // A pet with nothing else to do follows its owner.
  set_leader(
      world, slot,
      mob.leader != kNoEntity || mob.route || mob.traits.is_summon ? mob.leader : mob.traits.owner);
  world.lineages[slot] = mob.lineage;
  const auto& [label, visible_to] = mob.annotation;
  body.is_private = !visible_to.empty();
  if (body.is_private || !label.empty()) world.annotations[body.id] = mob.annotation;
  ++world.mobs_by_rate[static_cast<std::size_t>(Rate::far)];

  const event::ProfileChanged profile = profile_of(world, slot);
  world.emit(slot, event::Spawned{rules.name, mob.at, body.facing.yaw, rules.type,
                                  world.rules->factions[body.faction].name, stats.health,
                                  stats.max_health, profile.sight_radius, profile.sight_angle,
                                  profile.turn_rate, profile.radius, kind.clips[0], rules.mode,
                                  mob.traits.owner, profile.hidden, profile.sweep_angle,
                                  profile.sweep_period, label, visible_to});
  enter_grid(world, slot);
  register_listener(world, slot);
  index_mob(world, slot);
  raise_trigger(world, slot, RuleTrigger::spawn, world.handle_for(mob.traits.owner));
  world.think_schedules[slot].asleep = kind.senses;
  wake(world, slot);
  if (routine_of(behaviour, kind) != RestBehaviour::guard || kind.has_peaceful_skills ||
      kind.polls_rules)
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
      order_replacement(world, slot,
                        spawner != kNoSpawner && world.spawners[spawner].setup.replaces_removed);
      // Its group may now be cleared, or have nobody left in the fight.
      if (RuleHolder* group = world.group_with(slot))
        group->has_lost_member = world.agenda.has_groups_to_judge = true;
    }
    world.grid.remove(slot, group_of(body));
  }
  remember_owner(world, body.id);
  body.life = Life::gone;
  if (!body.is_player) unindex_mob(world, slot);
  world.refile(slot);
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
  world.annotations.erase(body.id);
  world.schedule.thinks.book(slot, kNever);
  const std::uint32_t generation = body.generation;
  world.for_each_block([&](auto& block) {
    if constexpr (requires { block.reset(slot); }) {
      block.reset(slot);
    } else {
      block[slot] = std::decay_t<decltype(block[slot])>();
    }
  });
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
  world.refile(slot);
  if (world.is_watched(slot)) alert_walker(world, slot);
  wake_around(world, slot);
  wake(world, slot);
}

void update_cell(WorldState& world, Slot slot) {
  const Body& body = world.bodies[slot];
  const Cell cell = cell_at(body.position_at(world.now));
  if (cell == world.grid.cell_of(slot)) return world.refile(slot);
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
  world.has_listeners = true;
  world.heard_factions |= world.targets_of(body);
}

}  // namespace mobmind
