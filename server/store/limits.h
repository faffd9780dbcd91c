#pragma once

// These are the flags of `mobmind serve`, which docs/recording.md explains. Durations are seconds.

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace mobmind::store {

// A world with this many mobs takes too long to save or load to stand still meanwhile.
inline constexpr std::size_t kLargeWorld = 10'000;

struct Limits {
  double sync_interval = 0.2;
  double checkpoint_interval = 30;
  double checkpoint_work = 3;
  std::size_t hash_ticks = 100;
  std::size_t keep_checkpoints = 20;
  std::size_t keep_bytes = std::size_t{1} << 30;
  std::size_t max_queue_bytes = std::size_t{256} << 20;
};

// These are for /metrics, over all worlds.
struct Counters {
  std::atomic<std::uint64_t> journal_bytes{0};
  std::atomic<std::uint64_t> checkpoints{0};
  std::atomic<std::uint64_t> checkpoint_bytes{0};
  std::atomic<std::uint64_t> queued_bytes{0};
  std::atomic<std::uint64_t> failures{0};
  std::atomic<std::uint64_t> gaps{0};
  std::atomic<std::uint64_t> unrecorded_worlds{0};
};

}  // namespace mobmind::store
