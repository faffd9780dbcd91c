#pragma once

// This header makes random numbers that depend only on their seed.

#include <cstdint>

namespace mobmind {

constexpr std::uint64_t mix_bits(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL;
  return x ^ (x >> 31);
}

// Random is a SplitMix64 stream. The simulation makes a fresh one from (seed, mob, tick, purpose)
// for each choice, so that no result depends on the order in which mobs think.
class Random {
 public:
  template <class... Keys>
  explicit constexpr Random(std::uint64_t seed, Keys... keys) : state_(mix_bits(seed)) {
    ((state_ = mix_bits(state_ + kStep + static_cast<std::uint64_t>(keys))), ...);
  }

  constexpr std::uint64_t next() { return mix_bits(state_ += kStep); }
  // The result is at least 0 and less than 1.
  constexpr float unit() { return static_cast<float>(next() >> 40) * 0x1p-24F; }
  constexpr float between(float low, float high) { return low + (high - low) * unit(); }
  constexpr std::uint32_t below(std::uint32_t count) {
    return static_cast<std::uint32_t>(((next() >> 32) * count) >> 32);
  }
  constexpr bool chance(float probability) { return unit() < probability; }

 private:
  static constexpr std::uint64_t kStep = 0x9E3779B97F4A7C15ULL;
  std::uint64_t state_;
};

}  // namespace mobmind
