#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/limits.h"
#include "core/memory.h"
#include "core/sparse_array.h"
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

  // A square of size `n` has 2^n cells a side, and goes by the index of its first cell.
  std::uint32_t square_of(Cell cell, int size) const {
    return (row_of(cell.z) >> size << size) * width_ + (column_of(cell.x) >> size << size);
  }

  // This calls visit(square) for each square that has a cell within `reach` cells of the centre.
  template <class Visit>
  void for_each_square(Cell centre, int reach, int size, Visit&& visit) const {
    const Block block = block_around(centre, reach);
    for (int row = block.top >> size << size; row <= block.bottom; row += 1 << size) {
      for (int column = block.left >> size << size; column <= block.right; column += 1 << size)
        visit(static_cast<std::uint32_t>(row * width_ + column));
    }
  }

  // The rest call visit(slot).
  template <class Visit>
  void for_each_in(std::uint32_t index, Groups groups, Visit&& visit) const {
    for (groups &= present_; groups != 0; groups &= groups - 1) {
      walk(groups_[std::countr_zero(groups)].first[index], visit);
    }
  }

  template <class Visit>
  void for_each_in_square(std::uint32_t square, int size, Groups groups, Visit&& visit) const {
    const int left = static_cast<int>(square) % width_;
    const int top = static_cast<int>(square) / width_;
    const int last = (1 << size) - 1;
    scan({left, std::min(left + last, width_ - 1), top, std::min(top + last, depth_ - 1)}, groups,
         visit);
  }

  // This also visits some who are beyond the range.
  template <class Visit>
  void for_each_near(Vec3 point, float range, Groups groups, Visit&& visit) const {
    scan(block_near(point, range), groups, visit);
  }

  // These two search outward in widening rings, and start no further ring once they have met
  // limits::kMetInSearch. A visit that returns true has the answer, and ends the search at once.
  template <class Visit>
  void search_near(Vec3 point, float range, Groups groups, Visit&& visit) const {
    search_outward(cell_at(point), 1, block_near(point, range), groups, visit);
  }

  template <class Visit>
  void search_around(Cell centre, int reach, Groups groups, Visit&& visit) const {
    // Whatever is within an ordinary range of sight is never left out.
    constexpr int kFirstReach = 4;
    search_outward(centre, kFirstReach, block_around(centre, reach), groups, visit);
  }

  // This is for noises and calls, of which a crowd makes more than anyone could heed. In one tick,
  // a cell takes only so many from the cells beside it, and fewer from farther off. It returns
  // whether every cell took this one.
  template <class Visit>
  bool spread(Vec3 point, float range, int group, Tick now, Visit&& visit) {
    constexpr std::array<std::uint8_t, 2> kMostFromFarAndNear{8, 32};
    if (group >= std::ssize(groups_) || groups_[group].members == 0) return true;
    GroupCells& cells = groups_[group];
    if (cells.told.empty()) cells.told = SparseArray<Told>(cell_count());
    const Block beside = block_around(cell_at(point), 1);
    bool reaches_all = true;
    for_each_occupied(block_near(point, range), cells, [&](int column, int row) {
      Told& told = cells.told.edit(row * width_ + column);
      if (told.tick != now) told = {now};
      const bool is_near = beside.has_cell(column, row);
      if (told.counts[is_near] == kMostFromFarAndNear[is_near]) {
        reaches_all = false;
        return;
      }
      ++told.counts[is_near];
      walk(cells.first[row * width_ + column], visit);
    });
    return reaches_all;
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
  struct Told {
    Tick tick = kNever;
    std::array<std::uint8_t, 2> counts{};
  };

  struct GroupCells {
    SparseArray<Slot> first;
    // A bit a cell, row by row, so that empty cells are passed 64 at a time.
    SparseArray<std::uint64_t> occupied;
    SparseArray<Told> told;
    std::uint32_t members = 0;
  };

  // A block is the columns and rows between these, which are all in the grid.
  struct Block {
    int left, right, top, bottom;

    bool has_cell(int column, int row) const {
      return column >= left && column <= right && row >= top && row <= bottom;
    }
    Block within(const Block& other) const {
      return {std::max(left, other.left), std::min(right, other.right), std::max(top, other.top),
              std::min(bottom, other.bottom)};
    }
    bool operator==(const Block&) const = default;
  };

  static Groups bit_of(int group) { return group < 64 ? Groups{1} << group : 0; }
  Block block_between(Cell low, Cell high) const {
    return {column_of(low.x), column_of(high.x), row_of(low.z), row_of(high.z)};
  }
  Block block_near(Vec3 point, float range) const {
    return block_between(cell_at(point - range), cell_at(point + range));
  }
  Block block_around(Cell centre, int reach) const {
    const int column = column_of(centre.x);
    const int row = row_of(centre.z);
    return Block{column - reach, column + reach, row - reach, row + reach}.within(
        {0, width_ - 1, 0, depth_ - 1});
  }

  int column_of(std::int32_t x) const { return std::clamp(x - corner_.x, 0, width_ - 1); }
  int row_of(std::int32_t z) const { return std::clamp(z - corner_.z, 0, depth_ - 1); }

  template <class Visit>
  void walk(Slot slot, Visit& visit) const {
    for (; slot != kNoSlot; slot = entries_[slot].next) visit(slot);
  }

  template <class Visit>
  void for_each_occupied(Block block, const GroupCells& cells, Visit&& visit) const {
    const auto [left, right, top, bottom] = block;
    if (left > right) return;
    for (int word = left / 64; word <= right / 64; ++word) {
      std::uint64_t columns = ~std::uint64_t{0};
      if (word == left / 64) columns &= ~std::uint64_t{0} << (left % 64);
      if (word == right / 64) columns &= ~std::uint64_t{0} >> (63 - right % 64);
      for (int row = top; row <= bottom; ++row) {
        for (auto bits = cells.occupied[row * row_words_ + word] & columns; bits != 0;
             bits &= bits - 1) {
          visit(word * 64 + std::countr_zero(bits), row);
        }
      }
    }
  }

  template <class Visit>
  void scan(Block block, Groups groups, Visit& visit) const {
    for (groups &= present_; groups != 0; groups &= groups - 1) {
      const GroupCells& cells = groups_[std::countr_zero(groups)];
      for_each_occupied(block, cells, [&](int column, int row) {
        walk(cells.first[row * width_ + column], visit);
      });
    }
  }

  template <class Visit>
  void search_outward(Cell centre, int reach, Block whole, Groups groups, Visit& visit) const {
    std::size_t met = 0;
    bool has_answer = false;
    const auto search = [&](Block block) {
      for (Groups left = groups & present_; left != 0; left &= left - 1) {
        const GroupCells& cells = groups_[std::countr_zero(left)];
        for_each_occupied(block, cells, [&](int column, int row) {
          for (Slot slot = cells.first[row * width_ + column]; slot != kNoSlot && !has_answer;
               slot = entries_[slot].next, ++met)
            has_answer = visit(slot);
        });
      }
    };
    Block inner = block_around(centre, reach).within(whole);
    search(inner);
    while (inner != whole && !has_answer && met < limits::kMetInSearch) {
      const Block outer = block_around(centre, reach += reach / 2 + 1).within(whole);
      for (const Block strip : {Block{outer.left, outer.right, outer.top, inner.top - 1},
                                Block{outer.left, outer.right, inner.bottom + 1, outer.bottom},
                                Block{outer.left, inner.left - 1, inner.top, inner.bottom},
                                Block{inner.right + 1, outer.right, inner.top, inner.bottom}}) {
        search(strip);
      }
      inner = outer;
    }
  }

  Cell corner_;
  int width_ = 1;
  int depth_ = 1;
  int row_words_ = 1;
  Groups present_ = 0;
  std::vector<GroupCells> groups_;
  std::vector<Entry> entries_;
};

}  // namespace mobmind
