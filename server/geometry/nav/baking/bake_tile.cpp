#include "geometry/nav/baking/bake_tile.h"

#include <Recast.h>

#include <memory>

#include "core/input_error.h"
#include "geometry/nav/baking/refine_heights.h"

namespace mobmind::nav {
namespace {

constexpr int kCornersPerPolygon = 6;
constexpr float kVoxelHeight = 0.05F;

template <class T>
std::unique_ptr<T, void (*)(T*)> owned(T* object, void (*release)(T*)) {
  if (object == nullptr) throw std::bad_alloc();
  return {object, release};
}

Rect bordered_rect(const BakePlan& plan, const Tile& tile) {
  const int beyond = plan.tile_width + plan.border();
  return {plan.voxel_corner(tile.x - plan.border(), tile.z - plan.border()),
          plan.voxel_corner(tile.x + beyond, tile.z + beyond)};
}

bool contains(const Rect& rect, Vec2 point) { return rect.touches({point, point}); }

// Where two surfaces meet, Recast keeps the higher area, so a road wins over the floor under it.
std::uint8_t area_of(const BakeTriangle& triangle) {
  return triangle.walkable ? triangle.layer + 1 : RC_NULL_AREA;
}

// A FloorPlan says which voxels of a flat map are floor. Recast would put a wall that lies between
// two voxels into one of them, so that corridors shrank on one side, and would not keep agents off
// outer corners.
class FloorPlan {
 public:
  FloorPlan(const BakePlan& plan, const Tile& tile, int width)
      : width_(width), grid_(bordered_rect(plan, tile), plan.cell_size), open_(width * width) {
    for (const bool floor : {true, false}) {
      for (const BakeTriangle& triangle : tile.triangles) {
        if (triangle.walkable == floor) paint(triangle.corners, area_of(triangle));
      }
    }
    for (const BakeTriangle& triangle : tile.triangles) {
      if (normal_of(triangle.corners).y == 0) close_thin_wall(triangle.corners);
    }
    if (plan.clip) {
      for_each_voxel(bordered_rect(plan, tile), [&](std::uint8_t& open, Vec2 centre) {
        if (!contains(rect_of(*plan.clip), centre)) open = 0;
      });
    }
    for (int i = 0; i < plan.erosion; ++i) {
      erode(1);
      erode(width_);
    }
  }

  std::uint8_t area(int x, int z) const { return open_[z * width_ + x]; }

 private:
  template <class Visit>
  void for_each_voxel(const Rect& rect, Visit visit) {
    const int last_x = std::min(width_ - 1, grid_.column_of(rect.max.x));
    const int last_z = std::min(width_ - 1, grid_.row_of(rect.max.y));
    for (int z = grid_.row_of(rect.min.y); z <= last_z; ++z) {
      for (int x = grid_.column_of(rect.min.x); x <= last_x; ++x) {
        visit(open_[z * width_ + x], grid_.corner(x, z) + grid_.cell_size() / 2);
      }
    }
  }

  void paint(const Triangle& triangle, std::uint8_t area) {
    if (normal_of(triangle).y == 0) return;
    for_each_voxel(rect_of(triangle), [&](std::uint8_t& open, Vec2 centre) {
      if (sample_height(triangle, centre).outside < 1e-5F)
        open = area == 0 ? 0 : std::max(open, area);
    });
  }

  // A wall with floor on both sides takes the voxels beside it.
  void close_thin_wall(const Triangle& wall) {
    const Vec2 across = unit_or(flat(normal_of(wall)), Vec2(0)) * grid_.cell_size();
    const Rect area = rect_of(wall).grown(grid_.cell_size() * 0.75F);
    const Rect beside{rect_of(wall).min - glm::abs(across), rect_of(wall).max + glm::abs(across)};
    for_each_voxel(area, [&](std::uint8_t& open, Vec2 centre) {
      const float side = glm::dot(centre - flat(wall[0]), across) / squared(grid_.cell_size());
      if (open == 0 || side < 0 || side >= 1 || !contains(beside, centre)) return;
      const Vec2 mirror = centre - across;
      const int x = std::min(width_ - 1, grid_.column_of(mirror.x));
      const int z = std::min(width_ - 1, grid_.row_of(mirror.y));
      if (open_[z * width_ + x] != 0) open = 0;
    });
  }

