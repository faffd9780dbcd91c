#pragma once

// This header turns an editor's marker into the table that a world file would hold for it, so that
// one reader checks both.

#include "core/node.h"
#include "geometry/formats/level_source.h"

namespace mobmind::content {

// Properties that are not Mobmind's are the game's own, and are left out. A route's `key` is its
// name.
Node table_of(const Marker& marker);

}  // namespace mobmind::content
