#include "geometry/level.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <utility>

#include "core/input_error.h"
#include "geometry/nav/baking/bake.h"

namespace mobmind {
namespace {

void require_range(const LevelSource& source, const char* key, float value, float low, float high) {
  if (value >= low && value <= high) return;
  throw InputError(source.name, 0,
                   fmt::format("{} is {}, but must be from {} to {}", key, value, low, high));
}

void require_count(const LevelSource& source, const char* what, std::size_t count,
                   std::size_t limit) {
  if (count <= limit) return;
  throw InputError(source.name, 0,
                   fmt::format("{} {} are over the limit of {}", count, what, limit));
}

void require_position(const LevelSource& source, const char* what, Vec3 point) {
  for (int axis = 0; axis < 3; ++axis) {
    require_range(source, what, point[axis], -kMaxLevelCoordinate, kMaxLevelCoordinate);
  }
}

NavSpec checked(NavSpec spec, const LevelSource& source) {
  if (spec.agent_radii.empty()) throw InputError(source.name, 0, "no agent_radius is given");
  require_count(source, "agent sizes", spec.agent_radii.size(), kMaxAgentSizes);
  require_count(source, "kinds of `moves_on`, counting each size,", spec.special_agents.size(),
                kMaxSpecialAgents);
  require_count(source, "doors", spec.doors.size(), kMaxDoors);
  require_count(source, "links", spec.links.size(), kMaxLinks);
  for (const float radius : spec.agent_radii) require_range(source, "agent_radius", radius, 0, 20);
  require_range(source, "agent_height", spec.agent_height, 0.05F, 100);
  require_range(source, "max_climb", spec.max_climb, 0, 100);
  require_range(source, "max_slope", spec.max_slope, 0, 90);
  require_range(source, "auto_links.drop", spec.auto_links.drop, 0, 100);
  require_range(source, "auto_links.gap", spec.auto_links.gap, 0, 20);
  if (spec.cell_size != 0) require_range(source, "cell_size", spec.cell_size, 0.01F, 10);
  for (const Vec3 corner : {source.bounds.min, source.bounds.max}) {
    require_position(source, "a coordinate of the level", corner);
  }
  if (!has_ready_navmesh(source)) {
    nav::require_walkable_extent(source.name, rect_of(nav::clipped_bounds(source)));
  }
  for (const Box& door : spec.doors) {
    for (const Vec3 at : {door.min, door.max}) require_position(source, "a door's coordinate", at);
  }
  for (const Link& link : spec.links) {
    for (const Vec3 at : {link.from, link.to}) require_position(source, "a link's coordinate", at);
  }
  return spec;
}

LayerMask layers_of(const Mesh& mesh) {
  LayerMask mask = 0;
  for (const std::uint8_t layer : mesh.layers) mask |= LayerMask{1} << layer;
  return mask;
}

void append(const Mesh& from, LayerMask layers, Mesh& to) {
  const auto first = static_cast<std::uint32_t>(to.vertices.size());
  to.vertices.insert(to.vertices.end(), from.vertices.begin(), from.vertices.end());
  for (std::size_t i = 0; i < from.triangles.size(); ++i) {
    if ((layers >> from.layers[i] & 1) == 0) continue;
    const auto [a, b, c] = from.triangles[i];
    to.triangles.push_back({first + a, first + b, first + c});
    to.layers.push_back(from.layers[i]);
  }
}

// This is the level as such a mob finds it. A tile map builds water as walls, which give way to
// their ground.
LevelSource source_for(LevelSource source, Mobility mobility) {
  const Mesh whole = std::exchange(source.mesh, {});
  append(whole, ~(mobility.moves_on & layers_of(source.special_ground)), source.mesh);
  append(source.special_ground, mobility.moves_on, source.mesh);
  for (std::size_t i = 0; i < source.layers.size(); ++i) {
    Layer& layer = source.layers[i];
    const bool crossed = (mobility.moves_on >> i & 1) != 0;
    layer.blocks_walking |= crossed;
    layer.walkable = crossed || (layer.walkable && mobility.walks);
  }
  return source;
}

Box bounds_of(const LevelSource& source, const NavMesh& navmesh) {
  std::optional<Box> box;
  if (!source.mesh.triangles.empty()) box = source.bounds;
  if (has_ready_navmesh(source)) {
    navmesh.for_each_polygon([&](std::span<const Vec3> corners, std::uint32_t) {
      for (const Vec3 at : corners) {
        box = box ? Box{glm::min(box->min, at), glm::max(box->max, at)} : Box{at, at};
      }
    });
  }
  if (!box || !source.clip) return box.value_or(Box{});
  const Vec3 min = glm::max(box->min, source.clip->min);
  return {min, glm::max(min, glm::min(box->max, source.clip->max))};
}

}  // namespace

Level::Level(LevelSource source, NavSpec spec, const Workers& workers, const BakeOptions& options)
    : source_(std::move(source)), spec_(checked(std::move(spec), source_)) {
  // Sight is built beside the navmeshes, which take about as long to come from the cache.
  std::future<std::unique_ptr<Sight>> sight =
      std::async(workers.threads() > 1 ? std::launch::async : std::launch::deferred,
                 [this] { return std::make_unique<Sight>(source_); });
  for (const float radius : spec_.agent_radii) {
    const auto same = [&](const auto& mesh) { return mesh->agent_radius() == radius; };
    if (std::any_of(navmeshes_.begin(), navmeshes_.end(), same)) continue;
    navmeshes_.push_back(std::make_unique<NavMesh>(source_, spec_, radius, workers, options));
    // A ready navmesh was made for one size, and everybody shares it.
    if (has_ready_navmesh(source_)) break;
  }
  mobilities_.resize(navmeshes_.size());
  for (const auto& [radius, mobility] : spec_.special_agents) {
    navmeshes_.push_back(
        std::make_unique<NavMesh>(source_for(source_, mobility), spec_, radius, workers, options));
    mobilities_.push_back(mobility);
  }
  bounds_ = bounds_of(source_, navmesh());
  sight_ = sight.get();
}

bool Level::has_navmesh_for(Mobility mobility) const {
  return std::ranges::count(mobilities_, mobility) > 0;
}

const NavMesh& Level::navmesh_for(float radius, Mobility mobility) const {
  if (!has_navmesh_for(mobility)) mobility = {};
  const NavMesh* best = nullptr;
  for (std::size_t i = 0; i < navmeshes_.size(); ++i) {
    if (mobilities_[i] != mobility) continue;
    const NavMesh* mesh = navmeshes_[i].get();
    if (best == nullptr) best = mesh;
    const float width = mesh->agent_radius();
    const bool better = best->agent_radius() < radius
                            ? width > best->agent_radius()
                            : width >= radius && width < best->agent_radius();
    if (better) best = mesh;
  }
  return *best;
}

// The walls that stand for a tile map's water would shield whoever swims in it.
LayerMask Level::solid_layers() const {
  LayerMask solid = 0;
  for (std::size_t i = 0; i < source_.layers.size(); ++i) {
    if (source_.layers[i].blocks_walking) solid |= LayerMask{1} << i;
  }
  for (const SpecialAgent& agent : spec_.special_agents)
    solid &= ~(agent.mobility.moves_on & layers_of(source_.special_ground));
  return solid;
}

std::vector<std::string> Level::warnings() const {
  std::vector<std::string> all = source_.warnings;
  // A door or a link that is out of a swimmer's reach is nothing to warn of.
  for (std::size_t i = 0; i < navmeshes_.size() && mobilities_[i] == Mobility{}; ++i) {
    for (const std::string& warning : navmeshes_[i]->warnings()) {
      if (std::find(all.begin(), all.end(), warning) == all.end()) all.push_back(warning);
    }
  }
  return all;
}

}  // namespace mobmind
