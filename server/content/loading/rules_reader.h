#pragma once

// This header reads the Rules of a world: its archetypes, skills, effects, factions and players.

#include "content/schema/document.h"

namespace mobmind::content {

// This also adds every name of the rules, and the level's layers, to the vocabulary. A bare level
// gets a default archetype for each one that its markers name. Bad input throws InputError.
Rules read_rules(const Document& document, const LevelSource& level, Vocabulary& names);

}  // namespace mobmind::content
