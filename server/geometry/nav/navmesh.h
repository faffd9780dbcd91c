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
#include "geometry/turned_box.h"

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

  bool operator==(const Waypoint&) const = default;
};

// Each gate is not 0 when it is closed. The doors of NavSpec::doors are the first gates, and a Cut
// may name others. Gates past the end are open.
using ClosedDoors = std::span<const std::uint8_t>;

// Where cuts overlap, they apply in this order.
enum class CutKind : std::uint8_t { obstacle, door, region };

struct CutId {
  CutKind kind = CutKind::obstacle;
  std::uint64_t number = 0;
  // A large region is cut in several parts.
  std::uint32_t part = 0;
  auto operator<=>(const CutId&) const = default;  // NOLINT(modernize-use-nullptr)
};

// A Cut is a box that one world has put on its ground. An obstacle takes the ground away. A door or
// a region may put it behind a gate, or give it a cost.
struct Cut {
  CutId id;
  TurnedBox box;
  std::optional<std::uint32_t> gate;
  std::optional<float> cost;
  bool operator==(const Cut&) const = default;
};

struct Walk {
  Ground end;
  // This is false if a wall, a ledge or a closed door stopped the walk, which then ends just short
  // of it.
  bool reached = false;
  // This is false if the ground has costs, and a search might find a cheaper way.
  bool is_cheapest = true;
  // This holds if it crosses ground that costs more than 1, and more than where it starts.
  bool enters_dear_ground = false;
  // These give the cost of the whole walk, and of a metre of its dearest ground. Both are 0 on a
  // mesh without costs.
  float cost = 0;
  float dearest = 0;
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

// A NavMesh says where an agent of one size can walk. A level's never changes, and each world has a
// copy that shares all that it has not cut. Every answer depends only on the arguments and on the
// cuts that are in place, never on the order in which they came. Queries allocate nothing once
// their thread is warm. Paths and walks are written as the points after the start. Straight lines
// between those points stay on the mesh and within 0.3 m of the ground's height, on stairs too.
class NavMesh {
 public:
  // This bakes, or takes the source's ready navmesh or a cached bake. Bad input throws InputError.
  NavMesh(const LevelSource& source, const NavSpec& spec, float agent_radius,
          const Workers& workers, const BakeOptions& options);
  // The original must have no cuts.
  NavMesh(const NavMesh& original);
  NavMesh& operator=(const NavMesh&) = delete;
  ~NavMesh();

  // This removes some cuts, adds or replaces others, and returns the work that it took. No Ground
  // outlasts it, and no query may overlap it.
  std::uint32_t change(std::span<const Cut> put, std::span<const CutId> removed = {});
  // These give the same mesh with no cuts, and the same place on that.
  const NavMesh& uncut() const;
  Ground uncut_ground(const Ground& ground) const;
  bool has_costs() const;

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

  // An island is connected ground, with every door open, no cuts, and links taken both ways.
  // Islands are numbered from 0, the largest.
  std::uint32_t island_of(const Ground& ground) const;
  // Areas are in square metres.
  std::span<const float> island_areas() const;
  float walkable_area() const;

  // The choice is even by area, over all ground or over one island. It may find nothing where
  // obstacles cover most of that.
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
