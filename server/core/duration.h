#pragma once

#include <chrono>

namespace mobmind {

// Settings give times in seconds, and timers take the steady clock's own unit.
inline std::chrono::steady_clock::duration duration_of(double seconds) {
  return std::chrono::duration_cast<std::chrono::steady_clock::duration>(
      std::chrono::duration<double>(seconds));
}

}  // namespace mobmind
