#include "geometry/nav/baking/bake.h"

#include <fmt/core.h>

#include <mutex>

#include "core/input_error.h"
#include "geometry/nav/baking/bake_tile.h"

namespace mobmind::nav {
namespace {

constexpr double kMaxTiles = 1 << 22;
constexpr double kMaxVoxelColumns = 2e9;
constexpr std::size_t kMaxTileEntries = 100'000'000;
constexpr int kMaxErosion = 120;

int voxels_to_cover(float length, float cell_size) {
  return static_cast<int>(std::ceil(length / cell_size - 1e-3F));
}

// This finds the coarsest division of a map's tile that keeps the agent near its true size, and
// keeps a corridor of one tile open if the agent fits it.
float grid_cell_size(float tile_size, float radius) {
  const int finest = std::clamp(voxels_to_cover(tile_size, radius / 8), 1, 4096);
  for (int parts = 1; parts < finest; ++parts) {
    const float cell = tile_size / static_cast<float>(parts);
    const float margin = static_cast<float>(voxels_to_cover(radius, cell)) * cell;
    const bool closes_corridor = 2 * radius < tile_size && 2 * margin > tile_size - cell / 2;
    if (margin <= radius * 1.25F && !closes_corridor) return cell;
  }
  return tile_size / static_cast<float>(finest);
}

float cell_size_for(const LevelSource& source, const NavSpec& spec, float radius) {
  if (source.tile_size > 0) {
    if (spec.cell_size == 0) return grid_cell_size(source.tile_size, std::max(radius, 0.05F));
    return source.tile_size / std::max(1.0F, std::round(source.tile_size / spec.cell_size));
  }
  if (spec.cell_size > 0) return spec.cell_size;
  if (radius == 0) return 0.125F;
  // Wider voxels than this turn ramps into ledges.
  constexpr float kCoarsest = 0.2F;
  return std::max(0.05F,
                  radius / static_cast<float>(std::max(2, voxels_to_cover(radius, kCoarsest))));
}

BakePlan make_plan(const LevelSource& source, const NavSpec& spec, float radius, Vec3 origin) {
  BakePlan plan;
  plan.file = source.name;
  plan.on_grid = source.tile_size > 0;
  plan.cell_size = cell_size_for(source, spec, radius);
  plan.tile_width = plan.on_grid ? 64 : 128;
  plan.erosion = voxels_to_cover(radius, plan.cell_size);
  plan.agent_height = spec.agent_height;
  plan.max_climb = spec.max_climb;
  const Box bounds = clipped_bounds(source);
  plan.bounds = {bounds.min - origin, bounds.max - origin};
  if (source.clip) plan.clip = {source.clip->min - origin, source.clip->max - origin};
  if (plan.erosion > kMaxErosion) {
    throw InputError(source.name, 0,
                     fmt::format("an agent_radius of {} is over {} voxels of {} m; raise cell_size",
                                 radius, kMaxErosion, plan.cell_size));
  }
  return plan;
}

[[noreturn]] void refuse_size(const BakePlan& plan) {
  const Vec2 size = rect_of(plan.bounds).size();
  throw InputError(plan.file, 0,
                   fmt::format("{:.0f} by {:.0f} m is too much to bake with voxels of {:.3g} m; "
                               "check scale, clip it with bounds, or raise cell_size",
                               size.x, size.y, plan.cell_size));
}

// A Tiling hands out the triangles that matter to walking, tile by tile.
class Tiling {
 public:
  Tiling(const LevelSource& source, const NavSpec& spec, const BakePlan& plan, Vec3 origin)
      : source_(source), plan_(plan), origin_(origin), least_up_(direction_of(spec.max_slope).y) {
    const Rect area = rect_of(plan.bounds);
    const float width = plan.cell_size * static_cast<float>(plan.tile_width);
    if ((area.size().x / width + 1) * (area.size().y / width + 1) > kMaxTiles) refuse_size(plan);
    grid_ = PlanGrid(area, width);

    const float margin = plan.cell_size * static_cast<float>(plan.border());
    Buckets<std::uint32_t>::Entries entries;
    for (std::uint32_t i = 0; i < source.mesh.triangles.size(); ++i) {
      const Triangle corners = local_triangle(i);
      if (!layer_of(i).blocks_walking || !rect_of(corners).touches(area.grown(margin))) continue;
      grid_.for_each_cell(corners, margin,
                          [&](std::uint32_t cell) { entries.emplace_back(cell, i); });
      if (entries.size() > kMaxTileEntries) refuse_size(plan);
    }
    triangles_ = {grid_.size(), entries};
  }

  std::size_t size() const { return grid_.size(); }

