#pragma once

// This header turns Tiled's pixels into cells. An isometric map is read in tile space, as if seen
// from above.

#include "geometry/formats/tiled/map.h"

namespace mobmind::formats {

// An outline is in cells. One point marks a spot; an open outline is a line; a closed one is solid.
struct Outline {
  std::vector<glm::dvec2> points;
  bool closed = false;
};

// A tile object gives the rectangle of its image.
Outline outline_of(const TiledMap& map, const TiledLayer& layer, const TiledObject& object);
// These return the collision shapes of the tile that an object shows, or of one in a cell.
std::vector<Outline> shapes_of(const TiledMap& map, const TiledLayer& layer,
                               const TiledObject& object);
std::vector<Outline> shapes_of(const TiledMap& map, const PlacedTile& tile);
// An object faces along +Z until it is turned.
glm::dvec2 facing_of(const TiledObject& object);

// This returns the cells of an outline that is a rectangle of whole ones.
std::optional<CellArea> whole_cells(const Outline& outline);

}  // namespace mobmind::formats
