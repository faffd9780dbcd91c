#pragma once

#include <string>
#include <vector>

#include "geometry/level.h"

namespace mobmind {

// Warnings about a level that loads but is probably not what its designer meant: a wrong scale or
// axis, or sealed rooms.
std::vector<std::string> advise_on(const Level& level);

}  // namespace mobmind
