#include "geometry/formats/tiled/shapes.h"

#include <algorithm>
#include <cmath>
#include <glm/mat2x2.hpp>
#include <glm/matrix.hpp>
#include <glm/vector_relational.hpp>

#include "geometry/formats/common/level_limits.h"

namespace mobmind::formats {

namespace {

using Form = TiledObject::Form;
using Point = glm::dvec2;

constexpr int kEllipseCorners = 16;

// The turn is clockwise on a screen whose Y runs down.
glm::dmat2 turn_by(double degrees) {
  const Point turn = direction_of(static_cast<float>(std::fmod(degrees, 360)));
  return {turn.y, turn.x, -turn.x, turn.y};
}

glm::dmat2 cells_to_screen(const TiledMap& map) {
  const Point size = map.tile_size;
  if (!map.isometric) return {size.x, 0, 0, size.y};
  return {size.x / 2, size.y / 2, -size.x / 2, size.y / 2};
}

// Isometric objects are measured along the map's axes, in units of the tile's height.
Point object_to_screen(const TiledMap& map, Point pixels) {
  return map.isometric ? cells_to_screen(map) * (pixels / map.tile_size.y) : pixels;
}

Outline rectangle(Point size) { return {{{0, 0}, {size.x, 0}, size, {0, size.y}}, true}; }

Point round_corner(int index) {
  return direction_of(360.F * static_cast<float>(index) / kEllipseCorners);
}

// A capsule is a rectangle whose shorter sides are half circles.
Outline capsule(Point size) {
  const double radius = std::min(size.x, size.y) / 2;
  constexpr int kQuarter = kEllipseCorners / 4;
  Outline outline{.closed = true};
  for (int quarter = 0; quarter < 4; ++quarter) {
    const Point outward = glm::sign(round_corner(quarter * kQuarter + 1));
    const Point centre = size / 2.0 + outward * (size / 2.0 - radius);
    for (int i = 0; i <= kQuarter; ++i) {
      const Point point = centre + round_corner(quarter * kQuarter + i) * radius;
      if (std::ranges::count(outline.points, point) == 0) outline.points.push_back(point);
    }
  }
  return outline;
}

// The outline is measured from the object's position, before it is turned.
Outline own_outline(const TiledObject& object) {
  if (object.form == Form::polygon || object.form == Form::polyline) {
    return {object.points, object.form == Form::polygon && object.points.size() >= 3};
  }
  if (object.form == Form::point || object.size == Point(0)) return {{{0, 0}}};
  if (object.size.x == 0 || object.size.y == 0) return {{{0, 0}, object.size}};
  if (object.form == Form::capsule) return capsule(object.size);
  if (object.form != Form::ellipse) return rectangle(object.size);
  Outline outline{.closed = true};
  for (int i = 0; i < kEllipseCorners; ++i) {
    outline.points.push_back((round_corner(i) + 1.0) * object.size / 2.0);
  }
  return outline;
}

// A tileset's isometric grid lies at the foot of each image, and shapes are measured along its
// axes.
Point shape_to_image(const PlacedTile& placed, Point point) {
  if (!placed.tileset->isometric_grid) return point;
  const Point grid = *placed.tileset->isometric_grid;
  return {grid.x / 2 + (point.x - point.y) * grid.x / (2 * grid.y),
          placed.tile->size.y - grid.y + (point.x + point.y) / 2};
}

// The shapes are in pixels from the top left of the tile's image, as it is flipped.
std::vector<Outline> image_shapes(const PlacedTile& placed, Point flipped_size) {
  std::vector<Outline> outlines;
  for (const TiledObject& shape : placed.tile->shapes) {
    const Point origin = shape_to_image(placed, shape.at);
    for (Point& point : outlines.emplace_back(own_outline(shape)).points) {
      if (placed.tileset->isometric_grid) point = shape_to_image(placed, shape.at + point) - origin;
      point = origin + turn_by(shape.rotation) * point;
      if (placed.flips & kFlipDiagonal) point = {point.y, point.x};
      if (placed.flips & kFlipX) point.x = flipped_size.x - point.x;
      if (placed.flips & kFlipY) point.y = flipped_size.y - point.y;
    }
  }
  return outlines;
}

// This takes a point of an image to the rectangle in which it is drawn, in pixels from the top
// left.
Point drawn_at(const Tileset* tileset, Point point, Point natural, Point size) {
  Point scale = size / natural;
  if (tileset == nullptr) return point * scale;
  if (tileset->keeps_aspect) scale = Point(std::min(scale.x, scale.y));
  return (point + tileset->offset) * scale + (size - natural * scale) / 2.0;
}

Point image_size(const TiledMap& map, const PlacedTile& placed) {
  Point size = placed.tile      ? placed.tile->size
               : placed.tileset ? placed.tileset->tile_size
                                : Point(0);
  if (size.x <= 0 || size.y <= 0) size = map.tile_size;
  return placed.flips & kFlipDiagonal ? Point(size.y, size.x) : size;
}

// This takes screen offsets from an object's position to cells.
void place(const TiledMap& map, const TiledLayer& layer, const TiledObject& object,
           Outline& outline) {
  const glm::dmat2 to_cells = glm::inverse(cells_to_screen(map));
  const Point origin = object_to_screen(map, object.at) + layer.offset;
  const glm::dmat2 turn = turn_by(object.rotation);
  for (Point& point : outline.points) point = to_cells * (origin + turn * point);
}

void place_on_image(const TiledMap& map, const TiledLayer& layer, const TiledObject& object,
                    Outline& outline) {
  const Tileset* tileset = object.tile.tileset;
  const Point natural = image_size(map, object.tile);
  const Point size = object.size == Point(0) ? natural : object.size;
  const Point usual(map.isometric ? 0.5 : 0, 1);
  const Point anchor = tileset ? tileset->anchor.value_or(usual) : usual;
  for (Point& point : outline.points)
    point = drawn_at(tileset, point, natural, size) - anchor * size;
  place(map, layer, object, outline);
}

}  // namespace

Outline outline_of(const TiledMap& map, const TiledLayer& layer, const TiledObject& object) {
  if (object.form == Form::tile) {
    Outline outline = rectangle(image_size(map, object.tile));
    place_on_image(map, layer, object, outline);
    return outline;
  }
  Outline outline = own_outline(object);
  for (Point& point : outline.points) point = object_to_screen(map, point);
  place(map, layer, object, outline);
  return outline;
}

std::vector<Outline> shapes_of(const TiledMap& map, const TiledLayer& layer,
                               const TiledObject& object) {
  std::vector<Outline> outlines = image_shapes(object.tile, image_size(map, object.tile));
  for (Outline& outline : outlines) place_on_image(map, layer, object, outline);
  return outlines;
}

std::vector<Outline> shapes_of(const TiledMap& map, const PlacedTile& tile) {
  const Point natural = image_size(map, tile);
  const Point cell =
      tile.flips & kFlipDiagonal ? Point(map.tile_size.y, map.tile_size.x) : map.tile_size;
  const Point size = tile.tileset->fills_cell ? cell : natural;
  // An image stands on the bottom left corner of the rectangle round its cell.
  const Point corner(map.isometric ? -map.tile_size.x / 2 : 0, map.tile_size.y - size.y);
  const glm::dmat2 to_cells = glm::inverse(cells_to_screen(map));
  std::vector<Outline> outlines = image_shapes(tile, natural);
  for (Outline& outline : outlines) {
    for (Point& point : outline.points)
      point = to_cells * (corner + drawn_at(tile.tileset, point, natural, size));
  }
  return outlines;
}

glm::dvec2 facing_of(const TiledObject& object) { return turn_by(object.rotation) * Point(0, 1); }

std::optional<CellArea> whole_cells(const Outline& outline) {
  if (!outline.closed || outline.points.size() != 4) return std::nullopt;
  std::array<glm::ivec2, 4> corners{};
  for (std::size_t i = 0; i < 4; ++i) {
    const Point nearest = glm::round(outline.points[i]);
    if (!(glm::length(nearest - outline.points[i]) < 1e-6) ||
        glm::length(nearest) > kMaxLevelCoordinate) {
      return std::nullopt;
    }
    corners[i] = nearest;
  }
  const glm::ivec2 one(corners[0].x, corners[2].y);
  const glm::ivec2 other(corners[2].x, corners[0].y);
  if (!(corners[1] == one && corners[3] == other) && !(corners[1] == other && corners[3] == one)) {
    return std::nullopt;
  }
  const glm::ivec2 least = glm::min(one, other);
  const glm::ivec2 size = glm::abs(one - other);
  return CellArea{least.x, least.y, size.x, size.y};
}

}  // namespace mobmind::formats
