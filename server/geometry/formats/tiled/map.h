#pragma once

// These types hold a Tiled map as plain data, the same from XML and JSON.

#include <memory>

#include "geometry/formats/common/cells.h"
#include "geometry/formats/common/level_files.h"
#include "geometry/formats/common/markers.h"

namespace mobmind::formats {

// The high bits of a tile's global id say how it is flipped.
inline constexpr std::uint32_t kFlipX = 1U << 31;
inline constexpr std::uint32_t kFlipY = 1U << 30;
inline constexpr std::uint32_t kFlipDiagonal = 1U << 29;
inline constexpr std::uint32_t kTileIdBits = (1U << 28) - 1;

struct Tile;
struct Tileset;

// Labels are what a designer can write on a layer, an object or a tile.
struct Labels {
  std::string name;
  // Tiled has called this both "type" and "class".
  std::string type;
  Properties properties;
};

struct PlacedTile {
  const Tileset* tileset = nullptr;
  // This is null for a tile that its tileset says nothing about.
  const Tile* tile = nullptr;
  std::uint32_t flips = 0;
};

// An object is measured in pixels, with Y down.
struct TiledObject : Labels {
  enum class Form { rectangle, ellipse, capsule, polygon, polyline, point, text, tile };

  std::int64_t id = 0;
  std::size_t line = 0;
  Form form = Form::rectangle;
  glm::dvec2 at{0};
  glm::dvec2 size{0};
  // The rotation is in degrees, clockwise about `at`.
  double rotation = 0;
  // The points are measured from `at`.
  std::vector<glm::dvec2> points;
  PlacedTile tile;
  // These properties point at another object, by its id.
  std::map<std::string, std::int64_t> references;
};

struct Tile : Labels {
  glm::dvec2 size{0};
  std::vector<TiledObject> shapes;
};

struct Tileset {
  glm::dvec2 tile_size{0};
  glm::dvec2 offset{0};
  // A tile object stands at this point of its image, from (0, 0) at top left to (1, 1).
  std::optional<glm::dvec2> anchor;
  // Collision shapes are drawn along the axes of this grid, if the tileset has an isometric one.
  std::optional<glm::dvec2> isometric_grid;
  // A tile in a cell is drawn at the size of the cell, not at its own.
  bool fills_cell = false;
  // An image that is drawn at another size is centred there, not stretched.
  bool keeps_aspect = false;
  std::map<std::uint32_t, Tile> tiles;
};

struct TileChunk {
  CellArea area;
  std::vector<std::uint32_t> ids;
};

// A layer holds tiles or objects, or is a group of other layers.
struct TiledLayer : Labels {
  std::size_t line = 0;
  // The group is an earlier entry of TiledMap::layers.
  std::optional<std::size_t> group;
  // The offset is in screen pixels, and includes those of the layer's groups.
  glm::dvec2 offset{0};
  std::vector<TileChunk> chunks;
  std::vector<TiledObject> objects;
};

struct TiledMap {
  bool isometric = false;
  glm::dvec2 tile_size{0};
  // An infinite map has the least area that holds every tile.
  CellArea area;
  std::vector<TiledLayer> layers;
  // Tilesets are listed by their first global id.
  std::map<std::uint32_t, const Tileset*> tilesets;
  std::vector<std::unique_ptr<Tileset>> owned_tilesets;

  PlacedTile tile(std::uint32_t global_id) const;
};

TiledMap read_tiled_map(std::string bytes, const std::filesystem::path& file, LevelFiles& files);

inline constexpr const char* kOnlyObjects =
    "this Tiled map has only objects and no tiles, so it has no floor; paint the floor on a tile "
    "layer, or "
    "give the map a fixed size and put its walls on an object layer named \"Collision\"";

// This returns the global ids of a layer or chunk, row by row, from any of Tiled's encodings.
std::vector<std::uint32_t> decode_tiles(const Node& layer, const Node& data, std::size_t count);

// This calls visit(column, row, global_id) for each cell that has a tile.
template <class Visit>
void for_each_tile(const TiledLayer& layer, Visit visit) {
  for (const TileChunk& chunk : layer.chunks) {
    const CellArea& area = chunk.area;
    std::size_t next = 0;
    for (int row = 0; row < area.rows; ++row) {
      for (int column = 0; column < area.columns; ++column) {
        const std::uint32_t id = chunk.ids[next++];
        if ((id & kTileIdBits) != 0) visit(area.first_column + column, area.first_row + row, id);
      }
    }
  }
}

}  // namespace mobmind::formats
