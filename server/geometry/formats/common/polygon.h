#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/math.h"

namespace mobmind::formats {

// Cuts a face, concave or not, into `corners.size() - 2` triangles that keep its winding. The
// results index `corners`.
std::vector<std::array<std::uint32_t, 3>> triangulate(std::span<const Vec3> corners);

}  // namespace mobmind::formats
