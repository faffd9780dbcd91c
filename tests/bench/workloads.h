#pragma once

// The `world` workload, which several benchmarks share.

#include "bench/arena.h"

namespace mobmind::bench {

inline constexpr float kWorldSide = 1920;
inline constexpr int kWorldMobs = 100'000;
inline constexpr int kWorldPlayers = 1000;
inline constexpr float kPlayerSpeed = 2.5F;
// Long enough for fights, searches and returns to reach their steady shares.
inline constexpr int kWarmUpTicks = 20 * kTickRate;

inline constexpr int kStretchTicks = 2 * kTickRate;

// It gives the first archetype two rules and two skills.
WorldSetup with_rules(WorldSetup setup);

// Seconds a tick, once it has settled: the best of several stretches.
double settled_step(Run& run);

// The same for the peers, who play the mobs' states back from a run of ours. It returns 0 if they
// did not see or move.
double peers_step(const WorldSetup& setup, int players);

}  // namespace mobmind::bench
