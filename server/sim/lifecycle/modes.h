#pragma once

// A mode is an archetype of its own, so a change of mode is to one mob what a reload is to all.

#include <optional>
#include <string_view>

#include "sim/api/rules.h"
#include "sim/entities/fwd.h"

namespace mobmind {

// This finds a mode of the same archetype as the one at `index`. The empty name is the archetype.
std::optional<ArchetypeIndex> find_mode(const Rules& rules, ArchetypeIndex index,
                                        std::string_view mode);
void set_mode(WorldState& world, Slot slot, ArchetypeIndex index);
// This brings a mob whose archetype has changed into line with it. It keeps its share of health.
void refit(WorldState& world, Slot slot, const ResolvedArchetype& old, bool faction_changed);

}  // namespace mobmind
