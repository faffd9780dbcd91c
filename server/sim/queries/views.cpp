#include <algorithm>

#include "sim/api/world.h"
#include "sim/entities/state.h"
#include "sim/senses/eyes.h"

namespace mobmind {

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
        const std::vector<EntityId>& listed = world.senses[slot].nearby_players;
        const bool is_left_out = listed.size() == limits::kPlayersInTrigger &&
                                 !world.bodies[handle.slot].hidden &&
                                 world.may_target(world.bodies[slot], handle) &&
                                 within(world.position_of(slot), world.position_of(handle.slot),
                                        world.kind_of(slot).sense_range);
        if (is_left_out || std::ranges::binary_search(listed, player)) {
          enemies.push_back(world.bodies[slot].id);
        }
      });
  std::ranges::sort(enemies);
  return enemies;
}

PathView World::find_path(Vec3 from, Vec3 to, float radius) const {
  const NavMesh& navmesh =
      radius > 0 ? state_->terrain.own(level().navmesh_for(radius)) : this->navmesh();
  const std::optional<Ground> start = find_standing_ground(navmesh, from);
  const std::optional<Ground> footing = find_standing_ground(navmesh, to);
  const std::optional<Ground> end = footing ? footing : navmesh.locate(to, 6, 6);
  if (!start || !end) return {};
  std::vector<Waypoint> waypoints;
  const PathResult result =
      navmesh.find_path(*start, *end, state_->terrain.closed_doors(), waypoints);
  if (result.status == PathStatus::none) return {};
  PathView view{footing ? result.status : PathStatus::partial, result.length, {start->at}};
  for (const Waypoint& waypoint : waypoints) view.points.push_back(waypoint.at);
  return view;
}

bool World::line_of_sight(Vec3 from, Vec3 to) const {
  return state_->fixtures.line_clear(from, to);
}

}  // namespace mobmind
