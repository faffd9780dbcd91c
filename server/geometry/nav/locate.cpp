#include "geometry/nav/surface.h"

namespace mobmind::nav {
namespace {

// Ground within this many metres below or above a point is its ground, whatever else is near.
constexpr float kUnderfoot = 0.5F;

// The test allows for rounding.
bool contains(const Surface& surface, std::uint32_t index, Vec2 point) {
  const Polygon& polygon = surface.polygons[index];
  float outside = -kInfinity;
  for (std::uint32_t e = polygon.first_edge; e < polygon.end_edge; ++e) {
    outside = std::max(surface.edges[e].beyond(point), outside);
  }
  if (outside <= 0) return true;
  // Past the tip of a sliver, a point can be near the lines of both edges but far from either.
  return outside <= surface.slack &&
         length_squared(surface.nearest_point(index, point) - point) <= squared(2 * surface.slack);
}

// This calls visit(polygon) for the ground in a cell of the grid, until that returns true.
template <class Visit>
void visit_cell(const Surface& surface, std::uint32_t cell, Visit visit) {
  for (const std::uint32_t parent : surface.bedrock->polygons_in_cell[cell]) {
    const Polygon& baked = surface.polygons[parent];
    for (std::uint32_t piece = baked.first_piece; piece < baked.end_piece; ++piece) {
      if (visit(piece)) return;
    }
  }
}

// A point on the rim of a door's ground belongs outside it, or a mob there could walk through.
std::optional<Ground> ground_underfoot(const Surface& surface, Vec3 point, float height) {
  const Vec2 spot = flat(point);
  std::optional<Ground> best;
  std::size_t fewest_door_parts = 0;
  visit_cell(surface, surface.grid.cell_of(spot), [&](std::uint32_t index) {
    if (!contains(surface, index, spot)) return false;
    const Ground ground = surface.ground_at(index, spot);
    if (!(std::abs(ground.at.y - point.y) <= height)) return false;
    const std::uint32_t zone = surface.polygons[index].zone;
    const std::size_t door_parts = zone == 0 ? 0 : surface.zones[zone].size();
    if (!best || door_parts < fewest_door_parts) {
      best = ground;
      fewest_door_parts = door_parts;
    }
    return zone == 0;
  });
  return best;
}

std::optional<Ground> nearest_ground(const Surface& surface, Vec3 point, float reach,
                                     float height) {
  const Vec2 spot = flat(point);
  std::optional<Ground> best;
  float best_gap = kInfinity;
  surface.grid.for_each_cell(Rect{spot, spot}.grown(reach), [&](std::uint32_t cell) {
    visit_cell(surface, cell, [&](std::uint32_t polygon) {
      const Vec2 nearest = surface.nearest_point(polygon, spot);
      const float sideways = length_squared(nearest - spot);
      if (sideways > squared(reach) || sideways >= best_gap) return false;
      const Ground ground = surface.ground_at(polygon, nearest);
      const float rise = std::abs(ground.at.y - point.y);
      if (rise > height || sideways + squared(rise) >= best_gap) return false;
      best = ground;
      best_gap = sideways + squared(rise);
      return false;
    });
  });
  return best;
}

}  // namespace

std::optional<Ground> ground_on(const Surface& surface, std::uint32_t polygon, Vec3 point) {
  // The numbers of pieces depend on the order of past cuts, so no answer may rest on one.
  if (polygon >= surface.baked_count() || surface.polygons[polygon].first_piece != polygon ||
      surface.polygons[polygon].zone != 0 || !contains(surface, polygon, flat(point))) {
    return {};
  }
  const Ground ground = surface.ground_at(polygon, flat(point));
  return std::abs(ground.at.y - point.y) <= kUnderfoot ? std::optional(ground) : std::nullopt;
}

std::optional<Ground> locate(const Surface& surface, Vec3 point, float reach, float height) {
  const float underfoot = surface.level_height ? height : std::min(height, kUnderfoot);
  if (const std::optional<Ground> ground = ground_underfoot(surface, point, underfoot))
    return ground;
  if (!(length_squared(point) < 1e18F) || !(reach >= 0)) return {};

  // A wide reach is searched in growing squares, since ground is usually near.
  for (float tried = surface.grid.cell_size();; tried *= 4) {
    const std::optional<Ground> best =
        nearest_ground(surface, point, std::min(tried, reach), height);
    if (best && (tried >= reach || within(best->at, point, tried))) {
      return ground_underfoot(surface, best->at, 0.01F).value_or(*best);
    }
    if (tried >= reach || tried > 1e10F) return {};
  }
}

}  // namespace mobmind::nav
