#pragma once

// Mobs of one cell have the same possible targets, so these are gathered once for all of them.

#include <array>
#include <cstdint>
#include <vector>

#include "sim/entities/fwd.h"
#include "sim/entities/grid.h"
#include "sim/senses/cone_filter.h"

namespace mobmind {

// This copies the possible targets around a cell into flat arrays, once for all the mobs that stand
// in it. One thread uses it, for one chunk of one pass.
class Neighbourhoods {
 public:
  // These are indices into the arrays below.
  struct Span {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    bool empty() const { return begin == end; }
  };

  // This returns the thread's own, emptied, since anyone may have moved since it was last used.
  static Neighbourhoods& fresh();

  Span around(const WorldState& world, Cell cell, int reach, Groups groups) {
    Entry& entry = entries_[(cell.x & 63) | (cell.z & 7) << 6];
    const bool hit = entry.stamp == stamp_ && entry.cell == cell && entry.reach == reach &&
                     entry.groups == groups;
    if (!hit) {
      const Span span = gather(world, cell, reach, groups);
      entry = {cell, reach, stamp_, groups, span};
    }
    return entry.span;
  }

  // Starting over ends all spans. It keeps the arrays in the processor's cache, and bounded.
  bool is_about_to_start_over() const { return used_ > 8192; }

  // This returns at most kConeBatch points.
  ConePoints points(std::uint32_t begin, std::uint32_t end) const {
    return {&x_[begin], &y_[begin], &z_[begin], std::min<std::size_t>(end - begin, kConeBatch)};
  }
  Vec3 position(std::uint32_t index) const { return {x_[index], y_[index], z_[index]}; }

  struct Member {
    EntityId id;
    // This is a player's hashed id, or 0 for a mob.
    std::uint64_t player_digest;
    Slot slot;
    float eye_height;
  };
  const Member& member(std::uint32_t index) const { return members_[index]; }

  // A glimpse is someone in a mob's cone, for it to sort.
  struct Glimpse {
    float distance_squared;
    std::uint32_t index;
  };
  std::vector<Glimpse> glimpses;

 private:
  struct Entry {
    Cell cell;
    int reach = 0;
    std::uint64_t stamp = 0;
    Groups groups = 0;
    Span span;
  };

  Span gather(const WorldState& world, Cell cell, int reach, Groups groups);

  std::uint64_t stamp_ = 0;
  std::uint32_t used_ = 0;
  std::array<Entry, 512> entries_;
  std::vector<float> x_, y_, z_;
  std::vector<Member> members_;
};

}  // namespace mobmind
