#pragma once

// Both Detour peers bake with these settings, so that they walk the same ground.

#include <memory>

namespace mobmind::bench {

inline constexpr float kCell = 0.25F;
inline constexpr float kCellHeight = 0.2F;
inline constexpr int kBorder = 4;
inline constexpr int kHeightCells = 9;
inline constexpr int kClimbCells = 2;

template <class T>
std::unique_ptr<T, void (*)(T*)> owned(T* pointer, void (*release)(T*)) {
  return {pointer, release};
}

}  // namespace mobmind::bench
