#pragma once

// This is what is kept of a world when its exact image is of no use: after a change of build or
// content, and for a mob that moves to another world. Fields may be added or dropped, but a name
// never changes its type or meaning. Times are in seconds from the moment of saving.

#include <optional>
#include <string>
#include <vector>

#include "sim/api/commands.h"
#include "sim/behaviour/behaviour.h"
#include "sim/combat/skills.h"
#include "sim/combat/stats.h"
#include "sim/saving/portable_rules.h"
#include "sim/senses/senses.h"

namespace mobmind::saved {

inline constexpr std::uint32_t kVersion = 1;

// Effects come back first, since a mob that has given up would refuse them.
using Fight = Joined<SavedStats, SavedSenses, SavedCooldowns>;

struct Mob {
  EntityId id = kNoEntity;
  // These index World::archetypes and World::factions. No faction means its archetype's.
  std::uint32_t archetype = 0;
  std::optional<std::uint32_t> faction;
  Vec3 at{0};
  float yaw = 0;
  Vec3 home{0};
  float home_yaw = 0;
  // These two are as they would be without any multiplier.
  float health = 0;
  float max_health = 0;
  bool untargetable = false;
  std::optional<float> look_interval;
  // This indexes World::spawners.
  std::optional<std::uint32_t> spawner;
  std::uint16_t generation = 0;
  std::uint16_t brood = 1;
  // These lists hold at most one, which keeps a resting mob small.
  std::vector<Fight> fight;
  std::vector<SavedDuties> duties;
  std::vector<Role> role;
  std::vector<Annotation> annotation;
  MOBMIND_FIELDS(id, archetype, faction, at, yaw, home, home_yaw, health, max_health, untargetable,
                 look_interval, spawner, generation, brood, fight, duties, role, annotation)
};

struct Player {
  command::Player update;
  std::uint32_t faction = 0;
  float max_health = 0;
  bool dead = false;
  bool untargetable = false;
  Fight fight;
  std::optional<Multipliers> multiply;
  MOBMIND_FIELDS(update, faction, max_health, dead, untargetable, fight, multiply)
};

struct Archetype {
  std::string name;
  float health = 0;
  std::string mode;
  MOBMIND_FIELDS(name, health, mode)
};

struct Spawner {
  std::uint32_t archetype = 0;
  std::uint32_t count = 0;
  std::optional<Vec3> at;
  std::uint64_t spawned = 0;
  std::vector<float> respawns;
  // This is set if a command has added or changed it.
  std::optional<command::SetSpawner> settings;
  MOBMIND_FIELDS(archetype, count, at, spawned, respawns, settings)
};

struct World {
  // The version comes first, whatever else changes.
  std::uint32_t version = kVersion;
  std::uint64_t seed = 0;
  Tick tick = 0;
  EntityId next_server_id = kFirstServerId;
  std::uint64_t last_attack_id = 0;
  std::uint32_t overload = 0;
  std::vector<Archetype> archetypes;
  std::vector<std::string> factions;
  std::vector<Route> routes;
  std::vector<Spawner> spawners;
  std::vector<command::SetDoor> doors;
  std::vector<command::SetLamp> lamps;
  std::vector<command::SetThing> things;
  // These hold only what commands have changed, so that an edit of the world file takes effect.
  std::vector<std::uint64_t> removed_doors;
  std::vector<std::uint64_t> removed_obstacles;
  std::vector<command::SetObstacle> obstacles;
  std::vector<command::SetRegion> regions;
  std::vector<Player> players;
  // Only the living are kept.
  std::vector<Mob> mobs;
  // These count what is not kept.
  std::uint32_t corpses = 0;
  std::uint32_t windups = 0;
  std::uint32_t aftermaths = 0;
  std::uint32_t projectiles_and_zones = 0;
  Encounter encounter;
  MOBMIND_FIELDS(version, seed, tick, next_server_id, last_attack_id, overload, archetypes,
                 factions, routes, spawners, doors, lamps, things, players, mobs, corpses, windups,
                 aftermaths, removed_doors, removed_obstacles, obstacles, regions,
                 projectiles_and_zones, encounter)
};

// capture.cpp
World capture_world(const WorldState& world);
// This returns a world that holds only this mob.
World capture_mob(const WorldState& world, Slot slot);
// This throws InputError if the bytes are malformed or newer than this release.
World decode(std::string_view bytes);

// saving.cpp
CommandResult admit_mob(WorldState& world, const command::Admit& admit);

// rebuild.cpp
// This fills a world that was made with no mobs, and says what it had to leave out.
void rebuild_world(WorldState& world, const World& kept, const std::vector<SpawnerSetup>& spawners,
                   std::vector<std::string>& losses);
// The archetype must exist, and `mob.at` be on its ground.
Slot rebuild_mob(WorldState& world, const World& kept, const Mob& mob, ArchetypeIndex archetype);
// Call this after everyone that the fight may name is in the world.
void resume_fight(WorldState& world, Slot slot, Fight fight);
// The mob is back in the world that it left, and takes up its route, order and spawner again.
void resume_duties(WorldState& world, Slot slot, const World& kept, EntityId old_id);

}  // namespace mobmind::saved
