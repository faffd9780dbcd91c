#pragma once

// A command may name a door, a lamp, a spawner or a region that only another command adds, so these
// names are checked once the whole world is read.

#include "content/checks/in_play.h"

namespace mobmind::content {

// This throws InputError for a command that changes one which nothing defines or adds.
void refuse_unknown_fixtures(const InPlay& play);

}  // namespace mobmind::content
