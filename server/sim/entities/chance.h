#pragma once

#include <vector>

#include "core/name.h"
#include "core/random.h"

namespace mobmind {

// Keeps apart the random choices that one mob makes in one tick.
enum class Purpose : std::uint8_t {
  spawn,
  wander,
  pause,
  search,
  limb,
  dialogue,
  split,
  skill,
  rule,
  action,
  selector
};

// Null if no weight is above 0.
template <class T, class WeightOf>
const T* pick_by_weight(Random& random, const std::vector<T>& items, WeightOf weight_of) {
  float total = 0;
  for (const T& item : items) total += weight_of(item);
  float left = random.unit() * total;
  const T* picked = nullptr;
  for (const T& item : items) {
    if (weight_of(item) <= 0) continue;
    picked = &item;
    left -= weight_of(item);
    if (left < 0) break;
  }
  return picked;
}

// Unlike the address of a name, this is the same in every run.
inline std::uint64_t hash_of(Name name) {
  std::uint64_t hash = 0;
  for (const char letter : name.text()) hash = hash * 131 + static_cast<unsigned char>(letter);
  return hash;
}

}  // namespace mobmind
