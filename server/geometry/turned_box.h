#pragma once

// A TurnedBox is a box that is turned about the upright line through its middle.

#include <array>

#include "geometry/plan_grid.h"

namespace mobmind {

struct TurnedBox {
  Vec3 middle{0};
  Vec3 half_size{0};
  // The box's own Z axis points this way.
  Vec2 forward{0, 1};

  static TurnedBox of(const Box& box, float yaw = 0) {
    return {(box.min + box.max) / 2.0F, (box.max - box.min) / 2.0F, direction_of(yaw)};
  }

  Vec2 sideways() const { return {forward.y, -forward.x}; }
  // This gives the point along the box's own axes, from its middle.
  Vec3 to_own(Vec3 point) const {
    const Vec3 offset = point - middle;
    return {glm::dot(flat(offset), sideways()), offset.y, glm::dot(flat(offset), forward)};
  }
  TurnedBox widened(float by) const { return {middle, half_size + Vec3(by, 0, by), forward}; }

  // The corners run round the box in plan.
  std::array<Vec2, 4> corners() const {
    const Vec2 centre = flat(middle);
    const Vec2 x = sideways() * half_size.x;
    const Vec2 z = forward * half_size.z;
    return {centre - x - z, centre - x + z, centre + x + z, centre + x - z};
  }
  Rect rect() const {
    const Vec2 reach = glm::abs(sideways()) * half_size.x + glm::abs(forward) * half_size.z;
    return {flat(middle) - reach, flat(middle) + reach};
  }

  // This says how far along the segment, from 0 to 1, it first touches the box.
  std::optional<float> entered_by(Vec3 from, Vec3 to) const {
    return segment_enters({-half_size, half_size}, to_own(from), to_own(to));
  }
  bool operator==(const TurnedBox&) const = default;
};

}  // namespace mobmind
