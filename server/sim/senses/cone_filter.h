#pragma once

// The inner loop of sight finds which of up to 64 points are near a mob, and which are in its cone.

#include <cstddef>
#include <cstdint>

#include "core/math.h"

namespace mobmind {

inline constexpr std::size_t kConeBatch = 64;
// The arrays must be readable, and `distances_squared` writable, up to a multiple of this.
inline constexpr std::size_t kConePadding = 16;

struct Cone {
  Vec3 apex{0};
  Vec2 forward{0, 1};
  float cosine = 0;
  float radius_squared = 0;
  // This is for `in_range`, which ignores the facing.
  float range_squared = 0;

  // A point at the apex has no direction, and counts as inside.
  // Both sides are squared with their sign kept, which is quicker than a square root.
  bool faces(Vec3 offset, float distance_squared) const {
    const float ahead = offset.x * forward.x + offset.z * forward.y;
    return ahead * std::abs(ahead) > cosine * std::abs(cosine) * distance_squared ||
           distance_squared == 0;
  }
};

struct ConePoints {
  const float* x;
  const float* y;
  const float* z;
  std::size_t count;
};

struct ConeBits {
  std::uint64_t in_range = 0;
  std::uint64_t in_cone = 0;
};

// This uses the processor's widest vectors, and gives the same bits as Cone::faces on all.
ConeBits filter_cone(const Cone& cone, const ConePoints& points, float* distances_squared);

}  // namespace mobmind
