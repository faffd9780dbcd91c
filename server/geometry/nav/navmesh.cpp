#include "geometry/nav/navmesh.h"

#include "core/memory.h"
#include "geometry/nav/baking/bake.h"
#include "geometry/nav/baking/bake_cache.h"
#include "geometry/nav/cutting/cutter.h"
#include "geometry/nav/ready_navmesh.h"
#include "geometry/nav/search.h"

namespace mobmind {

namespace {

// This is what every copy of a navmesh shares.
struct Baked {
  Baked(const nav::Patches& patches, const LevelSource& source, const NavSpec& given, float radius,
        std::vector<std::string> earlier_warnings)
      : agent_radius(radius),
        spec{.agent_height = given.agent_height, .max_climb = given.max_climb},
        warnings(std::move(earlier_warnings)),
        floor(build_surface(patches, source, given, radius, warnings)),
        rooms(floor.surface) {}

  float agent_radius;
  NavSpec spec;
  bool came_from_cache = false;
  std::vector<std::string> warnings;
  nav::Floor floor;
  nav::Rooms rooms;
  nav::Landmarks landmarks;
};

}  // namespace

struct NavMesh::Data : nav::Floor {
  Data(std::shared_ptr<const Baked> shared, const NavMesh& original)
      : Floor(shared->floor), baked(std::move(shared)), uncut(original) {}

  bool is_cut() const { return cutter && !cutter->empty(); }
  std::uint32_t parent_of(const Ground& ground) const {
    return surface.polygons[ground.polygon].parent;
  }
  Ground to_local(const Ground& ground) const {
    return {ground.at - surface.origin, ground.polygon};
  }
  Ground to_world(const Ground& ground) const {
    return {ground.at + surface.origin, ground.polygon};
  }
  bool holds(const Ground& ground) const { return ground.polygon < surface.polygons.size(); }

  // This appends the points if nothing is in the way, and if no other way is cheaper or
  // `at_any_cost`.
  bool walk_straight(const Ground& from, const Ground& to, ClosedDoors doors,
                     std::vector<Waypoint>& points, bool at_any_cost = false) const {
    const std::size_t before = points.size();
    const Walk walk = nav::walk(surface, from, flat(to.at), doors, &points);
    const bool arrived = nav::arrives(walk, to) && (walk.is_cheapest || at_any_cost);
    if (!arrived) points.resize(before);
    return arrived;
  }

  std::optional<Ground> substitute_goal(const Ground& from, const Ground& to, ClosedDoors doors,
                                        std::uint32_t& work) const {
    if (!is_cut() && baked->rooms.room_of(from.polygon) == baked->rooms.room_of(to.polygon))
      return {};
    return districts.substitute_goal(surface, from, to, doors, work);
  }

  // This adds the points between the corners that slopes and stairs call for.
  void follow(Ground at, std::span<const nav::PathCorner> corners,
              std::vector<Waypoint>& points) const {
    for (const nav::PathCorner& corner : corners) {
      const bool needs_heights = corner.by == Traversal::walk && !surface.level_height;
      if (!needs_heights || !walk_straight(at, corner.ground, {}, points, true)) {
        points.push_back({corner.ground.at + surface.origin, corner.by});
      }
      at = corner.ground;
    }
  }

