#pragma once

#include "sim/entities/fwd.h"

namespace mobmind {

// One turn of a mob that is due: it senses, decides, acts and shows.
void think(Mob& mob);

}  // namespace mobmind
