#include <fmt/core.h>

#include <map>

#include "core/text.h"
#include "sim/commands/apply.h"
#include "sim/lifecycle/modes.h"
#include "sim/lifecycle/spawning.h"
#include "sim/saving/portable_state.h"

namespace mobmind::saved {

namespace {

// This counts each kind of thing that could not be restored.
using Tally = std::map<std::string, std::size_t>;

template <class T>
std::optional<std::size_t> index_named(const std::vector<T>& items, std::string_view name) {
  const T* item = find_named(items, name);
  return item != nullptr ? std::optional<std::size_t>(item - items.data()) : std::nullopt;
}

void apply_or_tally(WorldState& world, const Command& command, const char* loss, Tally& tally) {
  if (apply_command(world, command).refusal != Refusal::none) ++tally[loss];
}

void rebuild_fixtures(WorldState& world, const World& kept, Tally& tally) {
  // One that the world file no longer has is gone already, which is no loss.
  for (const std::uint64_t id : kept.removed_doors) apply_command(world, command::RemoveDoor{id});
  for (const std::uint64_t id : kept.removed_obstacles)
    apply_command(world, command::RemoveObstacle{id});
  for (const command::SetObstacle& obstacle : kept.obstacles)
    apply_or_tally(world, obstacle, "obstacles that are over a limit", tally);
  for (const command::SetRegion& region : kept.regions)
    apply_or_tally(world, region, "regions that are over a limit", tally);
  for (const command::SetDoor& door : kept.doors) {
    apply_or_tally(world, door, "doors that the world file no longer has", tally);
  }
  world.terrain.cut_all_waiting();
  for (const command::SetLamp& lamp : kept.lamps)
    apply_or_tally(world, lamp, "invalid lamps", tally);
  while (!world.fixtures.things().empty())
    world.fixtures.remove_thing(world.fixtures.things().back());
  for (const command::SetThing& thing : kept.things) {
    apply_or_tally(world, thing, "tagged things whose effect has gone", tally);
  }
}

void rebuild_player(WorldState& world, const World& kept, const Player& player, Tally& tally) {
  const EntityId id = player.update.id;
  if (apply_command(world, player.update).refusal != Refusal::none) {
    ++tally["invalid players"];
    return;
  }
  const Slot slot = world.handle_for(id).slot;
  world.stats[slot].max_health = player.max_health;
  world.bodies[slot].untargetable = player.untargetable;
  apply_or_tally(world, command::SetFaction{id, kept.factions[player.faction]},
                 "factions that the world file no longer has", tally);
  if (player.multiply)
    apply_or_tally(world, command::SetStats{id, *player.multiply}, "invalid multipliers", tally);
  if (player.dead) begin_dying(world, slot, kNoEntity);
}

// This finds each kept spawner's unchanged twin in the world file, or else kNoSpawner.
std::vector<std::uint32_t> rebuild_spawners(WorldState& world, const World& kept, Tally& tally) {
  std::vector<std::uint32_t> matches;
  for (const Spawner& old : kept.spawners) {
    if (old.settings)
      apply_or_tally(world, *old.settings, "changes to spawners that no longer apply", tally);
    const auto same =
        std::find_if(world.spawners.begin(), world.spawners.end(), [&](const auto& now) {
          if (old.settings) return now.setup.name == old.settings->name;
          return now.spawned == 0 && !now.is_changed && now.setup.at == old.at &&
                 now.setup.count == old.count &&
                 world.rules->archetypes[now.setup.archetype].name.text() ==
                     kept.archetypes[old.archetype].name;
        });
    if (same == world.spawners.end()) {
      ++tally["spawners that were changed or removed, with their mobs"];
      matches.push_back(kNoSpawner);
      continue;
    }
    matches.push_back(static_cast<std::uint32_t>(same - world.spawners.begin()));
    same->spawned = old.spawned;
    same->is_filling = false;
    for (const float seconds : old.respawns) {
      add_death_timer(world, {.tick = world.now + world.ticks(seconds), .spawner = matches.back()});
    }
  }
  return matches;
}

void rebuild_route(WorldState& world, Slot slot, const World& kept, const SavedDuties& duties,
                   std::vector<std::shared_ptr<const Route>>& routes) {
  std::shared_ptr<const Route>& route = routes[*duties.route];
  if (!route) route = share_route(*world.kind_of(slot).navmesh, kept.routes[*duties.route]);
  Extras& extras = world.behaviours[slot].edit_extras();
  extras.route = route;
  extras.stop = duties.stop;
  extras.walks_back = duties.walks_back;
  extras.has_finished_route = duties.has_finished_route;
}

void rebuild_mobs(WorldState& world, const World& kept, Tally& tally) {
  const std::vector<std::uint32_t> spawners = rebuild_spawners(world, kept, tally);
  std::vector<std::shared_ptr<const Route>> routes(kept.routes.size());
  for (Mob mob : kept.mobs) {
    if (mob.spawner && spawners[*mob.spawner] == kNoSpawner) continue;
    const std::string& name = kept.archetypes[mob.archetype].name;
    const std::optional<std::size_t> archetype = index_named(world.rules->archetypes, name);
    if (!archetype) {
      ++tally[fmt::format("mobs of the archetype {}, which has gone", quote(name))];
      continue;
    }
    const ResolvedArchetype& kind = world.kinds[*archetype];
    const std::optional<Ground> ground = kind.navmesh->uncut().locate(mob.at, 6, 6);
    if ((!ground && !kind.moved_by_host) || world.handle_for(mob.id) || !has_room(world)) {
      ++tally["mobs with no walkable ground within 6 m"];
      continue;
    }
    if (!kind.moved_by_host && !within(mob.at, ground->at, 0.05F)) mob.at = ground->at;
    if (mob.faction && !index_named(world.rules->factions, kept.factions[*mob.faction])) {
      ++tally["factions that the world file no longer has"];
    }
    const Slot slot = rebuild_mob(world, kept, mob, static_cast<ArchetypeIndex>(*archetype));
    if (mob.spawner) ++world.spawners[world.lineages[slot].spawner = spawners[*mob.spawner]].alive;
    if (!mob.duties.empty() && mob.duties[0].route)
      rebuild_route(world, slot, kept, mob.duties[0], routes);
  }
}

Command command_for(EntityId mob, const SavedOrder& order) {
  if (order.kind == OrderKind::move) return command::OrderMove{mob, order.to, order.speed};
  if (order.kind == OrderKind::follow) return command::OrderFollow{mob, order.whom};
  if (order.kind == OrderKind::attack) return command::OrderAttack{mob, order.whom};
  return command::OrderSeek{mob, order.tag};
}

void resume_all(WorldState& world, const World& kept, Tally& tally) {
  const auto resume = [&](EntityId id, const Fight& fight) {
    if (const Handle handle = world.handle_for(id)) resume_fight(world, handle.slot, fight);
    for (const SavedEffect& effect : fight.effects) {
      if (!index_named(world.rules->effects, effect.name)) ++tally["effects that have gone"];
    }
  };
  for (const Player& player : kept.players) resume(player.update.id, player.fight);
  for (const Mob& mob : kept.mobs) {
    if (!mob.fight.empty()) resume(mob.id, mob.fight[0]);
    if (mob.duties.empty() || !mob.duties[0].order || !world.handle_for(mob.id)) continue;
    const SavedOrder& order = *mob.duties[0].order;
    apply_or_tally(world, command_for(mob.id, order), "orders that no longer apply", tally);
    const std::unique_ptr<Extras>& extras = world.behaviours[world.handle_for(mob.id).slot].extras;
    if (extras && extras->order) extras->order->is_part_of_fight = order.is_part_of_fight;
  }
}

}  // namespace

Slot rebuild_mob(WorldState& world, const World& kept, const Mob& mob, ArchetypeIndex archetype) {
  NewMob wanted{.id = mob.id, .archetype = archetype, .at = mob.at, .yaw = mob.yaw};
  wanted.lineage = {kNoSpawner, mob.generation, mob.brood};
  if (!mob.annotation.empty()) wanted.annotation = mob.annotation[0];
  if (!mob.duties.empty()) wanted.leader = mob.duties[0].leader;
  if (mob.faction) wanted.faction = index_named(world.rules->factions, kept.factions[*mob.faction]);
  const Archetype& before = kept.archetypes[mob.archetype];
  if (const auto mode = find_mode(*world.rules, archetype, before.mode))
    wanted.mode = world.rules->archetypes[*mode].mode;
  if (!mob.role.empty()) wanted.traits = traits_of(world, mob.role[0]);
  const std::size_t happenings = world.agenda.happenings.size();
  const Slot slot = spawn_mob(world, wanted);
  // It has been spawned before, and its rules have answered that.
  world.agenda.happenings.resize(happenings);
  if (!mob.role.empty()) resume_role(world, slot, mob.role[0]);

  // As at a reload, it keeps a maximum of its own, or else its share of the archetype's.
  const float factor = world.multipliers_of(slot).health;
  const float full =
      (mob.max_health == before.health ? world.kind_of(slot).rules->health : mob.max_health) *
      factor;
  set_health(world, slot, full == mob.max_health ? mob.health : mob.health / mob.max_health * full,
             full);
  world.behaviours[slot].home = mob.home;
  world.behaviours[slot].home_yaw = mob.home_yaw;
  world.think_schedules[slot].fixed_period = world.ticks(mob.look_interval.value_or(0));
  if (mob.untargetable) {
    world.bodies[slot].untargetable = true;
    announce_profile(world, slot);
  }
  if (mob.at != mob.home || !mob.duties.empty()) request_think(world, slot);
  return slot;
}

void resume_duties(WorldState& world, Slot slot, const World& kept, EntityId old_id) {
  const Mob& mob = kept.mobs[0];
  std::vector<std::shared_ptr<const Route>> routes(kept.routes.size());
  for (const SavedDuties& duties : mob.duties) {
    if (duties.route) rebuild_route(world, slot, kept, duties, routes);
    if (duties.order) apply_command(world, command_for(world.bodies[slot].id, *duties.order));
  }
  if (!mob.spawner) return;
  // A spawner that has replaced the mob meanwhile does not take it back.
  world.lineages[slot].spawner = cancel_replacement(world, old_id);
  const Spawner& old = kept.spawners[*mob.spawner];
  for (std::uint32_t index = 0; index < world.spawners.size(); ++index) {
    const SpawnerSetup& setup = world.spawners[index].setup;
    if (!setup.replaces_removed && setup.at == old.at && setup.count == old.count) {
      world.lineages[slot].spawner = index;
    }
  }
  if (const std::uint32_t index = world.lineages[slot].spawner; index < world.spawners.size())
    ++world.spawners[index].alive;
}

void resume_fight(WorldState& world, Slot slot, Fight fight) {
  for_each_part(fight, [&](const auto& part) { restore(world, slot, part); });
}

void rebuild_world(WorldState& world, const World& kept, const std::vector<SpawnerSetup>& spawners,
                   std::vector<std::string>& losses) {
  world.seed = kept.seed;
  world.now = kept.tick;
  world.next_tick = world.schedule.open_look_tick = world.schedule.open_think_tick = kept.tick + 1;
  world.next_server_id = kept.next_server_id;
  world.last_attack_id = kept.last_attack_id;
  world.schedule.overload = std::min(kept.overload, command::kMaxOverload);
  for (const SpawnerSetup& spawner : spawners) add_spawner(world, spawner);

  Tally tally{{"corpses", kept.corpses},
              {"attacks in their windup", kept.windups},
              {"explosions and splits that were still to come", kept.aftermaths},
              {"projectiles and zones", kept.projectiles_and_zones}};
  rebuild_fixtures(world, kept, tally);
  for (const Player& player : kept.players) rebuild_player(world, kept, player, tally);
  finish_deaths(world);
  rebuild_mobs(world, kept, tally);
  resume_all(world, kept, tally);
  resume_encounter(world, kept.encounter);
  for (std::uint32_t index = 0; index < world.spawners.size(); ++index) {
    if (world.spawners[index].spawned == 0)
      fill_spawner(world, index, world.spawners[index].setup.count);
  }
  for (const auto& [what, count] : tally) {
    if (count > 0) losses.push_back(fmt::format("not restored: {} ({})", what, count));
  }
}

}  // namespace mobmind::saved
