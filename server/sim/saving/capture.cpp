#include <fmt/core.h>

#include <map>
#include <unordered_map>

#include "core/input_error.h"
#include "core/named.h"
#include "sim/entities/state.h"
#include "sim/saving/portable_state.h"

namespace mobmind::saved {

namespace {

Fight capture_fight(const WorldState& world, Slot slot) {
  Fight fight;
  for_each_part(fight, [&](auto& part) { save(world, slot, part); });
  return fight;
}

// A fight that has left no trace is not stored, which keeps a resting mob small.
bool is_over(const Fight& fight) {
  bool is_empty = true;
  for_each_field(fight, [&](std::string_view, const auto& field) {
    if constexpr (requires { field.empty(); }) {
      is_empty &= field.empty();
    } else {
      is_empty &= !field;
    }
  });
  return is_empty;
}

// This is the entity's health and its maximum, with their multiplier taken out.
std::pair<float, float> plain_health_of(const WorldState& world, Slot slot) {
  const Stats& stats = world.stats[slot];
  const float factor = world.multipliers_of(slot).health;
  const float usual = world.bodies[slot].is_player ? 0 : world.kind_of(slot).rules->health;
  const float full = stats.max_health == usual * factor ? usual : stats.max_health / factor;
  return {stats.health == stats.max_health ? full : stats.health / factor, full};
}

Mob capture_one(const WorldState& world, Slot slot) {
  const Body& body = world.bodies[slot];
  const Lineage& lineage = world.lineages[slot];
  Mob mob{.id = body.id,
          .archetype = body.index,
          .at = body.position_at(world.now),
          .yaw = body.facing.yaw_at(world.now),
          .home = world.behaviours[slot].home,
          .home_yaw = world.behaviours[slot].home_yaw,
          .health = plain_health_of(world, slot).first,
          .max_health = plain_health_of(world, slot).second,
          .untargetable = body.untargetable,
          .generation = lineage.generation,
          .brood = lineage.brood};
  if (body.faction != world.kind_of(slot).faction) mob.faction = body.faction;
  if (const Tick period = world.think_schedules[slot].fixed_period)
    mob.look_interval = world.seconds(period);
  if (lineage.spawner != kNoSpawner) mob.spawner = lineage.spawner;
  if (std::optional<Role> role = capture_role(world, slot)) mob.role.push_back(std::move(*role));
  if (world.annotations.contains(body.id)) mob.annotation = {world.annotation_of(body)};
  if (Fight fight = capture_fight(world, slot); !is_over(fight))
    mob.fight.push_back(std::move(fight));
  return mob;
}

using RouteIndices = std::unordered_map<const Route*, std::uint32_t>;

SavedDuties capture_duties(const WorldState& world, Slot slot, RouteIndices& indices, World& kept) {
  const Extras& extras = *world.behaviours[slot].extras;
  SavedDuties duties{.stop = extras.stop,
                     .walks_back = extras.walks_back,
                     .leader = extras.formation_place ? kNoEntity : extras.leader,
                     .has_finished_route = extras.has_finished_route};
  if (extras.route) {
    duties.route = static_cast<std::uint32_t>(kept.routes.size());
    if (extras.route.use_count() > 1) {
      duties.route = indices.try_emplace(extras.route.get(), *duties.route).first->second;
    }
    if (duties.route == kept.routes.size()) kept.routes.push_back(*extras.route);
  }
  if (const std::optional<mobmind::Order>& order = extras.order) {
    const Handle whom =
        order->kind == OrderKind::attack ? world.senses[slot].forced : order->leader;
    duties.order = {order->kind,       order->to,  order->speed,
                    world.id_of(whom), order->tag, order->is_part_of_fight};
  }
  return duties;
}

Player capture_player(const WorldState& world, const PlayerState& player) {
  const Body& body = world.bodies[player.slot];
  const Stats& stats = world.stats[player.slot];
  return {{body.id,
           body.origin,
           body.facing.yaw,
           Vec3(0),
           player.stance,
           player.light,
           plain_health_of(world, player.slot).first,
           stats.armour,
           player.view_radius,
           {},
           player.hidden},
          body.faction,
          plain_health_of(world, player.slot).second,
          body.life != Life::alive,
          body.untargetable,
          capture_fight(world, player.slot),
          world.traits[player.slot] ? std::optional(world.traits[player.slot]->set_by_command)
                                    : std::nullopt};
}

World capture_names(const WorldState& world) {
  World kept;
  for (const mobmind::Archetype& archetype : world.rules->archetypes) {
    kept.archetypes.push_back(
        {std::string(archetype.name.text()), archetype.health, std::string(archetype.mode.text())});
  }
  for (const Faction& faction : world.rules->factions)
    kept.factions.emplace_back(faction.name.text());
  return kept;
}

// This calls changed(item, original or null) for each item, and returns the ids that have gone.
template <class T, class Changed>
std::vector<std::uint64_t> compare_by_id(const std::vector<T>& originals, std::span<const T> items,
                                         Changed changed) {
  std::map<std::uint64_t, const T*> unmatched;
  for (const T& original : originals) unmatched.emplace(original.id, &original);
  for (const T& item : items) {
    const auto match = unmatched.extract(item.id);
    changed(item, match ? match.mapped() : nullptr);
  }
  std::vector<std::uint64_t> gone;
  for (const auto& entry : unmatched) gone.push_back(entry.first);
  return gone;
}

void capture_boxes(const Fixtures& fixtures, World& kept) {
  const Fixtures::Lists& original = fixtures.original();
  kept.removed_doors =
      compare_by_id(original.doors, fixtures.doors(), [&](const Door& door, const Door* old) {
        kept.doors.push_back({door.id, door.open, door.box.min, door.box.max});
        if (old != nullptr && old->box == door.box) kept.doors.back() = {door.id, door.open};
      });
  kept.removed_obstacles = compare_by_id(
      original.obstacles, fixtures.obstacles(), [&](const Obstacle& now, const Obstacle* old) {
        if (old != nullptr && *old == now) return;
        kept.obstacles.push_back({now.id, now.box.min, now.box.max, now.yaw, now.blocks_sight});
      });
  compare_by_id(original.regions, fixtures.regions(), [&](const Region& now, const Region* old) {
    if (old != nullptr && *old == now) return;
    kept.regions.push_back({now.name, now.box.min, now.box.max, now.safe, now.cost});
  });
}

void capture_fixtures(const Fixtures& fixtures, World& kept) {
  capture_boxes(fixtures, kept);
  for (const Lamp& lamp : fixtures.lamps()) {
    kept.lamps.push_back({lamp.id, lamp.on, lamp.at, lamp.radius, lamp.intensity});
  }
  for (const Thing& thing : fixtures.things()) {
    kept.things.push_back({thing.id, thing.tag, thing.at, thing.effect});
  }
}

void capture_spawners(const WorldState& world, World& kept) {
  for (const mobmind::Spawner& spawner : world.spawners) {
    kept.spawners.push_back(
        {spawner.setup.archetype, spawner.setup.count, spawner.setup.at, spawner.spawned});
    if (spawner.is_changed) kept.spawners.back().settings = settings_of(world, spawner);
  }
  for (const DeathTimer& timer : world.deaths.timers) {
    if (timer.spawner == kNoSpawner) continue;
    kept.spawners[timer.spawner].respawns.push_back(world.seconds_until(timer.tick));
  }
}

struct Versioned {
  std::uint32_t version = 0;
  MOBMIND_FIELDS(version)
};

}  // namespace

World capture_world(const WorldState& world) {
  World kept = capture_names(world);
  kept.seed = world.seed;
  kept.tick = world.now;
  kept.next_server_id = world.next_server_id;
  kept.last_attack_id = world.last_attack_id;
  kept.overload = world.schedule.overload;
  kept.windups = static_cast<std::uint32_t>(world.strikes.size());
  kept.aftermaths = static_cast<std::uint32_t>(world.deaths.aftermaths.size());
  capture_fixtures(world.fixtures, kept);
  capture_spawners(world, kept);
  for (const PlayerState& player : world.players)
    kept.players.push_back(capture_player(world, player));

  RouteIndices routes;
  kept.mobs.reserve(world.mob_count());
  for (Slot slot = 0; slot < world.bodies.size(); ++slot) {
    const Body& body = world.bodies[slot];
    if (body.is_player || body.life == Life::gone) continue;
    if (body.life != Life::alive) {
      ++kept.corpses;
      continue;
    }
    Mob& mob = kept.mobs.emplace_back(capture_one(world, slot));
    if (world.behaviours[slot].extras)
      mob.duties.push_back(capture_duties(world, slot, routes, kept));
  }
  kept.projectiles_and_zones =
      static_cast<std::uint32_t>(world.projectiles.size() + world.zones.size());
  kept.encounter = capture_encounter(world, kept.routes);
  return kept;
}

World capture_mob(const WorldState& world, Slot slot) {
  World kept = capture_names(world);
  Mob& mob = kept.mobs.emplace_back(capture_one(world, slot));
  // Its spawner, route and order matter only if it comes back to this world.
  if (mob.spawner) {
    const SpawnerSetup& setup = world.spawners[*std::exchange(mob.spawner, 0)].setup;
    kept.spawners = {{mob.archetype, setup.count, setup.at}};
  }
  RouteIndices routes;
  if (world.behaviours[slot].extras) mob.duties = {capture_duties(world, slot, routes, kept)};
  return kept;
}

World decode(std::string_view bytes) {
  if (const std::uint32_t version = decode_named<Versioned>(bytes).version; version > kVersion) {
    throw InputError(fmt::format("it was saved in format {}, and this release reads up to {}",
                                 version, kVersion));
  }
  auto kept = decode_named<World>(bytes);
  const auto require = [](bool holds) {
    if (!holds) throw InputError("the stored data is malformed: it refers to something it lacks");
  };
  for (const Spawner& spawner : kept.spawners) require(spawner.archetype < kept.archetypes.size());
  for (const Player& player : kept.players) require(player.faction < kept.factions.size());
  for (const Mob& mob : kept.mobs) {
    require(mob.archetype < kept.archetypes.size() && mob.max_health > 0 &&
            (!mob.faction || *mob.faction < kept.factions.size()) &&
            (!mob.spawner || *mob.spawner < kept.spawners.size()));
    for (const SavedDuties& duties : mob.duties) {
      require(!duties.route || (*duties.route < kept.routes.size() &&
                                duties.stop < kept.routes[*duties.route].stops.size()));
    }
  }
  attach_stop_actions(kept.encounter, kept.routes);
  return kept;
}

}  // namespace mobmind::saved
