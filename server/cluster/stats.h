#pragma once

// These are the cluster's figures in /metrics, which docs/cluster.md describes.

#include <atomic>
#include <cstdint>

namespace mobmind::cluster {

struct NodeStats {
  std::atomic<std::uint64_t> broker_up{0};
  std::atomic<std::uint64_t> broker_errors{0};
  std::atomic<std::uint64_t> nodes{0};
  std::atomic<std::uint64_t> waiting_worlds{0};
  std::atomic<std::uint64_t> claims{0};
  std::atomic<std::uint64_t> hand_overs{0};
  std::atomic<std::uint64_t> fenced{0};
};

}  // namespace mobmind::cluster
