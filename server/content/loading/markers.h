#pragma once

#include "content/toml/node.h"
#include "geometry/formats/level_source.h"

namespace mobmind::content {

// The table that a world file would hold for the marker, so that one reader checks both. Properties
// that are not Mobmind's are the game's own, and are left out. A route's `key` is its name.
Node table_of(const Marker& marker);

}  // namespace mobmind::content
