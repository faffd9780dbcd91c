#pragma once

#include <cstdint>

#include "core/ids.h"
#include "core/math.h"
#include "sim/api/rules.h"
#include "sim/entities/saved_fields.h"

namespace mobmind {

// Names an entity for as long as it is in the world, and nothing after its slot is reused.
struct Handle {
  Slot slot = kNoSlot;
  std::uint32_t generation = 0;

  explicit operator bool() const { return slot != kNoSlot; }
  bool operator==(const Handle&) const = default;
};
MOBMIND_SAVED(Handle, slot, generation)

// The dying have no health left, and still act until the tick's deaths are resolved.
enum class Life : std::uint8_t { gone, alive, dying, dead };

// A turn at a steady rate, which ends facing `yaw`.
struct Facing {
  Vec2 forward{0, 1};
  float yaw = 0;
  float degrees_per_tick = 0;
  Tick turn_ends = 0;

  static Facing fixed(float yaw) { return {direction_of(yaw), wrap_yaw(yaw)}; }

  float yaw_at(Tick tick) const {
    if (tick >= turn_ends) return yaw;
    return wrap_yaw(yaw - degrees_per_tick * static_cast<float>(turn_ends - tick));
  }
  Vec2 forward_at(Tick tick) const {
    return tick >= turn_ends ? forward : direction_of(yaw_at(tick));
  }
};

// What others may read of a mob or a player, in one cache line. Position and facing are functions
// of time, so walking along a leg costs nothing.
struct alignas(64) Body {
  EntityId id = kNoEntity;
  Vec3 origin{0};
  Tick origin_tick = 0;
  Vec3 metres_per_tick{0};
  Facing facing;
  std::uint32_t generation = 0;
  // Into WorldState::kinds for a mob, and WorldState::players for a player.
  std::uint16_t index = 0;
  FactionIndex faction = 0;
  Life life : 2 = Life::gone;
  bool is_player : 1 = false;
  bool untargetable : 1 = false;
  // Mobs do not see it, though they may hear it and blows may strike it.
  bool hidden : 1 = false;
  // It is a mob that is visible only to some players.
  bool is_private : 1 = false;

  Vec3 position_at(Tick tick) const {
    return origin + metres_per_tick * static_cast<float>(tick - origin_tick);
  }
  bool targetable() const { return life == Life::alive && !untargetable; }
  bool stands() const { return life == Life::alive || life == Life::dying; }
};
static_assert(sizeof(Body) == 64);

}  // namespace mobmind