  std::shared_ptr<const Baked> baked;
  const NavMesh& uncut;
  // It is made at the first cut.
  std::unique_ptr<nav::Cutter> cutter;
};

NavMesh::NavMesh(const LevelSource& source, const NavSpec& spec, float agent_radius,
                 const Workers& workers, const BakeOptions& options) {
  const bool ready = has_ready_navmesh(source);
  const bool caching = !ready && !options.cache_dir.empty();
  std::vector<std::string> warnings;
  if (ready && spec.agent_radii.size() > 1) {
    warnings.emplace_back("a ready navmesh has one agent size, so mobs of every radius share it");
  }

  const nav::CacheKey key = caching ? nav::bake_key(source, spec, agent_radius) : nav::CacheKey{};
  std::optional<nav::CachedBake> bake;
  if (caching) bake = nav::load_cache(options.cache_dir, key, warnings);
  const bool cached = bake.has_value();
  if (!cached) {
    bake = {key, ready ? nav::ready_patches(source)
                       : nav::bake(source, spec, agent_radius, workers, options)};
  }
  std::shared_ptr<Baked> baked;
  try {
    baked = std::make_shared<Baked>(bake->patches, source, spec, agent_radius, std::move(warnings));
  } catch (const nav::TooTangled&) {
    throw InputError(ready ? source.navmesh_name : source.name, 0,
                     "too many polygons or doors lie on top of each other");
  }
  baked->came_from_cache = cached;
  data_ = std::make_unique<Data>(baked, *this);

  const nav::CacheKey landmark_key = nav::landmark_key(spec);
  const bool up_to_date = cached && bake->landmark_key == landmark_key;
  if (!up_to_date) bake->landmarks.clear();
  baked->landmarks = make_landmarks(baked->floor.surface, baked->rooms, std::move(bake->landmarks));
  if (!caching || up_to_date) return;
  nav::store_cache(options.cache_dir,
                   {key, std::move(bake->patches), landmark_key, baked->landmarks.distances},
                   baked->warnings);
}

NavMesh::NavMesh(const NavMesh& original)
    : data_(std::make_unique<Data>(original.data_->baked, original.uncut())) {}

NavMesh::~NavMesh() = default;

std::uint32_t NavMesh::change(std::span<const Cut> put, std::span<const CutId> removed) {
  const Baked& baked = *data_->baked;
  if (!data_->cutter)
    data_->cutter =
        std::make_unique<nav::Cutter>(baked.floor, *data_, baked.spec, baked.agent_radius);
  return data_->cutter->change(put, removed);
}

const NavMesh& NavMesh::uncut() const { return data_->uncut; }
Ground NavMesh::uncut_ground(const Ground& ground) const {
  return {ground.at, data_->parent_of(ground)};
}
bool NavMesh::has_costs() const { return data_->surface.has_costs(); }

float NavMesh::agent_radius() const { return data_->baked->agent_radius; }
bool NavMesh::came_from_cache() const { return data_->baked->came_from_cache; }
const std::vector<std::string>& NavMesh::warnings() const { return data_->baked->warnings; }

std::optional<Ground> NavMesh::locate(Vec3 point, float reach, float height) const {
  std::optional<Ground> ground =
      nav::locate(data_->surface, point - data_->surface.origin, reach, height);
  if (ground) ground->at += data_->surface.origin;
  return ground;
}

std::optional<Ground> NavMesh::locate_from(std::uint32_t guess, Vec3 point) const {
  std::optional<Ground> ground =
      nav::ground_on(data_->surface, guess, point - data_->surface.origin);
  if (!ground) return locate(point);
  ground->at += data_->surface.origin;
  return ground;
}

void NavMesh::prefetch_around(std::uint32_t guess, Vec3 point) const {
  const nav::Surface& surface = data_->surface;
  data_->open_ground.prefetch_around(flat(point - surface.origin));
  if (guess >= surface.baked_count()) return;
  const nav::Polygon& polygon = surface.polygons[guess];
  prefetch(&surface.edges[polygon.first_edge]);
  prefetch(&surface.edges[polygon.end_edge - 1]);
}

Walk NavMesh::walk(const Ground& from, Vec3 to, ClosedDoors doors,
                   std::vector<Waypoint>* points) const {
  const Data& data = *data_;
  if (!data.holds(from)) return {from, false};
  Walk result =
      nav::walk(data.surface, data.to_local(from), flat(to - data.surface.origin), doors, points);
  result.end.at += data.surface.origin;
  return result;
}

bool NavMesh::is_open_between(Vec3 from, Vec3 to) const {
  const Vec3 origin = data_->surface.origin;
  return data_->open_ground.is_open(flat(from - origin), flat(to - origin));
}

PathResult NavMesh::find_path(const Ground& from, const Ground& to, ClosedDoors doors,
                              std::vector<Waypoint>& points) const {
  const Data& data = *data_;
  points.clear();
  if (!data.holds(from) || !data.holds(to)) return {};
  PathResult result{PathStatus::complete, 0, 1};
  const Ground start = data.to_local(from);
  Ground goal = data.to_local(to);
  if (!data.walk_straight(start, goal, doors, points)) {
    if (const auto nearest = data.substitute_goal(start, goal, doors, result.work)) {
      goal = *nearest;
      result.status = PathStatus::partial;
    }
    if (result.status == PathStatus::complete || !data.walk_straight(start, goal, doors, points)) {
      data.follow(start,
                  search(data.surface, data.baked->landmarks, start, goal, doors, result.work),
                  points);
    }
  }
  if (points.empty()) result.status = PathStatus::none;
  Vec3 at = from.at;
  for (const Waypoint& point : points) {
    result.length += glm::distance(at, point.at);
    at = point.at;
  }
  return result;
}

std::uint32_t NavMesh::island_of(const Ground& ground) const {
  return data_->holds(ground) ? data_->baked->rooms.island_of(data_->parent_of(ground)) : 0;
}

std::span<const float> NavMesh::island_areas() const { return data_->baked->rooms.island_areas(); }
float NavMesh::walkable_area() const { return data_->baked->rooms.total_area(); }

std::optional<Ground> NavMesh::random_ground(Random& random,
                                             std::optional<std::uint32_t> island) const {
  constexpr int kTries = 64;
  for (int tried = 0; tried < kTries; ++tried) {
    std::optional<Ground> ground = data_->baked->rooms.random_ground(random, island);
    if (!ground) break;
    if (data_->is_cut()) ground = nav::locate(data_->surface, ground->at, 0, nav::kSnap);
    if (ground) return data_->to_world(*ground);
  }
  return {};
}

void NavMesh::for_each_polygon(
    const std::function<void(std::span<const Vec3>, std::uint32_t)>& visit) const {
  const nav::Surface& surface = data_->surface;
  nav::Outline outline;
  for (std::uint32_t parent = 0; parent < surface.baked_count(); ++parent) {
    const nav::Polygon& baked = surface.polygons[parent];
    for (std::uint32_t piece = baked.first_piece; piece < baked.end_piece; ++piece) {
      surface.outline_of(piece, outline);
      for (Vec3& corner : outline) corner += surface.origin;
      visit(outline, data_->baked->rooms.island_of(parent));
    }
  }
}

}  // namespace mobmind
