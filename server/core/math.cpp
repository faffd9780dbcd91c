#include "core/math.h"

#include <algorithm>
#include <cmath>

namespace mobmind {

namespace {

constexpr float kRadiansPerDegree = 0.017453292519943295F;

// These Taylor series reach float precision within 45 degrees of zero.
float small_sine(float x) {
  const float s = x * x;
  return x * (1 + s * (-1.F / 6 + s * (1.F / 120 + s * (-1.F / 5040 + s * (1.F / 362880)))));
}

float small_cosine(float x) {
  const float s = x * x;
  return 1 + s * (-1.F / 2 + s * (1.F / 24 + s * (-1.F / 720 + s * (1.F / 40320))));
}

// The ratio is from 0 to 1 and the result in degrees. It is folded about 45 so that the series
// converges.
float small_arctangent(float ratio) {
  const bool folded = ratio > 0.41421356F;
  const float x = folded ? (ratio - 1) / (ratio + 1) : ratio;
  const float s = x * x;
  const float radians =
      x * (1 + s * (-1.F / 3 + s * (1.F / 5 + s * (-1.F / 7 + s * (1.F / 9 + s * (-1.F / 11))))));
  return radians * (1 / kRadiansPerDegree) + (folded ? 45.F : 0.F);
}

}  // namespace

Vec2 direction_of(float yaw) {
  const float wrapped = wrap_yaw(yaw);
  const int quarter = static_cast<int>((wrapped + 45) / 90);
  const float rest = (wrapped - 90 * static_cast<float>(quarter)) * kRadiansPerDegree;
  const float sine = small_sine(rest);
  const float cosine = small_cosine(rest);
  switch (quarter % 4) {
    case 0:
      return {sine, cosine};
    case 1:
      return {cosine, -sine};
    case 2:
      return {-sine, -cosine};
    default:
      return {-cosine, sine};
  }
}

float yaw_of(Vec2 direction) {
  const float x = std::abs(direction.x);
  const float z = std::abs(direction.y);
  if (x == 0 && z == 0) return 0;
  float yaw = small_arctangent(std::min(x, z) / std::max(x, z));
  if (x > z) yaw = 90 - yaw;
  if (direction.y < 0) yaw = 180 - yaw;
  if (direction.x < 0) yaw = 360 - yaw;
  return yaw < 360 ? yaw : 0;
}

float wrap_yaw(float yaw) {
  if (std::abs(yaw) >= 720) yaw = std::fmod(yaw, 360.F);
  while (yaw < 0) yaw += 360;
  return yaw < 360 ? yaw : yaw - 360;
}

float yaw_between(float from, float to) {
  const float turn = wrap_yaw(to - from);
  return turn > 180 ? turn - 360 : turn;
}

std::optional<float> segment_enters(const Box& box, Vec3 from, Vec3 to) {
  float enter = 0;
  float leave = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const float step = to[axis] - from[axis];
    if (step == 0) {
      if (from[axis] < box.min[axis] || from[axis] > box.max[axis]) return std::nullopt;
      continue;
    }
    const float at_min = (box.min[axis] - from[axis]) / step;
    const float at_max = (box.max[axis] - from[axis]) / step;
    enter = std::max(enter, std::min(at_min, at_max));
    leave = std::min(leave, std::max(at_min, at_max));
    if (enter > leave) return std::nullopt;
  }
  return enter;
}

}  // namespace mobmind
