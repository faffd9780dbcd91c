#pragma once

// This header finds the jumps and drops that `auto_links` asks for.

#include "geometry/nav/surface.h"

namespace mobmind::nav {

inline constexpr std::size_t kMaxAutoLinks = 65'536;

// Each link leads one way, from a ledge of the surface. Too many of them throw InputError.
std::vector<Hop> find_auto_links(const Surface& surface, const LevelSource& source,
                                 const NavSpec& spec, float agent_radius);

}  // namespace mobmind::nav
