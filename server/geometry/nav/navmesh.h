#pragma once

// This header is the way into navigation: it finds ground, straight walks and paths.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/parallel.h"
#include "core/random.h"
#include "geometry/formats/level_source.h"

namespace mobmind {

// Past this many metres, neighbouring floats are further apart than a navmesh can bear.
inline constexpr float kMaxLevelCoordinate = 2e6F;
// The extent is in metres along X or Z, after clipping.
inline constexpr float kMaxWalkableExtent = 16384;

inline bool has_ready_navmesh(const LevelSource& source) {
  return !source.saved_navmesh.empty() || !source.navmesh_triangles.triangles.empty();
}

// A Ground is a point on a walkable polygon.
struct Ground {
  Vec3 at{0};
  std::uint32_t polygon = 0;
};

struct Waypoint {
  Vec3 at{0};
  // This says how the point is reached from the one before.
  Traversal by = Traversal::walk;
};

// Each of a world's doors, in the order of NavSpec::doors, is not 0 when it is closed. An empty
// span leaves them all open.
using ClosedDoors = std::span<const std::uint8_t>;

struct Walk {
  Ground end;
  // This is false if a wall, a ledge or a closed door stopped the walk, which then ends just short
  // of it.
  bool reached = false;
};

MOBMIND_ENUM(PathStatus, complete, partial, none)

struct PathResult {
  PathStatus status = PathStatus::none;
  float length = 0;
  // The work counts the search nodes expanded, which is the unit of a tick's path budget.
  std::uint32_t work = 0;
};

struct BakeOptions {
  // Baked meshes are kept here between starts. An empty path keeps none.
  std::filesystem::path cache_dir;
  // This is called with the tiles done and the tiles in all, from any thread but one at a time.
  std::function<void(std::size_t, std::size_t)> progress;
};

// A NavMesh says where an agent of one size can walk. It never changes, so worlds and threads share
// it, and every answer depends on the arguments alone. Queries allocate nothing once their thread
// is warm. Paths and walks are written as the points after the start. Straight lines between those
// points stay on the mesh and within 0.3 m of the ground's height, on stairs too.
class NavMesh {
 public:
  // This bakes, or takes the source's ready navmesh or a cached bake. Bad input throws InputError.
  NavMesh(const LevelSource& source, const NavSpec& spec, float agent_radius,
          const Workers& workers, const BakeOptions& options);
  ~NavMesh();

  float agent_radius() const;
  bool came_from_cache() const;
  const std::vector<std::string>& warnings() const;

  // This finds the nearest ground within `reach` sideways and `height` up or down.
  std::optional<Ground> locate(Vec3 point, float reach = 1, float height = 2) const;

  // This does the same with the default reach, but is quicker if the point is on the polygon that
  // is guessed.
  std::optional<Ground> locate_from(std::uint32_t guess, Vec3 point) const;
  // This starts loading what short walks from the point will need.
  void prefetch_around(std::uint32_t guess, Vec3 point) const;

  // This goes straight toward `to`, whose height is ignored, and appends to `points`. An agent
  // under a closed door may leave it.
  Walk walk(const Ground& from, Vec3 to, ClosedDoors doors,
            std::vector<Waypoint>* points = nullptr) const;

  // This is a quick test from a point on the ground. If it holds, a walk reaches `to` at the same
  // height, whatever the doors; if not, only `walk` can tell.
  bool is_open_between(Vec3 from, Vec3 to) const;

  // The path replaces `points`. A partial one ends as near to `to` as the search could get.
  PathResult find_path(const Ground& from, const Ground& to, ClosedDoors doors,
                       std::vector<Waypoint>& points) const;

  // An island is connected ground, with every door open and links taken both ways. Islands are
  // numbered from 0, the largest.
  std::uint32_t island_of(const Ground& ground) const;
  // Areas are in square metres.
  std::span<const float> island_areas() const;
  float walkable_area() const;

  // The choice is even by area, over all ground or over one island.
  std::optional<Ground> random_ground(Random& random,
                                      std::optional<std::uint32_t> island = {}) const;

  // This calls visit(corners, island) for each polygon.
  void for_each_polygon(
      const std::function<void(std::span<const Vec3>, std::uint32_t)>& visit) const;

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

}  // namespace mobmind
