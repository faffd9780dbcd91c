#pragma once

#include "sim/api/commands.h"
#include "sim/api/events.h"
#include "sim/entities/fwd.h"

namespace mobmind {

// Carries out all of the command, or refuses it and changes nothing.
CommandResult apply_command(WorldState& world, const Command& command);

event::DoorChanged announcement_of(const Door& door);
event::LampChanged announcement_of(const Lamp& lamp);
event::ThingChanged announcement_of(const Thing& thing, bool present);

}  // namespace mobmind
