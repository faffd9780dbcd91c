#pragma once

// The simulation's limits. docs/world-files.md and docs/protocol.md list them for users.

#include <cstddef>
#include <cstdint>

namespace mobmind::limits {

inline constexpr std::size_t kEntities = 4'000'000;
inline constexpr std::size_t kPlayers = 65'536;
inline constexpr std::size_t kArchetypes = 4096;
inline constexpr std::size_t kFactions = 32;
inline constexpr std::size_t kLamps = 16'384;
inline constexpr std::size_t kThings = 16'384;
inline constexpr std::size_t kRouteStops = 1024;
// Entries of one `players` or `report` command.
inline constexpr std::size_t kBatch = 16'384;
inline constexpr std::size_t kNameBytes = 128;
inline constexpr int kTickRate = 240;

// Metres from the origin.
inline constexpr float kCoordinate = 1e6F;
// Any radius or range, in metres.
inline constexpr float kRange = 1000;
// Metres a second.
inline constexpr float kSpeed = 1000;
// Any duration.
inline constexpr float kSeconds = 86'400;
// Health, armour, damage and healing.
inline constexpr float kAmount = 1e12F;
inline constexpr float kLoudness = 100;

// Past this, a mob forgets the entity that matters least to it.
inline constexpr std::size_t kContacts = 256;
// Past this, the effect that ends soonest gives way.
inline constexpr std::size_t kEffectsOnOne = 32;

inline constexpr std::uint32_t kSplitCount = 16;
// A mob that descends from this many splits no longer splits.
inline constexpr std::uint32_t kSplitGenerations = 4;
// Nor does one whose generation would then number more than this.
inline constexpr std::uint32_t kSplitBrood = 1024;
// Further explosions and splits wait for the next tick.
inline constexpr std::size_t kDeathEffectsPerTick = 128;
// Further victims of one explosion or area skill, the farthest, are spared.
inline constexpr std::size_t kAreaVictims = 256;

}  // namespace mobmind::limits
