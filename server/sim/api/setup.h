#pragma once

// How a world starts. Whoever fills it in has checked it: ids are unique, numbers are within the
// limits, leaders exist, and every mob, stop and spawner has a footing.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/ids.h"
#include "geometry/level.h"
#include "sim/api/rules.h"

namespace mobmind {

MOBMIND_ENUM(RouteMode, loop, back_and_forth, once)

struct RouteStop {
  Vec3 at{0};
  // Seconds.
  float wait = 0;
  // It faces this way while it waits.
  std::optional<float> yaw;
  MOBMIND_FIELDS(at, wait, yaw)
  // Only a world file can give these, so they are no field of the wire or of a journal.
  Actions then;
};

struct Route {
  std::vector<RouteStop> stops;
  RouteMode mode = RouteMode::loop;
  MOBMIND_FIELDS(stops, mode)
};

// This is what the game attaches to a mob. What the mob splits into inherits it.
struct Annotation {
  std::string label;
  // Unless it is empty, only these players see, hurt and draw the mob.
  std::vector<EntityId> visible_to;
  MOBMIND_FIELDS(label, visible_to)
};

// A route makes a guard patrol, and a leader makes it follow.
struct MobSetup {
  // 0 lets the server choose.
  EntityId id = kNoEntity;
  ArchetypeIndex archetype = 0;
  Vec3 at{0};
  float yaw = 0;
  Route route;
  // A mob or a player, which need not be in the world yet.
  EntityId leader = kNoEntity;
  Annotation annotation;
  std::string group;
  EntityId owner = kNoEntity;
  Multipliers multiply;
};

struct WeightedArchetype {
  std::string archetype;
  float weight = 1;
  MOBMIND_FIELDS(archetype, weight)
};

struct SpawnerSetup {
  ArchetypeIndex archetype = 0;
  std::uint32_t count = 1;
  // Unset spawns on any walkable ground.
  std::optional<Vec3> at;
  float radius = 5;
  // Seconds from a death to its replacement; 0 never replaces.
  float respawn = 30;
  Route route;
  EntityId leader = kNoEntity;
  // Its mobs stand only where they could walk from its centre without leaving its area.
  bool connected = true;
  bool replaces_removed = true;
  Annotation annotation;
  std::string group;
  EntityId owner = kNoEntity;
  Multipliers multiply;
  // Unless this is empty, it decides each mob's archetype, and `archetype` is its first.
  std::vector<WeightedArchetype> weights;
  std::string name;
  bool on = true;
  float away_from_players = 0;
  // A new mob takes no target for so many seconds, unless it is hurt.
  float grace = 0;
};

struct Door {
  std::uint64_t id = 0;
  Box box;
  bool open = false;
};

// A box that nobody walks through. It is turned about its middle by `yaw`.
struct Obstacle {
  std::uint64_t id = 0;
  Box box;
  float yaw = 0;
  // It then also stops light, blows, blasts and projectiles, and muffles noise.
  bool blocks_sight = true;
  bool operator==(const Obstacle&) const = default;
};

// A named box. Regions are never removed, so each keeps its place in the world's list.
struct Region {
  // This is its place in that list, counted from 1.
  std::uint64_t id = 0;
  std::string name;
  Box box;
  // Mobs that are hostile to players neither enter it nor target anyone in it.
  bool safe = false;
  // A metre of its ground counts as this many in the choice of a path.
  float cost = 1;

  // Ground lies a little above or below where it was drawn, so the box reaches this far down.
  static constexpr float kUnderside = 0.5F;
  bool contains(Vec3 point) const {
    return point.x >= box.min.x && point.x <= box.max.x && point.z >= box.min.z &&
           point.z <= box.max.z && point.y >= box.min.y - kUnderside && point.y <= box.max.y;
  }
  bool affects_paths() const { return safe || cost != 1; }
  bool operator==(const Region&) const = default;
};

// Adds `intensity` at its centre, fading to nothing at `radius`. Walls and closed doors shade it.
struct Lamp {
  std::uint64_t id = 0;
  Vec3 at{0};
  float radius = 8;
  float intensity = 1;
  bool on = true;
};

// Something that a mob can be sent to by its tag: a heal, cover.
struct Thing {
  std::uint64_t id = 0;
  std::string tag;
  Vec3 at{0};
  // The name of an effect that a mob gets when it arrives, or empty.
  std::string effect;
};

struct DayClock {
  // At 0 seconds a day, the hour never changes.
  float day_length = 0;
  float start_hour = 12;
  // Each is an hour and the ambient light then, in order. Empty, the light does not change.
  std::vector<Vec2> daylight;
};

struct WorldSetup {
  std::uint64_t seed = 1;
  int tick_rate = 20;
  float ambient_light = 1;
  std::shared_ptr<const Level> level;
  std::shared_ptr<const Rules> rules;
  std::vector<MobSetup> mobs;
  std::vector<SpawnerSetup> spawners;
  // In the order of the level's NavSpec::doors.
  std::vector<Door> doors;
  std::vector<Lamp> lamps;
  std::vector<Thing> things;
  std::vector<Obstacle> obstacles;
  std::vector<Region> regions;
  DayClock clock;
  // This applies to every mob.
  Multipliers multiply;
};

inline Mobility mobility_of(const Archetype& archetype) {
  return {archetype.moves_on.value_or(0), archetype.walks};
}

inline const NavMesh& navmesh_of(const Level& level, const Archetype& archetype) {
  return level.navmesh_for(archetype.radius.value_or(level.navmesh().agent_radius()),
                           mobility_of(archetype));
}

// Where a mob that is placed at this point stands. Nothing if the point is off the navmesh by more
// than the margin that the mesh keeps from walls.
inline std::optional<Ground> find_standing_ground(const NavMesh& navmesh, Vec3 point) {
  return navmesh.locate(point, navmesh.agent_radius() * 1.5F + 0.25F, 2);
}

}  // namespace mobmind
