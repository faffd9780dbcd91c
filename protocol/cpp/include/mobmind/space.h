#pragma once

// Mobmind's space is in metres, right-handed, with Y up. A yaw of 0 faces +Z and 90 faces +X.

#include <cmath>
#include <numbers>

namespace mobmind::client {

struct Vec3 {
  float x = 0;
  float y = 0;
  float z = 0;

  bool operator==(const Vec3&) const = default;
};

inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(Vec3 a, float scale) { return {a.x * scale, a.y * scale, a.z * scale}; }
inline float length(Vec3 a) { return std::sqrt(a.x * a.x + a.y * a.y + a.z * a.z); }
inline float distance(Vec3 a, Vec3 b) { return length(b - a); }

inline constexpr float kDegreesPerRadian = 180 / std::numbers::pi_v<float>;

// This brings a yaw into 0 <= yaw < 360.
inline float wrap_yaw(float yaw) {
  const float wrapped = yaw - 360 * std::floor(yaw / 360);
  return wrapped >= 0 && wrapped < 360 ? wrapped : 0;
}

inline float yaw_of(Vec3 direction) {
  return wrap_yaw(std::atan2(direction.x, direction.z) * kDegreesPerRadian);
}

inline Vec3 direction_of(float yaw) {
  return {std::sin(yaw / kDegreesPerRadian), 0, std::cos(yaw / kDegreesPerRadian)};
}

// Unity is left-handed with Y up. X is mirrored, as its OBJ importer and glTFast do.
inline Vec3 to_unity(Vec3 at) { return {-at.x, at.y, at.z}; }
inline Vec3 from_unity(Vec3 at) { return to_unity(at); }
// This is for transform.eulerAngles.y.
inline float yaw_to_unity(float yaw) { return wrap_yaw(-yaw); }
inline float yaw_from_unity(float yaw) { return yaw_to_unity(yaw); }

// Unreal is left-handed with Z up, in centimetres. Y and Z are swapped, as its glTF importer does.
inline Vec3 to_unreal(Vec3 at) { return {at.x * 100, at.z * 100, at.y * 100}; }
inline Vec3 from_unreal(Vec3 at) { return {at.x / 100, at.z / 100, at.y / 100}; }
// This is for FRotator::Yaw, where 0 faces +X and 90 faces +Y.
inline float yaw_to_unreal(float yaw) { return wrap_yaw(90 - yaw); }
inline float yaw_from_unreal(float yaw) { return yaw_to_unreal(yaw); }

}  // namespace mobmind::client
