#include "replication/interest.h"

#include <algorithm>

namespace mobmind::replication {

namespace {

constexpr std::size_t kMostBlocksOfAView = 64;

bool erase_unordered(std::vector<View*>& views, const View* view) {
  const auto found = std::find(views.begin(), views.end(), view);
  if (found == views.end()) return false;
  *found = views.back();
  views.pop_back();
  return true;
}

}  // namespace

void Interest::place(Item item, Cell cell) {
  std::vector<Entry>& entries = entries_[is_fixture(item)];
  if (index_of(item) >= entries.size()) entries.resize(index_of(item) + std::size_t{1});
  Entry& filed = entry(item);
  if (filed.place_in_cell != kNone) {
    if (filed.cell == cell) return;
    take_out_of_cell(filed);
  }
  Tile& tile = tiles_[Tile::corner_of(cell)];
  ++tile.item_count;
  std::vector<Item>& items = tile.items[Tile::place_of(cell)];
  filed.cell = cell;
  filed.place_in_cell = static_cast<std::uint32_t>(items.size());
  items.push_back(item);
}

void Interest::remove(Item item) {
  take_out_of_cell(entry(item));
  drop_watchers(entry(item));
}

void Interest::take_out_of_cell(Entry& filed) {
  const auto found = tiles_.find(Tile::corner_of(filed.cell));
  std::vector<Item>& items = found->second.items[Tile::place_of(filed.cell)];
  entry(items.back()).place_in_cell = filed.place_in_cell;
  items[filed.place_in_cell] = items.back();
  items.pop_back();
  filed.place_in_cell = kNone;
  if (--found->second.item_count == 0) tiles_.erase(found);
}

void Interest::drop_watchers(Entry& filed) {
  if (filed.watchers == kNone) return;
  watcher_lists_[filed.watchers].clear();
  free_lists_.push_back(filed.watchers);
  filed.watchers = kNone;
}

std::span<const Item> Interest::items_in(Cell cell) const {
  const auto found = tiles_.find(Tile::corner_of(cell));
  return found == tiles_.end() ? std::span<const Item>()
                               : found->second.items[Tile::place_of(cell)];
}

std::span<View* const> Interest::watchers_of(Item item) const {
  const std::uint32_t list = entry(item).watchers;
  return list == kNone ? std::span<View* const>() : watcher_lists_[list];
}

bool Interest::is_watched_by(Item item, const View& view) const {
  const std::span<View* const> watchers = watchers_of(item);
  return std::find(watchers.begin(), watchers.end(), &view) != watchers.end();
}

bool Interest::watch(Item item, View& view) {
  if (is_watched_by(item, view)) return false;
  Entry& filed = entry(item);
  if (filed.watchers == kNone) {
    if (free_lists_.empty()) {
      free_lists_.push_back(static_cast<std::uint32_t>(watcher_lists_.size()));
      watcher_lists_.emplace_back();
    }
    filed.watchers = free_lists_.back();
    free_lists_.pop_back();
  }
  watcher_lists_[filed.watchers].push_back(&view);
  return true;
}

bool Interest::unwatch(Item item, const View& view) {
  Entry& filed = entry(item);
  if (filed.watchers == kNone || !erase_unordered(watcher_lists_[filed.watchers], &view)) {
    return false;
  }
  if (watcher_lists_[filed.watchers].empty()) drop_watchers(filed);
  return true;
}

void Interest::set_region(View& view, const Region& region) {
  const Region& old = view.region;
  const bool same_blocks = !old.empty() && !region.empty() &&
                           block_of(old.first()) == block_of(region.first()) &&
                           block_of(old.last()) == block_of(region.last());
  if (!same_blocks) file_region(view, false);
  view.region = region;
  if (!same_blocks) file_region(view, true);
}

void Interest::file_region(View& view, bool present) {
  if (view.region.empty()) return;
  const auto update = [&](std::vector<View*>& views) {
    if (present) return views.push_back(&view);
    erase_unordered(views, &view);
  };
  const Cell first = block_of(view.region.first());
  const Cell last = block_of(view.region.last());
  if (count_between(first, last) > kMostBlocksOfAView) return update(wide_views_);
  for (std::int32_t z = first.z; z <= last.z; ++z) {
    for (std::int32_t x = first.x; x <= last.x; ++x) {
      std::vector<View*>& views = blocks_[{x, z}];
      update(views);
      if (views.empty()) blocks_.erase({x, z});
    }
  }
}

}  // namespace mobmind::replication