  // Rows wrap into each other, which only touches the border.
  void erode(int step) {
    const std::vector<std::uint8_t> before = open_;
    for (int i = step; i + step < width_ * width_; ++i)
      open_[i] = before[i - step] != 0 && before[i + step] != 0 ? before[i] : 0;
  }

  int width_;
  PlanGrid grid_;
  std::vector<std::uint8_t> open_;
};

// A TileBaker takes one tile through Recast's stages.
class TileBaker {
 public:
  TileBaker(const BakePlan& plan, const Tile& tile)
      : plan_(plan), tile_(tile), width_(plan.tile_width + 2 * plan.border()) {
    float low = kInfinity;
    float high = -kInfinity;
    for (const BakeTriangle& triangle : tile.triangles) {
      if (!triangle.walkable) continue;
      for (const Vec3 corner : triangle.corners) {
        low = std::min(low, corner.y);
        high = std::max(high, corner.y);
      }
    }
    floor_height_ = low;
    high += plan.agent_height + 1;
    // Recast counts a span's top in 13 bits and its headroom in 8.
    voxel_height_ =
        std::max({kVoxelHeight, (high - low) / (RC_SPAN_MAX_HEIGHT - 64), plan.agent_height / 250});
    low = (std::floor(low / voxel_height_) - 1.5F) * voxel_height_;
    const Rect rect = bordered_rect(plan, tile);
    box_ = {lifted(rect.min, low), lifted(rect.max, high)};
    headroom_ = std::max(3, static_cast<int>(std::ceil(plan.agent_height / voxel_height_ - 1e-3F)));
    climb_ = static_cast<int>(plan.max_climb / voxel_height_ + 1e-3F);
  }

