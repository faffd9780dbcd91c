#pragma once

// This index knows which items lie in each cell, which views' regions reach it, and which views
// hold each item. The last makes the cost of an event that of its audience. Views of the whole
// world are not in here.

#include <span>
#include <unordered_map>
#include <vector>

#include "core/memory.h"
#include "replication/view.h"

namespace mobmind::replication {

class Interest {
 public:
  // It files an item, or moves it. Its watchers stay.
  void place(Item item, Cell cell);
  void remove(Item item);
  Cell cell_of_item(Item item) const { return entry(item).cell; }
  std::span<const Item> items_in(Cell cell) const;

  std::span<View* const> watchers_of(Item item) const;
  void prefetch_entry(Slot slot) const {
    if (slot < entries_[0].size()) prefetch(&entries_[0][slot]);
  }
  void prefetch_watchers(Slot slot) const {
    if (slot < entries_[0].size()) prefetch(std::as_bytes(watchers_of(slot)).data());
  }
  bool is_watched_by(Item item, const View& view) const;
  // Each returns whether it changed anything.
  bool watch(Item item, View& view);
  bool unwatch(Item item, const View& view);

  void set_region(View& view, const Region& region);

  // It calls visit(view) for each view whose region contains the cell.
  template <class Visit>
  void for_each_view_over(Cell cell, Visit&& visit) const {
    const auto visit_list = [&](const std::vector<View*>& views) {
      for (View* view : views) {
        if (view->region.contains(cell)) visit(*view);
      }
    };
    if (const auto found = blocks_.find(block_of(cell)); found != blocks_.end()) {
      visit_list(found->second);
    }
    visit_list(wide_views_);
  }

  // It calls visit(cell) for the cells of `region` that are not in `except`. It may skip empty
  // ones.
  template <class Visit>
  void for_each_cell(const Region& region, const Region& except, Visit&& visit) const {
    if (region.empty()) return;
    const auto consider = [&](Cell cell) {
      if (region.contains(cell) && !except.contains(cell)) visit(cell);
    };
    const Cell first = region.first();
    const Cell last = region.last();
    if (count_between(first, last) > tiles_.size() * Tile::kCells) {
      for (const auto& [corner, tile] : tiles_) {
        for (int i = 0; i < Tile::kCells; ++i) {
          if (!tile.items[i].empty()) consider({corner.x + i % 4, corner.z + i / 4});
        }
      }
      return;
    }
    for (std::int32_t z = first.z; z <= last.z; ++z) {
      for (std::int32_t x = first.x; x <= last.x; ++x) consider({x, z});
    }
  }

 private:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  struct Entry {
    Cell cell;
    std::uint32_t place_in_cell = kNone;
    std::uint32_t watchers = kNone;
  };

  // A tile is four by four cells. A map of single cells would miss the processor's cache at every
  // look-up.
  struct Tile {
    static constexpr int kCells = 16;
    static Cell corner_of(Cell cell) { return {cell.x & ~3, cell.z & ~3}; }
    static int place_of(Cell cell) { return (cell.z & 3) * 4 + (cell.x & 3); }

    std::uint32_t item_count = 0;
    std::array<std::vector<Item>, kCells> items;
  };

  // Regions are filed under blocks of 8 by 8 cells, which they seldom cross.
  static Cell block_of(Cell cell) { return {cell.x >> 3, cell.z >> 3}; }
  static std::size_t count_between(Cell first, Cell last) {
    return static_cast<std::size_t>(last.x - first.x + 1) *
           static_cast<std::size_t>(last.z - first.z + 1);
  }

  const Entry& entry(Item item) const { return entries_[is_fixture(item)][index_of(item)]; }
  Entry& entry(Item item) { return entries_[is_fixture(item)][index_of(item)]; }
  void take_out_of_cell(Entry& filed);
  void drop_watchers(Entry& filed);
  void file_region(View& view, bool present);

  // The first list is for entities, and the second for fixtures.
  std::array<std::vector<Entry>, 2> entries_;
  std::unordered_map<Cell, Tile, CellHash> tiles_;
  std::vector<std::vector<View*>> watcher_lists_;
  std::vector<std::uint32_t> free_lists_;
  std::unordered_map<Cell, std::vector<View*>, CellHash> blocks_;
  // These views cover too many blocks to file.
  std::vector<View*> wide_views_;
};

}  // namespace mobmind::replication
