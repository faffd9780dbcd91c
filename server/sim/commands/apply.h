#pragma once

#include "sim/api/commands.h"
#include "sim/api/events.h"
#include "sim/entities/fwd.h"

namespace mobmind {

// Carries out all of the command, or refuses it and changes nothing.
CommandResult apply_command(WorldState& world, const Command& command);

}  // namespace mobmind
