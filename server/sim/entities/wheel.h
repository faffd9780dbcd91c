#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/ids.h"
#include "core/memory.h"

namespace mobmind {

// Slots are dealt to threads in chunks of this many, whatever the number of threads.
inline constexpr Slot kChunkSlots = 512;

// A timing wheel with one booking a slot. Each chunk has a wheel of its own whose spokes are
// bitsets, so chunks are booked in parallel without locks, due slots come out in order, and a chunk
// with nothing due costs one bit test.
class Wheel {
 public:
  void add_slot() {
    if (booked_.size() % kChunkSlots == 0) {
      spokes_.emplace_back();
      spokes_in_use_.push_back(0);
    }
    booked_.push_back(kNever);
  }

  std::size_t chunk_count() const { return spokes_.size(); }
  Tick booking(Slot slot) const { return booked_[slot]; }

  void prefetch_booking(Slot slot) const { prefetch(&booked_[slot]); }

  // Replaces the slot's booking; kNever cancels it.
  void book(Slot slot, Tick tick) {
    const std::uint64_t bit = std::uint64_t{1} << (slot % 64);
    if (booked_[slot] != kNever) word(slot, booked_[slot]) &= ~bit;
    booked_[slot] = tick;
    if (tick == kNever) return;
    word(slot, tick) |= bit;
    std::uint64_t& in_use = spokes_in_use_[slot / kChunkSlots];
    // Neighbouring chunks share this cache line, so it is written only when it changes.
    if ((in_use & spoke_bit(tick)) == 0) in_use |= spoke_bit(tick);
  }

  void book_no_later(Slot slot, Tick tick) {
    if (tick < booked_[slot]) book(slot, tick);
  }

  bool may_be_due(std::size_t chunk, Tick tick) const {
    return (spokes_in_use_[chunk] & spoke_bit(tick)) != 0;
  }

  // Calls visit(slot) for each of the chunk's slots that is booked for this tick, and unbooks it.
  template <class Visit>
  void drain(std::size_t chunk, Tick tick, Visit&& visit) {
    Spoke& spoke = spokes_[chunk][tick % kSpokes];
    for (std::size_t index = 0; index < spoke.size(); ++index) {
      for (std::uint64_t bits = spoke[index]; bits != 0; bits &= bits - 1) {
        const auto slot =
            static_cast<Slot>(chunk * kChunkSlots + index * 64 + std::countr_zero(bits));
        if (booked_[slot] != tick) continue;  // Due on a later lap.
        book(slot, kNever);
        visit(slot);
      }
    }
    if (spoke == Spoke{}) spokes_in_use_[chunk] &= ~spoke_bit(tick);
  }

 private:
  static constexpr Tick kSpokes = 64;
  using Spoke = std::array<std::uint64_t, kChunkSlots / 64>;
  struct alignas(64) Spokes : std::array<Spoke, kSpokes> {};

  static std::uint64_t spoke_bit(Tick tick) { return std::uint64_t{1} << (tick % kSpokes); }
  std::uint64_t& word(Slot slot, Tick tick) {
    return spokes_[slot / kChunkSlots][tick % kSpokes][slot % kChunkSlots / 64];
  }

  std::vector<Tick> booked_;
  std::vector<Spokes> spokes_;
  std::vector<std::uint64_t> spokes_in_use_;
};

}  // namespace mobmind
