#pragma once

// The crowd finds the bodies that a mob must keep clear of. Those that fight, flee, search or
// follow are sorted afresh in each tick. The rest are bystanders, which cost nothing until they
// move.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sim/entities/fwd.h"
#include "sim/entities/grid.h"
#include "sim/entities/wheel.h"

namespace mobmind {

class Crowd {
 public:
  // A wider mob is always filed as a bystander, so that it does not widen everyone's search.
  static constexpr float kWidestMember = 0.5F;

  struct Member {
    Vec3 at;
    float radius;
    Slot slot;
    // It stands at its target, and nobody may squeeze past it.
    bool holds_ground;
    // These are in metres a second: as the tick's thinking began, and since the mob has thought.
    std::array<Vec2, 2> velocities;

    // The mobs of a chunk think in turn, so each can allow for what the others have just decided.
    Vec2 velocity_for(Slot reader) const { return velocities[(slot ^ reader) < kChunkSlots]; }
  };

  // These are the groups of the bystanders' grid.
  enum Filing : std::uint8_t { narrow, wide, unfiled };

  explicit Crowd(const Box& bounds) : bystanders_(bounds) {}

  void add_slot(Slot slot) {
    enrolled_.resize(slot / 64 + 1);
    places_.push_back(0);
    filings_.push_back(unfiled);
    bystanders_.add_slot();
  }
  // This and note_velocity are safe in parallel, for slots of different chunks.
  void enrol(Slot slot, bool member) {
    const std::uint64_t bit = std::uint64_t{1} << (slot % 64);
    if (has(slot) != member) enrolled_[slot / 64] ^= bit;
  }
  bool has(Slot slot) const { return (enrolled_[slot / 64] >> (slot % 64) & 1) != 0; }
  void note_velocity(Slot slot, Vec2 velocity) {
    const std::uint32_t place = places_[slot];
    if (place < members_.size() && members_[place].slot == slot)
      members_[place].velocities[1] = velocity;
  }

  void rebuild(const WorldState& world);

  void file(const WorldState& world, Slot slot);
  bool is_wide_and_holds_ground(Slot slot) const {
    return std::ranges::binary_search(wide_holders_, slot);
  }
  const Grid& bystanders() const { return bystanders_; }

  // This calls visit(member) for at least all within `reach`. A dense heap is cut off, so that it
  // cannot make a tick long.
  template <class Visit>
  void for_each_around(Vec3 at, float reach, Visit&& visit) const {
    constexpr std::uint32_t kMostInASquare = 24;
    if (members_.empty()) return;
    const auto visit_run = [&](std::uint32_t first_square, std::uint32_t squares) {
      const std::uint32_t first = starts_[first_square];
      const std::uint32_t end =
          std::min(starts_[first_square + squares], first + kMostInASquare * squares);
      for (std::uint32_t i = first; i < end; ++i) visit(members_[i]);
    };
    const std::uint32_t side = mask_ + 1;
    const std::uint32_t left = line_of(at.x - reach);
    const std::uint32_t top = line_of(at.z - reach);
    const std::uint32_t columns = std::min(line_of(at.x + reach) - left + 1, side);
    const std::uint32_t rows = std::min(line_of(at.z + reach) - top + 1, side);
    const std::uint32_t before_edge = std::min(columns, side - (left & mask_));
    for (std::uint32_t row = top; row != top + rows; ++row) {
      visit_run((row & mask_) * side + (left & mask_), before_edge);
      if (before_edge < columns) visit_run((row & mask_) * side, columns - before_edge);
    }
  }
  void prefetch_around(Vec3 at) const {
    if (members_.empty()) return;
    for (const float down : {-kSquare / 2, kSquare / 2}) {
      const std::uint32_t first = starts_[square_of(at + Vec3(-kSquare / 2, 0, down))];
      for (std::uint32_t i = 0; i < 6; i += 2)
        prefetch(&members_[std::min<std::size_t>(first + i, members_.size() - 1)].at.x);
    }
  }

 private:
  // The members lie on a grid of such squares, which wraps round.
  static constexpr float kSquare = 2;

  static std::uint32_t line_of(float metres) {
    // The offset makes truncation round down.
    constexpr double kOffset = 1 << 24;
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(metres / kSquare + kOffset));
  }
  std::uint32_t square_of(Vec3 at) const {
    return (line_of(at.z) & mask_) * (mask_ + 1) + (line_of(at.x) & mask_);
  }

  std::vector<std::uint64_t> enrolled_;
  // This says for each slot where it last was in `members_`.
  std::vector<std::uint32_t> places_;
  std::vector<Member> unsorted_;
  std::vector<Member> members_;
  std::vector<std::uint32_t> starts_;
  std::uint32_t mask_ = 0;
  std::vector<Slot> wide_holders_;
  std::vector<Filing> filings_;
  Grid bystanders_;
};

// The mob steps round, waits for or moves out from under its neighbours. With a `new_path` that it
// has not started on, this returns whether it has started on a changed one, or waits, instead.
bool make_way(Mob& mob, bool new_path);
// A mob minds its neighbours in a crowd, and wherever a player can see it.
bool minds_neighbours(const Mob& mob);

}  // namespace mobmind
