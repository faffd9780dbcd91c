#pragma once

// These are the simulation's limits. docs/world-files.md and docs/protocol.md list them for users.

#include <cstddef>
#include <cstdint>

namespace mobmind::limits {

inline constexpr std::size_t kEntities = 4'000'000;
inline constexpr std::size_t kPlayers = 65'536;
inline constexpr std::size_t kArchetypes = 4096;
inline constexpr std::size_t kFactions = 32;
inline constexpr std::size_t kLamps = 16'384;
inline constexpr std::size_t kThings = 16'384;
inline constexpr std::size_t kObstacles = 16'384;
inline constexpr std::size_t kRegions = 1024;
// No side of an obstacle, or of a door that a command places, is longer than this in plan.
inline constexpr float kObstacleSide = 128;
// No side of a region that is safe or has a cost is longer than this in plan.
inline constexpr float kPathRegionSide = 1024;
// No more than these reach into one 16 m square of the map. Only regions that are safe or have a
// cost count.
inline constexpr std::size_t kObstaclesInSquare = 256;
inline constexpr std::size_t kDoorsInSquare = 32;
inline constexpr std::size_t kRegionsInSquare = 16;
// These limit the cost of a region or a layer.
inline constexpr float kLeastCost = 0.1F;
inline constexpr float kMostCost = 1000;
inline constexpr std::size_t kRouteStops = 1024;
// One `players` or `report` command holds at most this many entries.
inline constexpr std::size_t kBatch = 16'384;
// A mob is visible to at most this many named players.
inline constexpr std::size_t kVisibleTo = 256;
inline constexpr std::size_t kNameBytes = 128;
inline constexpr int kTickRate = 240;

// No coordinate lies more metres than this from the origin.
inline constexpr float kCoordinate = 1e6F;
// This limits every radius and range, in metres.
inline constexpr float kRange = 1000;
// This limits every speed, in metres a second.
inline constexpr float kSpeed = 1000;
// This limits every duration.
inline constexpr float kSeconds = 86'400;
// This limits health, armour, damage and healing.
inline constexpr float kAmount = 1e12F;
inline constexpr float kLoudness = 100;

// Past this, a mob forgets the entity that matters least to it.
inline constexpr std::size_t kContacts = 256;
// A mob with a target and this many contacts heeds no noise or call that is about somebody else.
inline constexpr std::size_t kContactsWhenBusy = 8;
// A mob's trigger holds at most this many players. Others wait for one of them to leave.
inline constexpr std::size_t kPlayersInTrigger = 64;
// A search that each mob may make for itself stops widening once it has met this many.
inline constexpr std::size_t kMetInSearch = 256;
// Past this, the effect that ends soonest gives way.
inline constexpr std::size_t kEffectsOnOne = 32;

// Only so many of one leader's followers defend it or take over its route.
inline constexpr std::size_t kFollowers = 256;
// Further respawns wait for the next tick.
inline constexpr std::size_t kRespawnsPerTick = 256;

inline constexpr std::uint32_t kSplitCount = 16;
// A mob that descends from this many splits no longer splits.
inline constexpr std::uint32_t kSplitGenerations = 4;
// A mob does not split if its generation would then number more than this.
inline constexpr std::uint32_t kSplitBrood = 1024;
// Further explosions and splits wait for the next tick.
inline constexpr std::size_t kDeathEffectsPerTick = 128;
// Further victims of one explosion or area skill, the farthest, are spared.
inline constexpr std::size_t kAreaVictims = 256;

// This limits each multiplier, and the product of all that apply.
inline constexpr float kMultiplier = 1000;
inline constexpr std::uint32_t kStacks = 1000;
inline constexpr std::size_t kDialogueBytes = 1024;
inline constexpr std::size_t kGroupMembers = 1024;
inline constexpr std::size_t kSpawners = 65'536;
inline constexpr std::size_t kCounters = 4096;
// One `spawn` command makes at most this many mobs.
inline constexpr std::uint32_t kSpawnCount = 1024;
inline constexpr std::size_t kWeights = 256;
// A mob's summons and all of theirs number at most this many, in at most so many generations.
inline constexpr std::size_t kSummons = 1024;
inline constexpr std::uint32_t kSummonGenerations = 8;
// A selector gives at most this many, and one action makes at most this many commands.
inline constexpr std::uint32_t kSelected = 256;
// One use of a skill has at most this many targets, and a mob keeps this many casts waiting.
inline constexpr std::size_t kTargetsOfSkill = 32;
// Past these, a new projectile misses, and the oldest zone ends.
inline constexpr std::size_t kProjectiles = 4096;
inline constexpr std::size_t kZones = 1024;
// Past this many lists of actions that wait or run, a rule or a skill starts no more.
inline constexpr std::size_t kSequences = 262'144;
// Further signals are refused until these have been heard.
inline constexpr std::size_t kSignals = 4096;

}  // namespace mobmind::limits
