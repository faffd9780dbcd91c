#pragma once

// This header turns the times that a scenario gives in seconds into ticks.

#include <cmath>

#include "core/ids.h"

namespace mobmind {

// The rounding has a millionth of a tick of slack, since 0.15 * 20 is not quite 3 in binary.
inline Tick first_tick_from(double seconds, int tick_rate) {
  return static_cast<Tick>(std::ceil(seconds * tick_rate - 1e-6));
}

inline Tick last_tick_until(double seconds, int tick_rate) {
  return static_cast<Tick>(seconds * tick_rate + 1e-6);
}

}  // namespace mobmind