  // The tile has no triangles if none of them is walkable.
  Tile tile(std::size_t index) const {
    Tile tile{static_cast<int>(index % grid_.columns()) * plan_.tile_width,
              static_cast<int>(index / grid_.columns()) * plan_.tile_width};
    bool any_walkable = false;
    for (const std::uint32_t i : triangles_[index]) {
      const Triangle corners = local_triangle(i);
      const Vec3 normal = normal_of(corners);
      const bool gentle = normal.y > 0 && normal.y >= (least_up_ - 1e-5F) * glm::length(normal);
      const bool has_own_cost = layer_of(i).cost != source_.layers[0].cost;
      tile.triangles.push_back({corners, gentle && layer_of(i).walkable,
                                has_own_cost ? source_.mesh.layers[i] : std::uint8_t{0}});
      any_walkable |= tile.triangles.back().walkable;
    }
    if (!any_walkable) tile.triangles.clear();
    return tile;
  }

 private:
  const Layer& layer_of(std::uint32_t i) const { return source_.layers[source_.mesh.layers[i]]; }
  Triangle local_triangle(std::uint32_t i) const {
    const Triangle world = triangle_of(source_.mesh, i);
    return {world[0] - origin_, world[1] - origin_, world[2] - origin_};
  }

  const LevelSource& source_;
  const BakePlan& plan_;
  Vec3 origin_;
  float least_up_;
  PlanGrid grid_;
  Buckets<std::uint32_t> triangles_;
};

Vec3 tile_corner(const BakePlan& plan, const Tile& tile, int right, int down, float height) {
  const int width = plan.tile_width;
  return lifted(plan.voxel_corner(tile.x + right * width, tile.z + down * width), height);
}

// This adds the tiles that are open floor, and returns those that need voxels.
std::vector<std::size_t> take_open_tiles(const BakePlan& plan, const Tiling& tiling, Patches& out) {
  std::vector<std::size_t> rest;
  for (std::size_t i = 0; i < tiling.size(); ++i) {
    const Tile tile = tiling.tile(i);
    if (tile.triangles.empty()) continue;
    if (const std::optional<float> y = open_floor_height(plan, tile)) {
      out.add(std::array{tile_corner(plan, tile, 0, 0, *y), tile_corner(plan, tile, 0, 1, *y),
                         tile_corner(plan, tile, 1, 1, *y), tile_corner(plan, tile, 1, 0, *y)},
              {}, tile.triangles[0].layer);
      continue;
    }
    rest.push_back(i);
    const double columns = squared(static_cast<float>(plan.tile_width));
    if (static_cast<double>(rest.size()) * columns > kMaxVoxelColumns) refuse_size(plan);
  }
  return rest;
}

}  // namespace

Box clipped_bounds(const LevelSource& source) {
  Box box = source.bounds;
  if (!source.clip) return box;
  box = {glm::max(box.min, source.clip->min), glm::min(box.max, source.clip->max)};
  if (source.tile_size > 0) {
    const Vec3 tiles = glm::floor((box.min - source.bounds.min) / source.tile_size);
    box.min = source.bounds.min + tiles * source.tile_size;
  }
  return box;
}

void require_walkable_extent(const std::string& file, const Rect& area) {
  const float extent = std::max(area.size().x, area.size().y);
  if (extent <= kMaxWalkableExtent) return;
  throw InputError(file, 0,
                   fmt::format("the level is {:.0f} m across, over the limit of {} m; check scale, "
                               "or clip it with bounds",
                               extent, kMaxWalkableExtent));
}

Patches bake(const LevelSource& source, const NavSpec& spec, float agent_radius,
             const Workers& workers, const BakeOptions& options) {
  Patches all;
  const Box bounds = clipped_bounds(source);
  if (source.mesh.triangles.empty() || rect_of(bounds).empty()) return all;
  require_walkable_extent(source.name, rect_of(bounds));
  all.origin = origin_near(bounds);
  const BakePlan plan = make_plan(source, spec, agent_radius, all.origin);
  const Tiling tiling(source, spec, plan, all.origin);
  const std::vector<std::size_t> tiles = take_open_tiles(plan, tiling, all);

  std::vector<Patches> baked(tiles.size());
  std::mutex mutex;
  std::size_t done = 0;
  std::size_t patch_count = all.patches.size();
  workers.run(tiles.size(), [&](std::size_t i) {
    baked[i] = bake_tile(plan, tiling.tile(tiles[i]));
    const std::lock_guard lock(mutex);
    patch_count += baked[i].patches.size();
    if (patch_count > kMaxPatches) refuse_size(plan);
    if (options.progress) options.progress(++done, tiles.size());
  });
  for (const Patches& tile : baked) {
    for (const Patch& patch : tile.patches)
      all.add(tile.corners_of(patch), tile.details_of(patch), patch.layer);
  }
  return all;
}

}  // namespace mobmind::nav
