#pragma once

// A Surface is walkable ground as joined convex polygons, laid out for queries. Positions here are
// relative to Surface::origin, and polygons run counter-clockwise seen from above.

#include "geometry/nav/navmesh.h"
#include "geometry/nav/pages.h"
#include "geometry/nav/patches.h"
#include "geometry/union_find.h"

namespace mobmind::nav {

inline constexpr std::uint32_t kNone = ~std::uint32_t{0};

// An edge ends where the polygon's next edge starts. Seen from inside, it starts on the right.
struct Edge {
  Vec2 from{0};
  // The normal has length 1 and points outward.
  Vec2 normal{0};
  // These give the polygon beyond and its side of this edge, or kNone at a wall.
  std::uint32_t neighbour = kNone;
  std::uint32_t twin = kNone;

  float beyond(Vec2 point) const { return glm::dot(normal, point - from); }
};

// The baked polygons come first. Where a world has cut one, pieces with higher numbers stand in for
// it, and no edge leads to it any more.
struct Polygon {
  std::uint32_t first_edge = 0;
  std::uint32_t end_edge = 0;
  // This indexes Surface::zones. Zone 0 is ground that no door is near.
  std::uint32_t zone = 0;
  float cost = 1;
  // This is the baked polygon that it is a piece of, or else itself.
  std::uint32_t parent = 0;
  // A baked polygon's ground is these polygons. Unless it is cut, that is itself alone.
  std::uint32_t first_piece = 0;
  std::uint32_t end_piece = 0;
  // This numbers its district within its parent's block: see districts.h.
  std::uint32_t district = 0;

  std::uint32_t next(std::uint32_t edge) const {
    return edge + 1 == end_edge ? first_edge : edge + 1;
  }
  std::uint32_t previous(std::uint32_t edge) const {
    return (edge == first_edge ? end_edge : edge) - 1;
  }
};

// A relief gives the height of a polygon. It is a plane, unless it has detail triangles.
struct Relief {
  Vec3 anchor{0};
  Vec2 slope{0};
  std::uint32_t first_detail = 0;
  std::uint32_t detail_count = 0;
};

// A hop is one direction of a link. Hops 2n and 2n + 1 are the two directions of one link.
struct Hop {
  Ground from;
  Ground to;
  Traversal by = Traversal::jump;
  // This is false for the way back along a one-way link.
  bool allowed = true;
  // This is set while an obstacle stands between its ends. One on an end makes that polygon kNone.
  bool blocked = false;

  bool is_clear() const { return !blocked && from.polygon != kNone && to.polygon != kNone; }
};

// A zone lists the parts of doors over some ground, in order: twice a gate's number for the margin
// that keeps agents off it, and one more for its leaf. So an agent caught in a margin cannot cross
// the leaf.
using Zone = std::vector<std::uint32_t>;

// No cut changes this part of a surface. It knows only the baked polygons.
struct Bedrock {
  std::vector<Relief> reliefs;
  std::vector<Triangle> details;
  // The hops are listed by the polygon where they start.
  Buckets<std::uint32_t> hops_from;
  Buckets<std::uint32_t> polygons_in_cell;
};

// A copy shares its memory with the original, which must outlive it.
struct Surface {
  Vec3 origin{0};
  // Rounding may put a point this far outside its polygon.
  float slack = 0;
  // This is set when all the ground is at one height.
  std::optional<float> level_height;
  // No polygon's cost lies outside these two, and neither does 1.
  float least_cost = 1;
  float most_cost = 1;

  Pages<Polygon> polygons;
  Pages<Edge> edges;
  Pages<Zone> zones;
  Pages<Hop> hops;
  PlanGrid grid;
  std::shared_ptr<Bedrock> bedrock = std::make_shared<Bedrock>();

