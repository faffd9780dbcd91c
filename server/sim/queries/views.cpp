#include <algorithm>

#include "sim/api/world.h"
#include "sim/entities/state.h"
#include "sim/senses/eyes.h"

namespace mobmind {

namespace {

void describe_mob(const WorldState& world, Slot slot, EntityState& view) {
  const ResolvedArchetype& kind = world.kind_of(slot);
  const Signals& signals = world.signals[slot];
  const Movement& movement = world.movements[slot];
  view.archetype = kind.rules->name;
  view.type = kind.rules->type;
  view.state = world.behaviours[slot].state;
  view.target = world.senses[slot].target_id;
  view.detected = signals.detected;
  view.aggression = signals.aggression;
  view.action_delay = signals.delay != Delay::none;
  view.sight_radius = kind.rules->sight.radius;
  view.sight_angle = kind.rules->sight.angle;
  view.turn_rate = kind.rules->turn_rate;
  view.radius = kind.radius;
  view.rate = world.think_schedules[slot].rate;
  view.clip = kind.clips[static_cast<std::size_t>(world.poses[slot].clip)];
  if (movement.travel != Travel::moving) return;
  view.motion = move_target_of(movement, kind);
  view.motion_start = movement.started;
}

EntityState describe(const WorldState& world, Slot slot) {
  const Body& body = world.bodies[slot];
  EntityState view{.id = body.id, .slot = slot, .is_player = body.is_player};
  view.faction = world.rules->factions[body.faction].name;
  view.at = view.motion.at = view.motion.to = body.position_at(world.now);
  view.yaw = body.facing.yaw_at(world.now);
  view.health = world.stats[slot].health;
  view.max_health = world.stats[slot].max_health;
  view.untargetable = body.untargetable;
  for (const ActiveEffect& active : world.stats[slot].effects.view()) {
    view.effects.push_back(active.effect.name);
  }
  if (body.is_player) {
    view.state = body.life == Life::dead ? MobState::dead : MobState::idle;
    view.stance = world.players[body.index].stance;
  } else {
    describe_mob(world, slot, view);
  }
  return view;
}

}  // namespace

std::optional<EntityState> World::view(EntityId id) const {
  const Handle handle = state_->handle_for(id);
  return handle ? std::optional(describe(*state_, handle.slot)) : std::nullopt;
}

void World::for_each_entity(const std::function<void(const EntityState&)>& visit) const {
  for (Slot slot = 0; slot < state_->bodies.size(); ++slot) {
    if (state_->bodies[slot].life != Life::gone) visit(describe(*state_, slot));
  }
}

std::optional<SightView> World::sight_of(EntityId mob) const {
  const WorldState& world = *state_;
  const Handle handle = world.handle_for(mob);
  if (!handle || world.bodies[handle.slot].is_player) return std::nullopt;
  const SightRules& sight = world.kind_of(handle.slot).rules->sight;
  SightView view{sight.radius, sight.angle, world.senses[handle.slot].target_id};
  if (!world.bodies[handle.slot].stands()) return view;
  std::uint32_t rays = 0;
  Eyes(world, handle.slot, Neighbourhoods::fresh(), rays).for_each_visible([&](Sighting sighting) {
    view.visible.push_back(world.bodies[sighting.slot].id);
    return false;
  });
  if (!view.visible.empty()) view.nearest = view.visible.front();
  return view;
}

std::optional<std::vector<EntityId>> World::nearby_enemies(EntityId player) const {
  const WorldState& world = *state_;
  const Handle handle = world.handle_for(player);
  if (!handle || !world.bodies[handle.slot].is_player) return std::nullopt;
  float range = 0;
  for (const ResolvedArchetype& kind : world.kinds) range = std::max(range, kind.sense_range);
  std::vector<EntityId> enemies;
  // A mob lets go of a player only at its next look, by when they may be a little farther off.
  world.grid.for_each_near(
      world.position_of(handle.slot), range + kCellSize, mobs_of(kAllFactions), [&](Slot slot) {
        if (std::ranges::binary_search(world.senses[slot].nearby_players, player)) {
          enemies.push_back(world.bodies[slot].id);
        }
      });
  std::ranges::sort(enemies);
  return enemies;
}

PathView World::find_path(Vec3 from, Vec3 to, float radius) const {
  const NavMesh& navmesh = radius > 0 ? level().navmesh_for(radius) : level().navmesh();
  const std::optional<Ground> start = find_standing_ground(navmesh, from);
  const std::optional<Ground> footing = find_standing_ground(navmesh, to);
  const std::optional<Ground> end = footing ? footing : navmesh.locate(to, 6, 6);
  if (!start || !end) return {};
  std::vector<Waypoint> waypoints;
  const PathResult result =
      navmesh.find_path(*start, *end, state_->fixtures.closed_doors(), waypoints);
  if (result.status == PathStatus::none) return {};
  PathView view{footing ? result.status : PathStatus::partial, result.length, {start->at}};
  for (const Waypoint& waypoint : waypoints) view.points.push_back(waypoint.at);
  return view;
}

bool World::line_of_sight(Vec3 from, Vec3 to) const {
  return state_->fixtures.line_clear(from, to);
}

}  // namespace mobmind
