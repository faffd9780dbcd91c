#pragma once

// These types number the entities, the slots and the ticks of a world.

#include <cstdint>
#include <limits>

namespace mobmind {

// Mobs and players share one id space. Each kind of fixture, such as doors, has its own.
using EntityId = std::uint64_t;
inline constexpr EntityId kNoEntity = 0;

// The server takes the ids of the mobs it spawns from this range and never reuses one.
inline constexpr EntityId kFirstServerId = EntityId{1} << 52;
inline constexpr EntityId kLastServerId = (EntityId{1} << 53) - 1;
constexpr bool is_server_id(EntityId id) { return id >= kFirstServerId && id <= kLastServerId; }

// A slot is an entity's index in a world's arrays. Slots are dense, and one is reused from the tick
// after its entity has gone.
using Slot = std::uint32_t;
inline constexpr Slot kNoSlot = std::numeric_limits<Slot>::max();

// The count lasts 6.8 years at 20 ticks a second.
using Tick = std::uint32_t;
inline constexpr Tick kNever = std::numeric_limits<Tick>::max();

}  // namespace mobmind
