#pragma once

// This remembers what each of the last second's moves replaced, so that a host can ask who was in
// an area when its player took aim. It costs one entry for a move, and nothing for standing still.

#include <deque>

#include "replication/mirror.h"

namespace mobmind::replication {

class Rewind {
 public:
  explicit Rewind(int tick_rate) : tick_rate_(tick_rate) {}

  // Call it for each event of an entity, before the mirror takes it.
  void note(const Mirror& mirror, const Event& event);
  void forget_old(Tick now);

  // It returns nothing if the entity was not in the world at that tick.
  std::optional<Vec3> position_at(const EntityState& entity, Tick tick) const;
  // Nobody has come further than this in so many ticks, but for those who jumped.
  float farthest_walk(Tick ticks) const;
  template <class Visit>
  void for_each_jump_after(Tick tick, Visit&& visit) const {
    for (const auto& [when, slot] : jumps_) {
      if (when > tick) visit(slot);
    }
  }

 private:
  // This is how an entity moved until `tick`.
  struct Entry {
    Tick tick = 0;
    Tick motion_start = 0;
    Vec3 at{0};
    bool existed = false;
    std::shared_ptr<const event::MoveTarget> motion;
    // This is the number of the slot's entry before this one.
    std::uint64_t previous = 0;
  };

  int tick_rate_;
  // Entries are numbered from 1, and the first one that is kept has the number `first_`.
  std::deque<Entry> entries_;
  std::uint64_t first_ = 1;
  std::vector<std::uint64_t> newest_by_slot_;
  std::deque<std::pair<Tick, Slot>> jumps_;
  float top_speed_ = 0;
};

}  // namespace mobmind::replication
