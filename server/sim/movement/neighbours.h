#pragma once

// These are the bodies near one mob, as its avoidance sees them.

#include <array>

#include "sim/entities/body.h"
#include "sim/entities/fwd.h"

namespace mobmind {

// A mob would like this much room beyond not touching.
inline constexpr float kElbowRoom = 0.08F;

// Two mobs can close this gap between two steering decisions.
inline constexpr float kLookAhead = 1.4F;

struct Neighbour {
  Vec2 offset;
  Vec2 velocity;
  // At this distance the two touch.
  float touch;
  Slot slot;
  bool is_player;
  // Not even a mob that has run out of patience squeezes past it.
  bool holds_ground;

  bool stands() const { return velocity == Vec2(0); }
  // This says whether the mob is well inside it already, and would keep going that way.
  bool is_shoved_by(Vec2 own_velocity) const {
    constexpr float kWellInside = 0.8F;
    return length_squared(offset) < squared(touch * kWellInside) &&
           glm::dot(offset, own_velocity) > 0 && glm::dot(offset, own_velocity - velocity) >= 0;
  }
  // This says whether the mob, at this velocity, would get deeper inside it within `seconds`.
  bool is_hit_by(Vec2 own_velocity, float seconds) const {
    constexpr float kGraze = 0.95F;
    const float closing = glm::dot(offset, own_velocity);
    if (closing <= 0) return false;
    const float nearest = std::min(closing / length_squared(own_velocity), seconds);
    return length_squared(offset - own_velocity * nearest) < squared(touch * kGraze);
  }
};

struct Neighbours {
  static constexpr std::size_t kMost = 20;
  // There is one spare, since each candidate is written before it is judged.
  std::array<Neighbour, kMost + 1> all;
  std::size_t count = 0;

  const Neighbour* begin() const { return all.data(); }
  const Neighbour* end() const { return all.data() + count; }
};

// This finds those who are within `gap` of touching the mob.
void find_neighbours(const Mob& mob, Neighbours& found, float gap = kLookAhead);
// This says whether a new body would overlap one that is not in a crowd.
bool is_occupied(const WorldState& world, Vec3 at, float radius);

}  // namespace mobmind