  Patches run() {
    const auto ground = owned(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    find_ground(*ground);
    if (ground->spanCount == 0) return {};
    const auto polygons = owned(rcAllocPolyMesh(), rcFreePolyMesh);
    find_polygons(*ground, *polygons);
    if (polygons->npolys == 0) return {};
    if (plan_.on_grid) return flat_patches(*polygons);

    const auto detail = owned(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    const float spacing = std::max(0.5F, 4 * plan_.cell_size);
    require(
        rcBuildPolyMeshDetail(&context_, *polygons, *ground, spacing, 2 * voxel_height_, *detail));
    return detailed_patches(*ground, *polygons, *detail);
  }

 private:
  void require(bool done) const {
    if (done) return;
    throw InputError(plan_.file, 0, "the level is too intricate to bake; raise cell_size");
  }

  void find_ground(rcCompactHeightfield& ground) {
    const auto field = owned(rcAllocHeightfield(), rcFreeHeightField);
    require(rcCreateHeightfield(&context_, *field, width_, width_, &box_.min.x, &box_.max.x,
                                plan_.cell_size, voxel_height_));
    plan_.on_grid ? fill_from_floor_plan(*field) : fill_from_triangles(*field);
    if (rcGetHeightFieldSpanCount(&context_, *field) == 0) return;
    require(rcBuildCompactHeightfield(&context_, headroom_, climb_, *field, ground));
    if (!plan_.on_grid) require(rcErodeWalkableArea(&context_, plan_.erosion, ground));
  }

  void fill_from_floor_plan(rcHeightfield& field) {
    const FloorPlan floor(plan_, tile_, width_);
    for (int z = 0; z < width_; ++z) {
      for (int x = 0; x < width_; ++x) {
        if (const std::uint8_t area = floor.area(x, z))
          require(rcAddSpan(&context_, field, x, z, 0, 1, area, 0));
      }
    }
  }

  void fill_from_triangles(rcHeightfield& field) {
    // Triangles are cut down first, since some versions of Recast smear what lies before the tile
    // onto its first row.
    const Rect rect = rect_of(box_);
    for (const BakeTriangle& triangle : tile_.triangles) {
      const Rect extent = rect_of(triangle.corners);
      const std::uint8_t area = area_of(triangle);
      if (contains(rect, extent.min) && contains(rect, extent.max)) {
        rasterize(triangle.corners, area, field);
      } else {
        rasterize(clip_outline(triangle.corners, rect, 0), area, field);
      }
    }
    rcFilterLowHangingWalkableObstacles(&context_, climb_, field);
    rcFilterLedgeSpans(&context_, headroom_, climb_, field);
    rcFilterWalkableLowHeightSpans(&context_, headroom_, field);
    if (plan_.clip) drop_ground_outside(*plan_.clip, field);
  }

  void rasterize(std::span<const Vec3> fan, unsigned char area, rcHeightfield& field) {
    for (std::size_t i = 2; i < fan.size(); ++i) {
      require(
          rcRasterizeTriangle(&context_, &fan[0].x, &fan[i - 1].x, &fan[i].x, area, field, climb_));
    }
  }

  void drop_ground_outside(const Box& clip, rcHeightfield& field) const {
    const float low = clip.min.y - voxel_height_;
    const float high = clip.max.y + 2 * voxel_height_;
    for (int i = 0; i < width_ * width_; ++i) {
      const int row = i / width_;
      const Vec2 centre = flat(box_.min) + (Vec2(i % width_, row) + 0.5F) * plan_.cell_size;
      const bool inside = contains(rect_of(clip), centre);
      for (rcSpan* span = field.spans[i]; span != nullptr; span = span->next) {
        const float top = box_.min.y + static_cast<float>(span->smax) * voxel_height_;
        if (!inside || top < low || top > high) span->area = RC_NULL_AREA;
      }
    }
  }

  void find_polygons(rcCompactHeightfield& ground, rcPolyMesh& polygons) {
    const auto voxels = [&](float area) {
      return static_cast<int>(area / squared(plan_.cell_size));
    };
    if (plan_.on_grid) {
      // Its regions meet along straight lines, so that simplifying them moves nothing.
      require(rcBuildRegionsMonotone(&context_, ground, plan_.border(), 0, width_ * width_));
    } else {
      require(rcBuildDistanceField(&context_, ground));
      require(rcBuildRegions(&context_, ground, plan_.border(), voxels(0.5F), voxels(6)));
    }
    const float max_error = plan_.on_grid ? 0.01F : plan_.erosion > 1 ? 1.3F : 0.8F;
    const auto contours = owned(rcAllocContourSet(), rcFreeContourSet);
    require(rcBuildContours(&context_, ground, max_error, 0, *contours));
    if (contours->nconts == 0) return;
    require(rcBuildPolyMesh(&context_, *contours, kCornersPerPolygon, polygons));
  }

  // The outline is made from whole voxels, so that neighbouring tiles agree to the last bit.
  Outline outline_of(const rcPolyMesh& mesh, int polygon) const {
    Outline outline;
    const unsigned short* indices = &mesh.polys[polygon * 2 * mesh.nvp];
    for (int i = 0; i < mesh.nvp && indices[i] != RC_MESH_NULL_IDX; ++i) {
      const unsigned short* voxel = &mesh.verts[indices[i] * 3];
      outline.push_back(
          lifted(plan_.voxel_corner(tile_.x + voxel[0], tile_.z + voxel[2]), floor_height_));
    }
    return outline;
  }

  Patches flat_patches(const rcPolyMesh& polygons) const {
    Patches patches;
    for (int i = 0; i < polygons.npolys; ++i)
      patches.add(outline_of(polygons, i), {}, polygons.areas[i] - 1U);
    return patches;
  }

  Patches detailed_patches(const rcCompactHeightfield& ground, const rcPolyMesh& polygons,
                           const rcPolyMeshDetail& detail) {
    index_surfaces();
    const PlanGrid voxels(rect_of(box_), plan_.cell_size);
    std::vector<Outline> outlines;
    std::vector<std::vector<Triangle>> details;
    for (int i = 0; i < polygons.npolys; ++i) {
      const unsigned* mesh = &detail.meshes[i * 4];
      std::vector<Vec3> points;
      for (unsigned v = mesh[0]; v < mesh[0] + mesh[1]; ++v) {
        const float* at = &detail.verts[v * 3];
        points.push_back(on_real_surface({at[0], at[1], at[2]}));
      }
      std::vector<Triangle>& triangles = details.emplace_back();
      for (unsigned t = mesh[2]; t < mesh[2] + mesh[3]; ++t) {
        const unsigned char* corners = &detail.tris[t * 4];
        triangles.push_back({points[corners[0]], points[corners[1]], points[corners[2]]});
      }
      Outline& outline = outlines.emplace_back(outline_of(polygons, i));
      for (std::size_t c = 0; c < outline.size(); ++c) outline[c].y = points[c].y;
    }
    refine_heights(details, voxels, [&](std::size_t polygon, Vec3 at) {
      return ground_height(ground, voxels, polygons.regs[polygon], at);
    });
    Patches patches;
    for (std::size_t i = 0; i < outlines.size(); ++i)
      patches.add(outlines[i], details[i], polygons.areas[i] - 1U);
    return patches;
  }

  // Of the floors in the point's column, the polygon's own is the one in its region. A polygon may
  // overhang its region a little, and then takes the nearest floor that is within two steps.
  std::optional<float> ground_height(const rcCompactHeightfield& ground, const PlanGrid& voxels,
                                     unsigned region, Vec3 point) const {
    const int x = std::min(width_ - 1, voxels.column_of(point.x));
    const int z = std::min(width_ - 1, voxels.row_of(point.z));
    const rcCompactCell cell = ground.cells[z * width_ + x];
    std::optional<float> best;
    float best_gap = 2 * plan_.max_climb + 2 * voxel_height_;
    for (int i = cell.index; i < cell.index + cell.count; ++i) {
      const float top = box_.min.y + static_cast<float>(ground.spans[i].y) * voxel_height_;
      const float gap = region != 0 && ground.spans[i].reg == region ? 0 : std::abs(top - point.y);
      if (gap >= best_gap) continue;
      best = top;
      best_gap = gap;
    }
    if (!best) return {};
    return on_real_surface({point.x, *best + voxel_height_, point.z}).y;
  }

  void index_surfaces() {
    surface_grid_ = PlanGrid(rect_of(box_), 8 * plan_.cell_size);
    Buckets<const Triangle*>::Entries entries;
    for (const BakeTriangle& triangle : tile_.triangles) {
      if (!triangle.walkable) continue;
      surface_grid_.for_each_cell(triangle.corners, 0.01F, [&](std::uint32_t cell) {
        entries.emplace_back(cell, &triangle.corners);
      });
    }
    surfaces_ = {surface_grid_.size(), entries};
  }

  // Recast's heights are a voxel above the tops of voxels, so this brings them down onto the
  // triangles.
  Vec3 on_real_surface(Vec3 point) const {
    const float guess = point.y - 1.5F * voxel_height_;
    float best = guess;
    float best_gap = std::max(plan_.max_climb, 2 * plan_.cell_size) + 2 * voxel_height_;
    for (const Triangle* triangle : surfaces_[surface_grid_.cell_of(flat(point))]) {
      const HeightSample sample = sample_height(*triangle, flat(point));
      if (sample.outside > 1e-4F || std::abs(sample.height - guess) >= best_gap) continue;
      best = sample.height;
      best_gap = std::abs(best - guess);
    }
    return {point.x, best, point.z};
  }

  const BakePlan& plan_;
  const Tile& tile_;
  int width_;
  Box box_;
  float floor_height_ = 0;
  float voxel_height_ = 0;
  int headroom_ = 0;
  int climb_ = 0;
  rcContext context_{false};
  PlanGrid surface_grid_;
  Buckets<const Triangle*> surfaces_;
};

}  // namespace

std::optional<float> open_floor_height(const BakePlan& plan, const Tile& tile) {
  constexpr float kLevel = 1e-3F;
  const float height = tile.triangles.front().corners[0].y;
  for (const BakeTriangle& triangle : tile.triangles) {
    if (!triangle.walkable || triangle.layer != tile.triangles.front().layer) return {};
    for (const Vec3 corner : triangle.corners) {
      if (std::abs(corner.y - height) > kLevel) return {};
    }
  }
  const Rect rect = bordered_rect(plan, tile);
  if (plan.clip) {
    const Rect clip = rect_of(*plan.clip);
    const bool inside = contains(clip, rect.min) && contains(clip, rect.max);
    if (!inside || height < plan.clip->min.y || height > plan.clip->max.y) return {};
  }
  // Less area means a gap. More means overlaps, which could hide one.
  float area = 0;
  Rect covered;
  for (const BakeTriangle& triangle : tile.triangles) {
    const Outline part = clip_outline(triangle.corners, rect, 0);
    area += signed_area(part);
    for (const Vec3 corner : part) covered.add(flat(corner));
  }
  const bool whole = std::abs(area - rect.size().x * rect.size().y) < squared(plan.cell_size) / 2;
  if (!whole || covered.min != rect.min || covered.max != rect.max) return {};
  return height;
}

Patches bake_tile(const BakePlan& plan, const Tile& tile) { return TileBaker(plan, tile).run(); }

}  // namespace mobmind::nav
