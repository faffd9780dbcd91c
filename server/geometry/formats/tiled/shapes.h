#pragma once

// From Tiled's pixels to cells. An isometric map is read in tile space, as if seen from above.

#include "geometry/formats/tiled/map.h"

namespace mobmind::formats {

// In cells. One point marks a spot; an open outline is a line; a closed one is solid.
struct Outline {
  std::vector<glm::dvec2> points;
  bool closed = false;
};

// A tile object gives the rectangle of its image.
Outline outline_of(const TiledMap& map, const TiledLayer& layer, const TiledObject& object);
// The collision shapes of the tile that an object shows, or of one in a cell.
std::vector<Outline> shapes_of(const TiledMap& map, const TiledLayer& layer,
                               const TiledObject& object);
std::vector<Outline> shapes_of(const TiledMap& map, const PlacedTile& tile);
// The way that an object faces: along +Z until it is turned.
glm::dvec2 facing_of(const TiledObject& object);

// The cells that an outline is, if it is a rectangle of whole ones.
std::optional<CellArea> whole_cells(const Outline& outline);

}  // namespace mobmind::formats
