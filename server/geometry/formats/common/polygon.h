#pragma once

// This header cuts a face, concave or not, into triangles.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/math.h"

namespace mobmind::formats {

// The `corners.size() - 2` triangles keep the face's winding, and index `corners`.
std::vector<std::array<std::uint32_t, 3>> triangulate(std::span<const Vec3> corners);

}  // namespace mobmind::formats
