#pragma once

// This header finds what is probably wrong with a level that loads, for `mobmind check`.

#include <string>
#include <vector>

#include "geometry/level.h"

namespace mobmind {

// The warnings concern a wrong scale or axis, and sealed rooms.
std::vector<std::string> advise_on(const Level& level);

}  // namespace mobmind
