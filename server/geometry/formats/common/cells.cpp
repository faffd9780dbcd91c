#include "geometry/formats/common/cells.h"

#include <algorithm>

#include "geometry/formats/common/level_limits.h"

namespace mobmind::formats {

namespace {

// Floor runs on under a block that is not of whole cells. Low lids leave no headroom there, so
// that the inside does not become a sealed room.
constexpr double kLidHeights[] = {0.75, 1.5, kWallHeight};

// The point is in cells across, and in metres up.
using Quad = std::array<glm::dvec3, 4>;
using EmitQuad = std::function<void(const Quad&, std::uint8_t layer)>;

glm::dvec3 lift(glm::dvec2 cell, double height) { return {cell.x, height, cell.y}; }

glm::dvec3 scaled(glm::dvec3 at, const LevelBuilder& level) {
  return {at.x * level.spec().scale, at.y, at.z * level.spec().scale};
}

glm::dvec2 corner(const CellArea& area, int column, int row) {
  return {area.first_column + column, area.first_row + row};
}

bool has_run(const Cells& cells, int begin, int end, int row) {
  while (begin < end && cells.has(begin, row)) ++begin;
  return begin == end;
}

// This calls visit(begin, end) for each longest run of positions that pass the test.
template <class Test, class Visit>
void for_each_run(int length, Test test, Visit visit) {
  for (int begin = 0; begin < length; ++begin) {
    int end = begin;
    while (end < length && test(end)) ++end;
    if (end > begin) visit(begin, end);
    begin = end;
  }
}

Quad upright(glm::dvec2 from, glm::dvec2 to) {
  return {lift(from, 0), lift(to, 0), lift(to, kWallHeight), lift(from, kWallHeight)};
}

// This covers the cells with rectangles that face up. Each is a run of a row, grown over the rows
// below.
void emit_surface(Cells left, double height, std::uint8_t layer, const EmitQuad& emit) {
  const CellArea area = left.area();
  const auto at = [&](int column, int row) { return lift(corner(area, column, row), height); };
  for (int row = 0; row < area.rows; ++row) {
    const auto emit_rectangle = [&](int begin, int end) {
      int last = row;
      for (; has_run(left, begin, end, last); ++last) {
        for (int column = begin; column < end; ++column) left.set(column, last, false);
      }
      emit({at(begin, row), at(begin, last), at(end, last), at(end, row)}, layer);
    };
    for_each_run(
        area.columns, [&](int column) { return left.has(column, row); }, emit_rectangle);
  }
}

// A face stands on every grid line that has a wall on either side. That blocks sight inside thick
// walls too, and leaves no seam where two cells touch at a corner.
void emit_faces(const Cells& cells, std::uint8_t layer, const EmitQuad& emit) {
  const CellArea& area = cells.area();
  for (int row = 0; row <= area.rows; ++row) {
    for_each_run(
        area.columns,
        [&](int column) { return cells.has(column, row - 1) || cells.has(column, row); },
        [&](int begin, int end) {
          emit(upright(corner(area, begin, row), corner(area, end, row)), layer);
        });
  }
  for (int column = 0; column <= area.columns; ++column) {
    for_each_run(
        area.rows, [&](int row) { return cells.has(column - 1, row) || cells.has(column, row); },
        [&](int begin, int end) {
          emit(upright(corner(area, column, begin), corner(area, column, end)), layer);
        });
  }
}

void emit_all(const Cells& floor, const WallsByLayer& walls, const EmitQuad& emit) {
  emit_surface(floor, 0, 0, emit);
  for (const auto& [layer, cells] : walls) {
    emit_faces(cells, layer, emit);
    emit_surface(cells, kWallHeight, layer, emit);
  }
}

void add_scaled(Quad quad, std::uint8_t layer, LevelBuilder& level) {
  for (glm::dvec3& at : quad) at = scaled(at, level);
  level.add_quad(quad, layer);
}

}  // namespace

void add_cells(const Cells& floor, const WallsByLayer& walls, bool aligned, LevelBuilder& level) {
  const SourceSpec& spec = level.spec();
  if (spec.preset != ExportPreset::none || spec.up == UpAxis::z) {
    level.warn("`preset` and `up` have no effect on a grid or tile map");
  }
  const CellArea& area = floor.area();
  level.set_grid(scaled(lift(corner(area, 0, 0), 0), level),
                 scaled(lift(corner(area, area.columns, area.rows), 0), level),
                 aligned ? spec.scale : 0);

  // Only a large map could pass the limits, so only that is worth counting first.
  const std::size_t most_quads = (1 + 3 * walls.size()) * (area.columns + 1) * (area.rows + 1);
  if (4 * most_quads > kMaxVertices) {
    std::size_t quads = 0;
    emit_all(floor, walls, [&](const Quad&, std::uint8_t) {
      ++quads;
      level.expect(4 * quads, 2 * quads);
    });
  }
  emit_all(floor, walls,
           [&](const Quad& quad, std::uint8_t layer) { add_scaled(quad, layer, level); });
}

void add_special_ground(Cells cells, std::uint8_t layer, LevelBuilder& level) {
  emit_surface(std::move(cells), 0, layer, [&](Quad quad, std::uint8_t) {
    for (glm::dvec3& at : quad) at = scaled(at, level);
    level.add_special_quad(quad, layer);
  });
}

void add_paving(Cells cells, std::uint8_t layer, LevelBuilder& level) {
  emit_surface(std::move(cells), 0, layer,
               [&](const Quad& quad, std::uint8_t) { add_scaled(quad, layer, level); });
}

void add_wall_face(glm::dvec2 from, glm::dvec2 to, std::uint8_t layer, LevelBuilder& level) {
  add_scaled(upright(from, to), layer, level);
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
    for (const glm::dvec2 at : outline) {
      corners.push_back(level.add_vertex(scaled(lift(at, height), level)));
    }
    if (area < 0) std::reverse(corners.begin(), corners.end());
    level.add_face(corners, layer);
  }
}

std::size_t block_triangles(std::size_t corners) { return corners * (2 + std::size(kLidHeights)); }

}  // namespace mobmind::formats
