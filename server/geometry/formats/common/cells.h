#pragma once

// This header turns square cells into few triangles, for grids and tile maps.

#include "geometry/formats/common/level_builder.h"

namespace mobmind::formats {

// Walls are this high whatever the scale, so that none drops below the eyes.
inline constexpr double kWallHeight = 3;

// A CellArea is a rectangle of cells. Rows run along +Z.
struct CellArea {
  int first_column = 0;
  int first_row = 0;
  int columns = 0;
  int rows = 0;
};

// Cells marks which cells of an area hold something. Columns and rows count from the area's corner.
class Cells {
 public:
  explicit Cells(const CellArea& area)
      : area_(area), marked_(static_cast<std::size_t>(area.columns) * area.rows) {}

  const CellArea& area() const { return area_; }
  bool has(int column, int row) const { return inside(column, row) && marked_[index(column, row)]; }
  // This does nothing outside the area.
  void set(int column, int row, bool value = true) {
    if (inside(column, row)) marked_[index(column, row)] = value;
  }

 private:
  bool inside(int column, int row) const {
    return column >= 0 && row >= 0 && column < area_.columns && row < area_.rows;
  }
  std::size_t index(int column, int row) const {
    return static_cast<std::size_t>(row) * area_.columns + column;
  }

  CellArea area_;
  std::vector<bool> marked_;
};

using WallsByLayer = std::map<std::uint8_t, Cells>;

// The level's bounds then cover the area. `aligned` promises that it has no other walls than these.
void add_cells(const Cells& floor, const WallsByLayer& walls, bool aligned, LevelBuilder& level);
// This adds ground for those who move on the layer.
void add_special_ground(Cells cells, std::uint8_t layer, LevelBuilder& level);
// This lays ground of a layer with a cost over the floor.
void add_paving(Cells cells, std::uint8_t layer, LevelBuilder& level);
// This adds one upright face between two points of the ground, given in cells.
void add_wall_face(glm::dvec2 from, glm::dvec2 to, std::uint8_t layer, LevelBuilder& level);
// This adds a solid block on an outline of the ground, given in cells.
void add_block(std::span<const glm::dvec2> outline, std::uint8_t layer, LevelBuilder& level);
// The count is never less than add_block makes.
std::size_t block_triangles(std::size_t corners);

}  // namespace mobmind::formats
