#include "geometry/nav/patches.h"

namespace mobmind::nav {

Outline clip_outline(std::span<const Vec3> outline, int axis, float plane, float side, float snap) {
  const auto depth = [&](Vec3 point) {
    const float value = (point[axis] - plane) * side;
    return std::abs(value) <= snap ? 0 : value;
  };
  Outline kept;
  if (std::none_of(outline.begin(), outline.end(), [&](Vec3 at) { return depth(at) > 0; })) {
    return kept;
  }
  Vec3 a = outline.back();
  for (const Vec3 b : outline) {
    if (depth(a) * depth(b) < 0) {
      // Always from the lower end, so that both polygons at this edge get the very same point.
      const Vec3 low = a[axis] < b[axis] ? a : b;
      const Vec3 high = a[axis] < b[axis] ? b : a;
      kept.push_back(low + (high - low) * ((plane - low[axis]) / (high[axis] - low[axis])));
      kept.back()[axis] = plane;
    }
    if (depth(b) >= 0) kept.push_back(b);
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
