#pragma once

// These limits apply to world files, beside those of the simulation. docs/world-files.md lists
// them.

#include <cstddef>

#include "core/limits.h"

namespace mobmind::limits {

inline constexpr int kWorldFileVersion = 1;
inline constexpr std::size_t kWorldFileBytes = std::size_t{32} << 20;
inline constexpr std::size_t kValuesInFile = 2'000'000;
// The parser's time grows with the square of the number of dotted keys.
inline constexpr std::size_t kDottedKeysInFile = 100'000;
// This limits both nested brackets and the parts of one dotted key.
inline constexpr std::size_t kNesting = 16;
inline constexpr std::size_t kIncludedFiles = 256;
// This limits all the included files together.
inline constexpr std::size_t kIncludedBytes = std::size_t{8} << 20;
inline constexpr std::size_t kExtendsDepth = 32;

// Skills, effects and named routes each have this limit.
inline constexpr std::size_t kDefinitions = 4096;
// Each list of tactics, skills, limbs, lines of dialogue, rules or actions has this limit.
inline constexpr std::size_t kListInArchetype = 256;
// An archetype has at most the first of these, and all archetypes together the second.
inline constexpr std::size_t kModes = 64;
inline constexpr std::size_t kModesInWorld = 16'384;
// This counts each copy that `extends` or a mode makes.
inline constexpr std::size_t kValuesInArchetypes = 4'000'000;
inline constexpr std::size_t kCones = 8;
// Stops are counted over all mobs, spawners and script commands.
inline constexpr std::size_t kStopsInWorld = 4'000'000;
inline constexpr std::size_t kExpectations = 4096;
// `check` gives at most this many warnings of what cannot be meant.
inline constexpr std::size_t kWarnings = 100;

}  // namespace mobmind::limits
