#pragma once

// Patches are walkable ground in loose pieces. A bake, a cache and a ready navmesh all come down to
// them.

#include <span>
#include <vector>

#include "geometry/plan_grid.h"

namespace mobmind::nav {

inline constexpr std::size_t kMaxPatches = 4'000'000;
inline constexpr std::size_t kMaxSavedLinks = 65'536;

// A patch is a convex piece of walkable ground.
struct Patch {
  std::uint32_t first_corner = 0;
  std::uint32_t corner_count = 0;
  // Detail triangles give its height where the corners alone would not.
  std::uint32_t first_detail = 0;
  std::uint32_t detail_count = 0;
  // The bake tells apart only the layers whose cost differs from that of layer 0.
  std::uint32_t layer = 0;
};

struct Patches {
  // Corners and details are relative to this, so that far levels keep their precision.
  Vec3 origin{0};
  std::vector<Patch> patches;
  std::vector<Vec3> corners;
  std::vector<Triangle> details;
  // These links came with a saved navmesh, and are in world coordinates.
  std::vector<Link> links;

  std::span<const Vec3> corners_of(const Patch& patch) const {
    return {corners.data() + patch.first_corner, patch.corner_count};
  }
  std::span<const Triangle> details_of(const Patch& patch) const {
    return {details.data() + patch.first_detail, patch.detail_count};
  }
  void add(std::span<const Vec3> outline, std::span<const Triangle> detail = {},
           std::uint32_t layer = 0) {
    patches.push_back({static_cast<std::uint32_t>(corners.size()),
                       static_cast<std::uint32_t>(outline.size()),
                       static_cast<std::uint32_t>(details.size()),
                       static_cast<std::uint32_t>(detail.size()), layer});
    corners.insert(corners.end(), outline.begin(), outline.end());
    details.insert(details.end(), detail.begin(), detail.end());
  }
};

// This throws InputError, naming `file`, unless counts and numbers are in range and patches are
// convex.
void require_sound(const Patches& patches, const std::string& file);

// This returns a round point near the box, which is zero for a level that lies near zero anyway.
inline Vec3 origin_near(const Box& box) {
  constexpr float kStep = 4096;
  return glm::round((box.min + box.max) / (2 * kStep)) * kStep;
}

// The area is positive when the outline runs counter-clockwise from above.
inline float signed_area(std::span<const Vec3> outline) {
  float twice = 0;
  for (std::size_t i = 2; i < outline.size(); ++i) {
    twice += cross(flat(outline[i - 1] - outline[0]), flat(outline[i] - outline[0]));
  }
  return twice / 2;
}

struct HeightSample {
  float height = 0;
  // This says how far outside the triangle the point is, as a share of the triangle's size.
  float outside = kInfinity;
};

inline HeightSample sample_height(const Triangle& t, Vec2 point) {
  const float area = cross(flat(t[1] - t[0]), flat(t[2] - t[0]));
  if (std::abs(area) < 1e-9F) return {};
  const Vec2 offset = point - flat(t[0]);
  const float u = cross(offset, flat(t[2] - t[0])) / area;
  const float v = cross(flat(t[1] - t[0]), offset) / area;
  const float height = t[0].y + u * (t[1].y - t[0].y) + v * (t[2].y - t[0].y);
  const float outside = std::max({-u, -v, u + v - 1, 0.0F});
  if (outside == 0) return {height, 0};
  const auto [low, high] = std::minmax({t[0].y, t[1].y, t[2].y});
  return {std::clamp(height, low, high), outside};
}

using Outline = std::vector<Vec3>;

// This returns the part of a convex outline on one side (+1 or -1) of a plane across `axis`, which
// may be empty. Corners within `snap` of the plane count as on it, so that no sliver is made.
Outline clip_outline(std::span<const Vec3> outline, int axis, float plane, float side, float snap);
Outline clip_outline(std::span<const Vec3> outline, const Rect& rect, float snap);

}  // namespace mobmind::nav
