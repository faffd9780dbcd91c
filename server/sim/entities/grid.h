#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/memory.h"
#include "sim/api/frame.h"
#include "sim/entities/body.h"

namespace mobmind {

struct Cell {
  std::int32_t x = 0;
  std::int32_t z = 0;
  bool operator==(const Cell&) const = default;
};
MOBMIND_SAVED(Cell, x, z)

inline Cell cell_at(Vec3 point) {
  const auto floored = [](float metres) {
    const float cells = metres / kCellSize;
    const auto whole = static_cast<std::int32_t>(cells);
    return whole - (cells < static_cast<float>(whole) ? 1 : 0);
  };
  return {floored(point.x), floored(point.z)};
}

// How many cells to each side hold everything within this range of any point of a cell.
inline int cells_covering(float range) { return static_cast<int>(std::ceil(range / kCellSize)); }

// A group is the mobs, or the players, of one faction.
using Groups = std::uint64_t;
constexpr Groups mobs_of(FactionMask factions) { return factions; }
constexpr Groups players_of(FactionMask factions) { return Groups{factions} << 32; }
constexpr Groups everyone_of(FactionMask factions) {
  return mobs_of(factions) | players_of(factions);
}
inline constexpr FactionMask kAllFactions = ~FactionMask{0};
inline int group_of(const Body& body) { return body.faction + (body.is_player ? 32 : 0); }

// The living, filed by cell and by group, so that a search never walks past those it ignores.
// Whatever is outside the level is filed at its edge. The order within a cell is arbitrary: no
// result may depend on it.
class Grid {
 public:
  explicit Grid(const Box& bounds);

  void add_slot() { entries_.emplace_back(); }
  void insert(Slot slot, int group, Cell cell);
  void remove(Slot slot, int group);

  // For a slot that is not in the grid.
  void note_cell(Slot slot, Cell cell) { entries_[slot].cell = cell; }
  Cell cell_of(Slot slot) const { return entries_[slot].cell; }
  void prefetch_entry(Slot slot) const { prefetch(&entries_[slot]); }
  // The groups that have members.
  Groups present() const { return present_; }

  std::size_t cell_count() const { return static_cast<std::size_t>(width_) * depth_; }
  std::uint32_t index_of(Cell cell) const { return row_of(cell.z) * width_ + column_of(cell.x); }

  // Calls visit(index, dx, dz) for each cell within `reach` cells of the centre.
  template <class Visit>
  void for_each_cell(Cell centre, int reach, Visit&& visit) const {
    const int column = column_of(centre.x);
    const int row = row_of(centre.z);
    for (int z = std::max(row - reach, 0); z <= std::min(row + reach, depth_ - 1); ++z) {
      for (int x = std::max(column - reach, 0); x <= std::min(column + reach, width_ - 1); ++x) {
        visit(static_cast<std::uint32_t>(z * width_ + x), x - column, z - row);
      }
    }
  }

  // This calls visit(index) for each cell of the rectangle with these corners.
  template <class Visit>
  void for_each_cell_between(Cell low, Cell high, Visit&& visit) const {
    for (int z = row_of(low.z); z <= row_of(high.z); ++z) {
      for (int x = column_of(low.x); x <= column_of(high.x); ++x)
        visit(static_cast<std::uint32_t>(z * width_ + x));
    }
  }

  // These three call visit(slot).
  template <class Visit>
  void for_each_in(std::uint32_t index, Groups groups, Visit&& visit) const {
    for (groups &= present_; groups != 0; groups &= groups - 1) {
      walk(groups_[std::countr_zero(groups)].first[index], visit);
    }
  }

  template <class Visit>
  void for_each_around(Cell centre, int reach, Groups groups, Visit&& visit) const {
    scan({centre.x - reach, centre.z - reach}, {centre.x + reach, centre.z + reach}, groups, visit);
  }

  // Also visits some who are beyond the range.
  template <class Visit>
  void for_each_near(Vec3 point, float range, Groups groups, Visit&& visit) const {
    scan(cell_at(point - range), cell_at(point + range), groups, visit);
  }

  // This passes over any cell with more than `most` of the group, so its cost is bounded and its
  // result still does not depend on the order within a cell.
  template <std::size_t Most, class Visit>
  void for_each_near_unless_dense(Vec3 point, float range, int group, Visit&& visit) const {
    if ((present_ >> group & 1) == 0) return;
    const Cell low = cell_at(point - range);
    const Cell high = cell_at(point + range);
    for (int row = row_of(low.z); row <= row_of(high.z); ++row) {
      for (int column = column_of(low.x); column <= column_of(high.x); ++column) {
        std::array<Slot, Most> found;
        std::size_t count = 0;
        Slot slot = groups_[group].first[row * width_ + column];
        for (; slot != kNoSlot && count < Most; slot = entries_[slot].next) found[count++] = slot;
        for (std::size_t index = 0; slot == kNoSlot && index < count; ++index) visit(found[index]);
      }
    }
  }

 private:
  struct Entry {
    Cell cell;
    Slot next = kNoSlot;
    Slot previous = kNoSlot;
  };
  struct GroupCells {
    std::vector<Slot> first;
    // A bit a cell, row by row, so that empty cells are passed 64 at a time.
    std::vector<std::uint64_t> occupied;
    std::uint32_t members = 0;
  };

  int column_of(std::int32_t x) const { return std::clamp(x - corner_.x, 0, width_ - 1); }
  int row_of(std::int32_t z) const { return std::clamp(z - corner_.z, 0, depth_ - 1); }

  template <class Visit>
  void walk(Slot slot, Visit& visit) const {
    for (; slot != kNoSlot; slot = entries_[slot].next) visit(slot);
  }

  template <class Visit>
  void scan(Cell low, Cell high, Groups groups, Visit& visit) const {
    const int left = column_of(low.x);
    const int right = column_of(high.x);
    const int top = row_of(low.z);
    const int bottom = row_of(high.z);
    for (groups &= present_; groups != 0; groups &= groups - 1) {
      const GroupCells& cells = groups_[std::countr_zero(groups)];
      for (int word = left / 64; word <= right / 64; ++word) {
        std::uint64_t columns = ~std::uint64_t{0};
        if (word == left / 64) columns &= ~std::uint64_t{0} << (left % 64);
        if (word == right / 64) columns &= ~std::uint64_t{0} >> (63 - right % 64);
        for (int row = top; row <= bottom; ++row) {
          for (auto bits = cells.occupied[row * row_words_ + word] & columns; bits != 0;
               bits &= bits - 1) {
            walk(cells.first[row * width_ + word * 64 + std::countr_zero(bits)], visit);
          }
        }
      }
    }
  }

  Cell corner_;
  int width_ = 1;
  int depth_ = 1;
  int row_words_ = 1;
  Groups present_ = 0;
  std::array<GroupCells, 64> groups_;
  std::vector<Entry> entries_;
};

}  // namespace mobmind
