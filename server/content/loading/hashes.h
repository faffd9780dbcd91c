#pragma once

// These hashes tell a recording whether it is still on the content that it was made with.

#include "content/loading/world_text.h"
#include "core/node.h"
#include "geometry/level.h"

namespace mobmind::content {

// The hash covers the level's geometry, its markers and all that its navmeshes are baked from.
std::uint64_t hash_of_level(const Level& level);

// The hash covers a world file's values, except those that a reload takes or that serving ignores.
std::uint64_t hash_of_layout(const Node& root);

// This lists the top-level keys of the layout whose values differ.
std::vector<std::string> changes_of_layout(const Node& before, const Node& after);

// This is the version of a world's content, as twelve hexadecimal digits. Paths do not count.
std::string version_of(const WorldTexts& texts);

}  // namespace mobmind::content
