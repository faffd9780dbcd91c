#pragma once

// A SquareIndex finds the few of many items that may touch a small area. Adding, moving or removing
// one touches only the squares that it covers.

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <vector>

#include "geometry/plan_grid.h"

namespace mobmind {

// An Item has an `id`. Items are visited in an order that does not depend on how they came.
template <class Item>
class SquareIndex {
 public:
  static constexpr float kSide = 16;
  using Id = decltype(Item::id);

  bool empty() const { return all_.empty(); }
  std::size_t size() const { return all_.size(); }

  void put(const Item& item, const Rect& rect) {
    const auto insert = [&](Entries& list) { list.insert(place_in(list, item.id), {rect, item}); };
    if (const auto old = place_in(all_, item.id); old != all_.end() && old->item.id == item.id) {
      unfile(*old);
      *old = {rect, item};
    } else {
      insert(all_);
    }
    if (Squares(rect).count() > kMostSquares) return insert(large_);
    Squares(rect).any([&](std::int64_t key) {
      insert(by_square_[key]);
      return false;
    });
  }

  void remove(const Id& id) {
    const auto place = place_in(all_, id);
    if (place == all_.end() || place->item.id != id) return;
    unfile(*place);
    all_.erase(place);
  }

  // This calls visit(item) for those that touch the area until it returns true, perhaps more than
  // once for each unless the area is a point.
  template <class Visit>
  bool any_near(const Rect& area, Visit&& visit) const {
    constexpr std::int64_t kTestsPerLookUp = 4;
    const auto any_in = [&](const Entries& list) {
      return std::ranges::any_of(
          list, [&](const Entry& entry) { return entry.rect.touches(area) && visit(entry.item); });
    };
    const Squares squares(area);
    if (std::ssize(all_) <= kTestsPerLookUp * squares.count()) return any_in(all_);
    return any_in(large_) || squares.any([&](std::int64_t key) {
      const auto found = by_square_.find(key);
      return found != by_square_.end() && any_in(found->second);
    });
  }

  // This says whether `most` items other than `id` reach into any one square that the area does.
  bool is_crowded(const Rect& area, const Id& id, std::size_t most) const {
    if (all_.size() < most) return false;
    const Squares squares(area);
    std::vector<Squares> large;
    for (const Entry& entry : large_) {
      if (entry.item.id != id && entry.rect.touches(area.grown(kSide)))
        large.emplace_back(entry.rect);
    }
    return squares.any([&](std::int64_t key) {
      auto count = std::ranges::count_if(large, [&](const Squares& each) { return each.has(key); });
      if (const auto found = by_square_.find(key); found != by_square_.end()) {
        count += std::ranges::count_if(found->second,
                                       [&](const Entry& entry) { return entry.item.id != id; });
      }
      return static_cast<std::size_t>(count) >= most;
    });
  }

 private:
  // An item that covers more squares than this is tested by every query.
  static constexpr std::int64_t kMostSquares = 200;

  struct Entry {
    Rect rect;
    Item item;
  };
  using Entries = std::vector<Entry>;

  // Squares are numbered from far enough away that no number is negative.
  struct Squares {
    static constexpr std::int64_t kOffset = 1 << 20;
    static std::int64_t of(float metres) {
      return static_cast<std::int64_t>(std::floor(metres / kSide)) + kOffset;
    }
    explicit Squares(const Rect& rect)
        : left(of(rect.min.x)),
          right(of(rect.max.x)),
          top(of(rect.min.y)),
          bottom(of(rect.max.y)) {}

    std::int64_t count() const { return (right - left + 1) * (bottom - top + 1); }
    bool has(std::int64_t key) const {
      const std::int64_t x = key % (2 * kOffset);
      const std::int64_t z = key / (2 * kOffset);
      return x >= left && x <= right && z >= top && z <= bottom;
    }
    template <class Visit>
    bool any(Visit&& visit) const {
      for (std::int64_t z = top; z <= bottom; ++z) {
        for (std::int64_t x = left; x <= right; ++x) {
          if (visit(z * 2 * kOffset + x)) return true;
        }
      }
      return false;
    }

    std::int64_t left, right, top, bottom;
  };

  static auto place_in(Entries& list, const Id& id) {
    return std::ranges::partition_point(list, [&](const Entry& each) { return each.item.id < id; });
  }

  void unfile(const Entry& entry) {
    const Squares squares(entry.rect);
    if (squares.count() > kMostSquares) {
      large_.erase(place_in(large_, entry.item.id));
      return;
    }
    squares.any([&](std::int64_t key) {
      Entries& list = by_square_[key];
      list.erase(place_in(list, entry.item.id));
      if (list.empty()) by_square_.erase(key);
      return false;
    });
  }

  // Every list is in id order.
  Entries all_;
  Entries large_;
  std::unordered_map<std::int64_t, Entries> by_square_;
};

inline Rect rect_between(Vec3 a, Vec3 b) {
  return {glm::min(flat(a), flat(b)), glm::max(flat(a), flat(b))};
}

}  // namespace mobmind