  bool has_costs() const { return least_cost != most_cost; }
  std::uint32_t baked_count() const { return static_cast<std::uint32_t>(bedrock->reliefs.size()); }
  const Relief& relief_of(std::uint32_t polygon) const {
    return bedrock->reliefs[polygons[polygon].parent];
  }
  float height_at(std::uint32_t polygon, Vec2 point) const {
    return level_height ? *level_height : relief_height(relief_of(polygon), point);
  }
  Ground ground_at(std::uint32_t polygon, Vec2 point) const {
    return {lifted(point, height_at(polygon, point)), polygon};
  }
  float relief_height(const Relief& relief, Vec2 point) const;
  std::span<const Triangle> details_of(const Relief& relief) const {
    return {bedrock->details.data() + relief.first_detail, relief.detail_count};
  }

  // This holds unless a closed door forbids a step between the two zones.
  bool may_enter(std::uint32_t from_zone, std::uint32_t to_zone, ClosedDoors doors) const;
  bool may_cross(const Polygon& from, const Edge& edge, ClosedDoors doors) const {
    if (edge.neighbour == kNone) return false;
    const std::uint32_t zone = doors.empty() ? 0 : polygons[edge.neighbour].zone;
    return zone == 0 || may_enter(from.zone, zone, doors);
  }

  void outline_of(std::uint32_t polygon, Outline& outline) const;
  Vec2 nearest_point(std::uint32_t polygon, Vec2 point) const;
  // This moves the point a little toward the polygon's middle, so that rounding cannot put it past
  // an edge.
  Vec2 nudged_inside(std::uint32_t polygon, Vec2 point) const;
};

// A piece is a polygon before it is joined to its neighbours.
struct Piece {
  Outline outline;
  Relief relief;
  std::uint32_t zone = 0;
  float cost = 1;
};

// This is thrown for polygons heaped so deep that joining or indexing them would take all day.
struct TooTangled : std::exception {};

// Effort counts the steps of a build, since a sound mesh needs only so many for each polygon.
class Effort {
 public:
  Effort(std::size_t polygons, std::size_t steps_each) : left_((polygons + 20'000) * steps_each) {}
  void spend(std::size_t steps = 1) {
    if (steps > left_) throw TooTangled();
    left_ -= steps;
  }

 private:
  std::size_t left_;
};

// This may throw TooTangled.
Surface build_surface(const Patches& patches, const LevelSource& source, const NavSpec& spec,
                      float agent_radius, std::vector<std::string>& warnings);

// No cut is made within this many metres of a corner.
inline constexpr float kSnap = 0.01F;

// A footprint is the ground that a box affects: what lies under it between two heights.
struct Footprint {
  TurnedBox box;
  float low = 0;
  float high = 0;
};
// The box is relative to Surface::origin. The footprint has no margin for the agent's radius.
Footprint footprint_of(const TurnedBox& box, CutKind kind, const NavSpec& spec);

// This cuts the ground under each door into pieces of its own, and fills Surface::zones.
void cut_doors(Surface& surface, std::vector<Piece>& pieces, const NavSpec& spec,
               float agent_radius, std::vector<std::string>& warnings);

// This fills the polygons, edges and reliefs, joining pieces wherever their edges lie along each
// other.
void stitch(Surface& surface, const std::vector<Piece>& pieces, float max_step);

std::optional<Ground> locate(const Surface& surface, Vec3 point, float reach, float height);

// This returns nothing unless the point stands on the polygon, which is uncut and near no door.
std::optional<Ground> ground_on(const Surface& surface, std::uint32_t polygon, Vec3 point);

// This is NavMesh::walk. What it appends to `points` is in world coordinates.
Walk walk(const Surface& surface, const Ground& from, Vec2 to, ClosedDoors doors,
          std::vector<Waypoint>* points);

// This holds if the walk ended at the goal, and not on a floor above or below it.
inline bool arrives(const Walk& walk, const Ground& goal) {
  constexpr float kSameFloor = 0.3F;
  return walk.reached &&
         (walk.end.polygon == goal.polygon || std::abs(walk.end.at.y - goal.at.y) < kSameFloor);
}

}  // namespace mobmind::nav
