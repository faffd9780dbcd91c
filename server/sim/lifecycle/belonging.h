#pragma once

// A mob may belong to a group and to an owner. These functions keep the indices that follow from
// that, and those of rule listeners and corpses, as mobs come, die, change and go.

#include "sim/entities/state.h"

namespace mobmind {

// These two add a mob to every index that it belongs in, and take it out of all.
void index_mob(WorldState& world, Slot slot);
void unindex_mob(WorldState& world, Slot slot);
// A mob has died or come back to life, or has changed its mode.
void note_life(WorldState& world, Slot slot);
// This matches the states of groups and regions to new rules by name, and makes the indices anew.
void reindex_all(WorldState& world);
// What a mob splits into has its group, its owner and its multipliers.
Traits traits_to_inherit(const WorldState& world, Slot slot);
// The members of each formation that has changed take their places behind its head.
void arrange_formations(WorldState& world);

}  // namespace mobmind
