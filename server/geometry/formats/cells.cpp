#include "geometry/formats/cells.h"

#include <algorithm>

namespace mobmind::formats {

namespace {

// Floor runs on under a block that is not of whole cells. Low lids leave no headroom there, so
// that the inside does not become a sealed room.
constexpr double kLidHeights[] = {0.75, 1.5, kWallHeight};

glm::dvec3 placed(glm::dvec2 cell, double height, const LevelBuilder& level) {
  return {cell.x * level.spec().scale, height, cell.y * level.spec().scale};
}

glm::dvec2 corner(const CellArea& area, int column, int row) {
  return {area.first_column + column, area.first_row + row};
}

bool has_run(const Cells& cells, int begin, int end, int row) {
  while (begin < end && cells.has(begin, row)) ++begin;
  return begin == end;
}

// Calls visit(begin, end) for each longest run of positions that pass the test.
template <class Test, class Visit>
void for_each_run(int length, Test test, Visit visit) {
  for (int begin = 0; begin < length; ++begin) {
    int end = begin;
    while (end < length && test(end)) ++end;
    if (end > begin) visit(begin, end);
    begin = end;
  }
}

// Covers the cells with rectangles that face up: each run of a row, grown over the rows below.
void add_surface(Cells left, double height, std::uint8_t layer, LevelBuilder& level) {
  const CellArea area = left.area();
  const auto at = [&](int column, int row) {
    return placed(corner(area, column, row), height, level);
  };
  for (int row = 0; row < area.rows; ++row) {
    const auto add_rectangle = [&](int begin, int end) {
      int last = row;
      for (; has_run(left, begin, end, last); ++last) {
        for (int column = begin; column < end; ++column) left.set(column, last, false);
      }
      level.add_quad({at(begin, row), at(begin, last), at(end, last), at(end, row)}, layer);
    };
    for_each_run(
        area.columns, [&](int column) { return left.has(column, row); }, add_rectangle);
  }
}

}  // namespace

void cover(const CellArea& area, bool aligned, LevelBuilder& level) {
  const SourceSpec& spec = level.spec();
  if (spec.preset != ExportPreset::none || spec.up == UpAxis::z) {
    level.warn("`preset` and `up` have no effect on a grid or tile map");
  }
  level.set_grid(placed(corner(area, 0, 0), 0, level),
                 placed(corner(area, area.columns, area.rows), 0, level), aligned ? spec.scale : 0);
}

void add_floor(const Cells& cells, LevelBuilder& level) { add_surface(cells, 0, 0, level); }

// A face stands on every grid line that has a wall on either side. That blocks sight inside thick
// walls too, and leaves no seam where two cells touch at a corner.
void add_walls(const Cells& cells, std::uint8_t layer, LevelBuilder& level) {
  const CellArea& area = cells.area();
  for (int row = 0; row <= area.rows; ++row) {
    for_each_run(
        area.columns,
        [&](int column) { return cells.has(column, row - 1) || cells.has(column, row); },
        [&](int begin, int end) {
          add_wall_face(corner(area, begin, row), corner(area, end, row), layer, level);
        });
  }
  for (int column = 0; column <= area.columns; ++column) {
    for_each_run(
        area.rows, [&](int row) { return cells.has(column - 1, row) || cells.has(column, row); },
        [&](int begin, int end) {
          add_wall_face(corner(area, column, begin), corner(area, column, end), layer, level);
        });
  }
  add_surface(cells, kWallHeight, layer, level);
}

void add_wall_face(glm::dvec2 from, glm::dvec2 to, std::uint8_t layer, LevelBuilder& level) {
  level.add_quad({placed(from, 0, level), placed(to, 0, level), placed(to, kWallHeight, level),
                  placed(from, kWallHeight, level)},
                 layer);
}

void add_block(std::span<const glm::dvec2> outline, std::uint8_t layer, LevelBuilder& level) {
  double area = 0;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const glm::dvec2 next = outline[(i + 1) % outline.size()];
    add_wall_face(outline[i], next, layer, level);
    area += outline[i].y * next.x - outline[i].x * next.y;
  }
  for (const double height : kLidHeights) {
    std::vector<std::uint32_t> corners;
    for (const glm::dvec2 at : outline)
      corners.push_back(level.add_vertex(placed(at, height, level)));
    if (area < 0) std::reverse(corners.begin(), corners.end());
    level.add_face(corners, layer);
  }
}

std::size_t block_triangles(std::size_t corners) { return corners * (2 + std::size(kLidHeights)); }

}  // namespace mobmind::formats
