#pragma once

// Separation. Mobs that fight, flee, search or follow keep clear of each other. The rest pass
// through, and so cost nothing.

#include <cstdint>
#include <vector>

#include "sim/entities/body.h"
#include "sim/entities/fwd.h"
#include "sim/entities/wheel.h"

namespace mobmind {

// Where the crowd's members are in this tick, on a fine grid that wraps round.
class Crowd {
 public:
  struct Member {
    Vec3 at;
    float radius;
    Slot slot;
    // Metres a second: as the tick's thinking began, and since the mob has thought.
    std::array<Vec2, 2> velocities;

    // The mobs of a chunk think in turn, so each can allow for what the others have just decided.
    Vec2 velocity_for(Slot reader) const { return velocities[(slot ^ reader) < kChunkSlots]; }
  };

  void add_slot(Slot slot) {
    enrolled_.resize(slot / 64 + 1);
    places_.push_back(0);
  }
  // Safe in parallel, for slots of different chunks.
  void enrol(Slot slot, bool member) {
    const std::uint64_t bit = std::uint64_t{1} << (slot % 64);
    if (has(slot) != member) enrolled_[slot / 64] ^= bit;
  }
  bool has(Slot slot) const { return (enrolled_[slot / 64] >> (slot % 64) & 1) != 0; }

  void rebuild(const WorldState& world);
  // Safe in parallel, for slots of different chunks.
  void note_velocity(Slot slot, Vec2 velocity) {
    const std::uint32_t place = places_[slot];
    if (place < members_.size() && members_[place].slot == slot)
      members_[place].velocities[1] = velocity;
  }

  // Calls visit(member) for at least all who could touch a mob here soon. A dense heap is cut off,
  // so that it cannot make a tick long.
  template <class Visit>
  void for_each_around(Vec3 at, Visit&& visit) const {
    constexpr std::uint32_t kMostInARun = 48;
    if (members_.empty()) return;
    const auto visit_run = [&](std::uint32_t first_square, std::uint32_t squares) {
      const std::uint32_t first = starts_[first_square];
      const std::uint32_t end = std::min(starts_[first_square + squares], first + kMostInARun);
      for (std::uint32_t i = first; i < end; ++i) visit(members_[i]);
    };
    const std::uint32_t left = line_of(at.x - reach_);
    const std::uint32_t top = line_of(at.z - reach_);
    for (const std::uint32_t row : {top, (top + 1) & mask_}) {
      visit_run(row * (mask_ + 1) + left, left < mask_ ? 2 : 1);
      if (left == mask_) visit_run(row * (mask_ + 1), 1);
    }
  }
  void prefetch_around(Vec3 at) const {
    if (members_.empty()) return;
    const std::uint32_t top = line_of(at.z - reach_);
    for (const std::uint32_t row : {top, (top + 1) & mask_}) {
      const std::uint32_t first = starts_[row * (mask_ + 1) + line_of(at.x - reach_)];
      for (std::uint32_t i = 0; i < 6; i += 2)
        prefetch(&members_[std::min<std::size_t>(first + i, members_.size() - 1)].at.x);
    }
  }
  float reach() const { return reach_; }

 private:
  std::uint32_t line_of(float metres) const {
    // The offset makes truncation round down.
    constexpr double kOffset = 1 << 24;
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(metres * per_metre_ + kOffset)) &
           mask_;
  }

  std::vector<std::uint64_t> enrolled_;
  // For each slot, where it last was in `members_`.
  std::vector<std::uint32_t> places_;
  std::vector<Member> unsorted_;
  std::vector<Member> members_;
  std::vector<std::uint32_t> starts_;
  std::uint32_t mask_ = 0;
  // Half the side of a square.
  float reach_ = 1;
  double per_metre_ = 1;
};

// Steps round, waits for or moves out from under its neighbours. With a `new_path` that it has not
// started on, returns whether it has started on a changed one, or waits, instead.
bool make_way(Mob& mob, bool new_path);

}  // namespace mobmind
