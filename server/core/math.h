#pragma once

// This header holds the vectors, boxes and angles of the world, with results that are the same on
// every machine.

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <optional>

namespace mobmind {

// The world is in metres, right-handed, with Y up.
using Vec3 = glm::vec3;
// A Vec2 is a point or direction on the ground plane: x is X, and y is Z.
using Vec2 = glm::vec2;

struct Box {
  Vec3 min{0};
  Vec3 max{0};
  bool operator==(const Box&) const = default;
};

inline Vec2 flat(Vec3 v) { return {v.x, v.z}; }
// This is the longer of the box's two sides in plan.
inline float longest_side_of(const Box& box) {
  return glm::max(box.max.x - box.min.x, box.max.z - box.min.z);
}
inline Vec3 lifted(Vec2 v, float y = 0) { return {v.x, y, v.y}; }
inline Vec3 raised(Vec3 v, float by) { return {v.x, v.y + by, v.z}; }
inline float squared(float x) { return x * x; }
inline float length_squared(Vec2 v) { return glm::dot(v, v); }
inline float length_squared(Vec3 v) { return glm::dot(v, v); }
inline bool within(Vec3 a, Vec3 b, float range) { return length_squared(a - b) <= range * range; }

// The result is positive when `b` has the greater yaw.
inline float cross(Vec2 a, Vec2 b) { return a.y * b.x - a.x * b.y; }

inline Vec2 unit_or(Vec2 v, Vec2 fallback) {
  const float length = glm::length(v);
  return length > 1e-4F ? v / length : fallback;
}

// This turns `v` by the yaw of the unit vector `turn`.
inline Vec2 rotated(Vec2 v, Vec2 turn) {
  return {v.x * turn.y + v.y * turn.x, v.y * turn.y - v.x * turn.x};
}

// Yaw is in degrees: 0 faces +Z and 90 faces +X. These two use no library trigonometry, whose last
// bit varies between systems, and are exact at right angles.
Vec2 direction_of(float yaw);
// The yaw is from 0 up to 360.
float yaw_of(Vec2 direction);

// The result is from 0 up to 360.
float wrap_yaw(float yaw);
// This returns the shorter turn, from -180 to 180.
float yaw_between(float from, float to);

// This says how far along the segment, from 0 to 1, it first touches the box.
std::optional<float> segment_enters(const Box& box, Vec3 from, Vec3 to);

}  // namespace mobmind
