#include "sim/entities/grid.h"

#include <cassert>

namespace mobmind {

Grid::Grid(const Box& bounds) : corner_(cell_at(bounds.min)) {
  constexpr int kMostCellsASide = 2048;
  const Cell far_corner = cell_at(bounds.max);
  width_ = std::clamp(far_corner.x - corner_.x + 1, 1, kMostCellsASide);
  depth_ = std::clamp(far_corner.z - corner_.z + 1, 1, kMostCellsASide);
  row_words_ = (width_ + 63) / 64;
}

void Grid::insert(Slot slot, int group, Cell cell) {
  if (group >= std::ssize(groups_)) groups_.resize(group + 1);
  GroupCells& cells = groups_[group];
  if (cells.first.empty()) {
    cells.first = SparseArray<Slot>(cell_count(), kNoSlot);
    cells.occupied = SparseArray<std::uint64_t>(static_cast<std::size_t>(row_words_) * depth_);
  }
  Slot& first = cells.first.edit(index_of(cell));
  entries_[slot] = {cell, first, kNoSlot};
  if (first != kNoSlot) entries_[first].previous = slot;
  first = slot;

  const int column = column_of(cell.x);
  cells.occupied.edit(row_of(cell.z) * row_words_ + column / 64) |= std::uint64_t{1}
                                                                    << (column % 64);
  ++cells.members;
  present_ |= bit_of(group);
}

void Grid::remove(Slot slot, int group) {
  GroupCells& cells = groups_[group];
  assert(cells.members > 0);
  const Entry& entry = entries_[slot];
  Slot& first = cells.first.edit(index_of(entry.cell));
  (entry.previous != kNoSlot ? entries_[entry.previous].next : first) = entry.next;
  if (entry.next != kNoSlot) entries_[entry.next].previous = entry.previous;

  if (first == kNoSlot) {
    const int column = column_of(entry.cell.x);
    cells.occupied.edit(row_of(entry.cell.z) * row_words_ + column / 64) &=
        ~(std::uint64_t{1} << (column % 64));
  }
  if (--cells.members == 0) present_ &= ~bit_of(group);
}

}  // namespace mobmind
