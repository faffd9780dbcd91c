#include "geometry/nav/patches.h"

#include <fmt/core.h>

#include "core/input_error.h"
#include "geometry/nav/navmesh.h"

namespace mobmind::nav {
namespace {

constexpr std::size_t kMaxCorners = 6;

bool in_range(Vec3 point) {
  const Vec3 size = glm::abs(point);
  return size.x <= kMaxLevelCoordinate && size.y <= kMaxLevelCoordinate &&
         size.z <= kMaxLevelCoordinate;
}

// The outline may run either way round, and the test allows for rounding.
bool is_convex(std::span<const Vec3> outline) {
  const Vec2 far = glm::abs(flat(outline[0]));
  const float tolerance = 0.01F + 1e-6F * std::max(far.x, far.y);
  const float turn = signed_area(outline) < 0 ? -1 : 1;
  Vec2 a = flat(outline.back());
  for (const Vec3 b : outline) {
    const float least = -tolerance * glm::distance(a, flat(b));
    for (const Vec3 corner : outline) {
      if (cross(flat(b) - a, flat(corner) - a) * turn < least) return false;
    }
    a = flat(b);
  }
  return true;
}

bool numbers_in_range(const Patches& patches) {
  const auto all_in_range = [](std::span<const Vec3> points) {
    return std::all_of(points.begin(), points.end(), in_range);
  };
  const auto ends_in_range = [](const Link& link) {
    return in_range(link.from) && in_range(link.to);
  };
  return in_range(patches.origin) && all_in_range(patches.corners) &&
         std::all_of(patches.details.begin(), patches.details.end(), all_in_range) &&
         std::all_of(patches.links.begin(), patches.links.end(), ends_in_range);
}

}  // namespace

void require_sound(const Patches& patches, const std::string& file) {
  if (!numbers_in_range(patches)) {
    throw InputError(
        file, 0,
        fmt::format("a coordinate is not a number within {} m of the origin", kMaxLevelCoordinate));
  }
  std::size_t corners = 0;
  std::size_t details = 0;
  for (const Patch& patch : patches.patches) {
    const bool in_order = patch.first_corner == corners && patch.first_detail == details;
    corners += patch.corner_count;
    details += patch.detail_count;
    if (!in_order || patch.corner_count < 3 || patch.corner_count > kMaxCorners ||
        corners > patches.corners.size() || details > patches.details.size()) {
      throw InputError(file, 0, "a polygon's corners are missing or shared");
    }
    if (is_convex(patches.corners_of(patch))) continue;
    const Vec3 at = patches.corners_of(patch)[0] + patches.origin;
    throw InputError(file, 0,
                     fmt::format("the polygon at ({}, {}, {}) is not convex", at.x, at.y, at.z));
  }
}

Outline clip_outline(std::span<const Vec3> outline, int axis, float plane, float side, float snap) {
  const auto depth = [&](Vec3 point) {
    const float value = (point[axis] - plane) * side;
    return std::abs(value) <= snap ? 0 : value;
  };
  Outline kept;
  if (std::none_of(outline.begin(), outline.end(), [&](Vec3 at) { return depth(at) > 0; })) {
    return kept;
  }
  // Of several corners in a row on the plane, the cut goes through the first, so that the two sides
  // never overlap.
  const auto leads_inside = [&](std::size_t i) {
    while (depth(outline[i]) == 0) i = (i + 1) % outline.size();
    return depth(outline[i]) > 0;
  };
  Vec3 a = outline.back();
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const Vec3 b = outline[i];
    if (depth(a) * depth(b) < 0) {
      // The cut is measured from the lower end, so that both polygons at this edge get the very
      // same point.
      const Vec3 low = a[axis] < b[axis] ? a : b;
      const Vec3 high = a[axis] < b[axis] ? b : a;
      kept.push_back(low + (high - low) * ((plane - low[axis]) / (high[axis] - low[axis])));
      kept.back()[axis] = plane;
    }
    if (leads_inside(i) || (depth(b) == 0 && depth(a) > 0)) kept.push_back(b);
    a = b;
  }
  return kept;
}

Outline clip_outline(std::span<const Vec3> outline, const Rect& rect, float snap) {
  Outline kept = clip_outline(outline, 0, rect.min.x, 1, snap);
  kept = clip_outline(kept, 0, rect.max.x, -1, snap);
  kept = clip_outline(kept, 2, rect.min.y, 1, snap);
  return clip_outline(kept, 2, rect.max.y, -1, snap);
}

}  // namespace mobmind::nav
