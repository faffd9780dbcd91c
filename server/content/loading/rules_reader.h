#pragma once

#include "content/schema/document.h"

namespace mobmind::content {

// Also adds every name of the rules, and the level's layers, to the vocabulary. A bare level gets a
// default archetype for each one that its markers name. Throws InputError.
Rules read_rules(const Document& document, const LevelSource& level, Vocabulary& names);

}  // namespace mobmind::content
