#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/api/commands.h"
#include "sim/api/events.h"

namespace mobmind {

// The side of the squares that entities are filed under. They lie on its multiples.
inline constexpr float kCellSize = 8;

// An entity has appeared in, or moved to, another square. With these a reader can keep its own
// spatial index without following every trajectory. They hold after all of the tick's events, the
// last one for a slot wins, and an entity is never more than 5 cm outside its square.
struct Crossing {
  Slot slot = kNoSlot;
  // The square reaches from (x, z) * kCellSize to (x + 1, z + 1) * kCellSize.
  std::int32_t x = 0;
  std::int32_t z = 0;
};

struct TickCounts {
  std::uint32_t thinks = 0;
  std::uint32_t looks = 0;
  std::uint32_t rays = 0;
  std::uint32_t paths = 0;
  std::uint32_t path_work = 0;
  // As the tick ends.
  std::uint32_t path_backlog = 0;
  std::uint32_t mobs = 0;
  std::uint32_t players = 0;
  std::array<std::uint32_t, kValueNames<Rate>.size()> mobs_by_rate{};
  // These count the work of cutting changes into the ground, and the changes that still wait.
  std::uint32_t ground_work = 0;
  std::uint32_t ground_backlog = 0;
};

// All that one tick produced. It points at nothing in the world, so it may go to another thread.
struct Frame {
  Tick tick = 0;
  std::vector<Event> events;
  // One for each command, in order.
  std::vector<CommandResult> results;
  std::vector<Crossing> crossings;
  TickCounts counts;
};

}  // namespace mobmind
