#pragma once

// Entities coming, moving between cells, and going.

#include <memory>
#include <optional>

#include "sim/entities/state.h"
#include "sim/entities/traits.h"

namespace mobmind {

struct NewMob {
  // 0 takes the server's next.
  EntityId id = kNoEntity;
  ArchetypeIndex archetype = 0;
  // On its navmesh.
  Vec3 at{0};
  float yaw = 0;
  std::shared_ptr<const Route> route;
  EntityId leader = kNoEntity;
  std::optional<float> health;
  std::optional<FactionIndex> faction;
  Lineage lineage;
  Traits traits;
  Annotation annotation;
  // Unset, it starts in its archetype's first mode.
  std::optional<Name> mode;
  float grace = 0;
};

bool has_room(const WorldState& world, std::size_t more = 1);
// A slot with fresh blocks and a living body that has only its id.
Slot take_slot(WorldState& world, EntityId id);
Slot spawn_mob(WorldState& world, const NewMob& mob);
void add_spawner(WorldState& world, SpawnerSetup setup);
// It adds at most so many, if it is on and lacks any.
void fill_spawner(WorldState& world, std::uint32_t spawner, std::uint32_t most);
// This makes up the numbers of those that were switched on or enlarged, under the tick's limit.
void fill_spawners(WorldState& world);
// This picks free ground near a point, or else gives the point.
Vec3 free_ground_near(const WorldState& world, ArchetypeIndex archetype, Vec3 at, float radius,
                      Random& random);
ArchetypeIndex pick_archetype(const WorldState& world,
                              const std::vector<WeightedArchetype>& weights, ArchetypeIndex usual,
                              Random& random);
// The rules' own name stands for the text, which may have come from a client.
Traits traits_for(const WorldState& world, std::string_view group, EntityId owner,
                  const Multipliers& multiply);
// The mob's spawner, if it has one, will replace it.
void order_replacement(WorldState& world, Slot slot, bool is_replaced = true);
void remove_entity(WorldState& world, Slot slot, Reason reason);

// Null for an empty route. Stops are moved onto the ground.
std::shared_ptr<const Route> share_route(const NavMesh& navmesh, Route route);

void enter_grid(WorldState& world, Slot slot);
// Files it under the cell that it is in now.
void update_cell(WorldState& world, Slot slot);
// Lets noises find it, if it can hear.
void register_listener(WorldState& world, Slot slot);

}  // namespace mobmind
