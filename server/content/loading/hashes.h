#pragma once

// These hashes tell a recording whether it is still on the content that it was made with.

#include "core/node.h"
#include "geometry/level.h"

namespace mobmind::content {

// The hash covers the level's geometry, its markers and all that its navmeshes are baked from.
std::uint64_t hash_of_level(const Level& level);

// The hash covers a world file's values, except those that a reload takes or that serving ignores.
std::uint64_t hash_of_layout(const Node& root);

}  // namespace mobmind::content
