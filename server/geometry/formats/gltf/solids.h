#pragma once

// This header tells the skin of a solid from a sheet, since only a sheet has two sides to stand on.

#include <span>

#include "geometry/formats/level_source.h"

namespace mobmind::formats {

// For each triangle of the pieces in turn, this says whether it is part of a closed shell that
// faces outward. Vertices are joined by position, across pieces too.
std::vector<bool> find_solid_triangles(std::span<const Mesh> pieces);

}  // namespace mobmind::formats
