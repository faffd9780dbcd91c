#pragma once

// Shards are what is left of one baked polygon once the boxes that stand on it are cut out of it.
// Each side remembers the line that it lies on, so shards are joined without a search for nearby
// edges.

#include "geometry/nav/surface.h"

namespace mobmind::nav {

// A stamp is one outline of a Cut, with what it does to the ground inside.
struct Stamp {
  Footprint footprint;
  bool removes = false;
  // This is added to the ground's zone.
  std::optional<std::uint32_t> gate_part;
  std::optional<float> cost;
};

// A line is a baked edge, or else one side of a split within the polygon. The two sides of a split
// have this bit set, and differ in their lowest.
inline constexpr std::uint32_t kSplitLine = 1U << 31;

struct Shard {
  // A side ends where the next one starts, as an Edge does.
  struct Side {
    Vec2 from{0};
    Vec2 normal{0};
    std::uint32_t line = 0;
    bool operator==(const Side&) const = default;
  };
  std::vector<Side> sides;
  Zone zone;
  float cost = 1;
  bool operator==(const Shard&) const = default;
};

Shard whole_shard(const Surface& baked, std::uint32_t polygon);
Rect bounds_of(const Shard& shard);

// This returns nothing if no stamp touches the polygon. It adds to `work`.
std::optional<std::vector<Shard>> shatter(const Surface& baked, std::uint32_t polygon,
                                          std::span<const Stamp> stamps, std::uint32_t& work);

}  // namespace mobmind::nav
