#pragma once

// A think is the unit of a mob's mind, and joins all of its blocks.

#include "sim/entities/fwd.h"

namespace mobmind {

// A mob that is due senses, decides, acts and shows, in that order.
void think(Mob& mob);

}  // namespace mobmind
