#pragma once

// This header merges each archetype over its ancestors, and each mode over its archetype.

#include "content/schema/document.h"

namespace mobmind::content {

struct ArchetypeTable {
  // Its `key` is the archetype's name, and it has no `modes`.
  Node table;
  // This is empty for the archetype itself.
  std::string mode;
  bool mode_lists_rules = false;
};

// They come in the order of Rules::archetypes: all the archetypes, and then all the modes. Bad
// input throws InputError.
std::vector<ArchetypeTable> merge_archetypes(const Outline& outline, const NameList& archetypes);

}  // namespace mobmind::content
