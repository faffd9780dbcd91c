#include "geometry/nav/open_ground.h"

#include "core/memory.h"

namespace mobmind::nav {

OpenGround::OpenGround(const Surface& surface) {
  constexpr std::size_t kMaxCells = 1 << 25;
  if (!surface.level_height) return;
  Rect area;
  for (std::size_t e = 0; e < surface.edges.size(); ++e) area.add(surface.edges[e].from);
  // The grid starts off the round numbers where walls stand, so that a wall takes one cell and not
  // two.
  cells_ = PlanGrid::fitted(area.grown(0.11F), 0.5F, kMaxCells);
  tile_columns_ = cells_.columns() / 8 + 1;
  tiles_.grow_to(static_cast<std::size_t>(tile_columns_) * (cells_.rows() / 8 + 1));

  for (std::size_t index = 0; index < surface.polygons.size(); ++index) {
    const Polygon& polygon = surface.polygons[index];
    for (std::uint32_t e = polygon.first_edge; e < polygon.end_edge; ++e) {
      const Edge& edge = surface.edges[e];
      if (edge.neighbour != kNone && polygon.zone == 0 &&
          surface.polygons[edge.neighbour].cost == polygon.cost)
        continue;
      draw_edge(edge.from, surface.edges[polygon.next(e)].from, 4 * surface.slack);
    }
  }
}

void OpenGround::draw_edge(Vec2 a, Vec2 b, float margin) {
  if (tiles_.empty()) return;
  const Rect reach = Rect{glm::min(a, b), glm::max(a, b)}.grown(2 * margin);
  cells_.for_each_cell(std::array{lifted(a), lifted(b)}, margin, [&](std::uint32_t cell) {
    const int x = static_cast<int>(cell) % cells_.columns();
    const int z = static_cast<int>(cell) / cells_.columns();
    // An edge beyond the bitmap would fall into the cells at its rim.
    if (!reach.touches({cells_.corner(x, z), cells_.corner(x + 1, z + 1)})) return;
    tiles_.edit(z / 8 * tile_columns_ + x / 8) |= std::uint64_t{1} << (z % 8 * 8 + x % 8);
  });
}

Rect OpenGround::reset(const OpenGround& original, const Rect& area) {
  if (tiles_.empty()) return {};
  const int left = cells_.column_of(area.min.x) / 8;
  const int right = cells_.column_of(area.max.x) / 8;
  const int top = cells_.row_of(area.min.y) / 8;
  const int bottom = cells_.row_of(area.max.y) / 8;
  for (int z = top; z <= bottom; ++z) {
    for (int x = left; x <= right; ++x) {
      const int tile = z * tile_columns_ + x;
      if (tiles_[tile] != original.tiles_[tile]) tiles_.edit(tile) = original.tiles_[tile];
    }
  }
  return Rect{cells_.corner(8 * left, 8 * top), cells_.corner(8 * right + 8, 8 * bottom + 8)}.grown(
      cells_.cell_size());
}

void OpenGround::prefetch_around(Vec2 point) const {
  if (tiles_.empty()) return;
  for (const float beside : {-2.F, 2.F}) {
    prefetch(&tiles_[cells_.row_of(point.y + beside) / 8 * tile_columns_ +
                     cells_.column_of(point.x) / 8]);
  }
}

bool OpenGround::is_open(Vec2 a, Vec2 b) const {
  // Past this, walking the polygons is as quick.
  constexpr unsigned kMostCellsASide = 32;
  constexpr std::uint64_t kAll = ~std::uint64_t{0};
  constexpr std::uint64_t kEveryRow = 0x0101010101010101;
  const unsigned left = cells_.column_of(std::min(a.x, b.x));
  const unsigned right = cells_.column_of(std::max(a.x, b.x));
  const unsigned top = cells_.row_of(std::min(a.y, b.y));
  const unsigned bottom = cells_.row_of(std::max(a.y, b.y));
  if (tiles_.empty() || ((right - left) | (bottom - top)) >= kMostCellsASide) return false;

  std::uint64_t edges = 0;
  for (unsigned z = top / 8; z <= bottom / 8; ++z) {
    const std::uint64_t rows = (kAll << 8 * (std::max(top, 8 * z) % 8)) &
                               (kAll >> 8 * (7 - std::min(bottom, 8 * z + 7) % 8));
    for (unsigned x = left / 8; x <= right / 8; ++x) {
      const unsigned columns =
          (2U << std::min(right, 8 * x + 7) % 8) - (1U << std::max(left, 8 * x) % 8);
      edges |= tiles_[z * tile_columns_ + x] & rows & (columns * kEveryRow);
    }
  }
  return edges == 0;
}

}  // namespace mobmind::nav
