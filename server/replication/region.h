#pragma once

// A region is the cells within `reach` of a rectangle, which may be a point. It starts out empty.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/random.h"
#include "sim/api/frame.h"

namespace mobmind::replication {

// A cell is one of the simulation's squares.
struct Cell {
  std::int32_t x = 0;
  std::int32_t z = 0;
  bool operator==(const Cell&) const = default;
};

struct CellHash {
  std::size_t operator()(Cell cell) const noexcept {
    return mix_bits(std::uint64_t{static_cast<std::uint32_t>(cell.x)} << 32 |
                    static_cast<std::uint32_t>(cell.z));
  }
};

inline Cell cell_of(Vec2 point) {
  return {static_cast<std::int32_t>(std::floor(point.x / kCellSize)),
          static_cast<std::int32_t>(std::floor(point.y / kCellSize))};
}

struct Region {
  Vec2 min{0};
  Vec2 max{0};
  float reach = -1;

  bool empty() const { return reach < 0; }
  Cell first() const { return cell_of(min - reach - 1.0F); }
  Cell last() const { return cell_of(max + reach + 1.0F); }

  bool contains(Cell cell) const {
    const Vec2 corner = Vec2(cell.x, cell.z) * kCellSize;
    const Vec2 gap = glm::max(glm::max(min - (corner + kCellSize), corner - max), Vec2(0));
    return !empty() && length_squared(gap) <= reach * reach;
  }

  // What has entered a region stays until it leaves this wider one.
  Region widened() const { return {min, max, empty() ? reach : reach + kCellSize}; }
};

}  // namespace mobmind::replication
