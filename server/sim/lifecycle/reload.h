#pragma once

#include <memory>

#include "sim/api/commands.h"
#include "sim/entities/fwd.h"

namespace mobmind {

// Sets the rules and all that is derived from them, leaving the entities alone.
void adopt_rules(WorldState& world, std::shared_ptr<const Rules> rules);

// Moves a running world to new rules, or refuses and changes nothing.
CommandResult reload_rules(WorldState& world, const std::shared_ptr<const Rules>& rules);

}  // namespace mobmind
