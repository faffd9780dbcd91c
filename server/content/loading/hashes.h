#pragma once

// By these a recording tells whether it is still on the content that it was made with.

#include "content/toml/node.h"
#include "geometry/level.h"

namespace mobmind::content {

// Of its geometry, its markers and all that its navmeshes are baked from.
std::uint64_t hash_of_level(const Level& level);

// Of a world file's values, without those that a reload takes and those that serving ignores.
std::uint64_t hash_of_layout(const Node& root);

}  // namespace mobmind::content
