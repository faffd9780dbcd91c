// This file turns a Tiled map into floor and walls.

#include <algorithm>

#include "core/text.h"
#include "geometry/formats/common/level_limits.h"
#include "geometry/formats/common/refusal.h"
#include "geometry/formats/readers.h"
#include "geometry/formats/tiled/collision.h"
#include "geometry/formats/tiled/markers.h"
#include "geometry/formats/tiled/shapes.h"

namespace mobmind::formats {

namespace {

// An obstacle is what stands in a cell or on an object.
struct Obstacle {
  std::uint8_t layer = 0;
  std::vector<Outline> outlines;
};

class GroundMaker {
 public:
  GroundMaker(const TiledMap& map, LevelBuilder& level)
      : map_(map),
        level_(level),
        rules_(map, level.spec().collision),
        markers_(add_markers(map, level)),
        floor_(map.area) {}

  // Shapes are counted before any is built.
  void make() {
    for (const TiledLayer& layer : map_.layers) {
      masks_.push_back(level_.layers_matching(layer.name) | level_.layers_matching(layer.type) |
                       (layer.group ? masks_[*layer.group] : 0));
    }
    for_each_obstacle(&GroundMaker::count);
    lay_floor();
    for_each_obstacle(&GroundMaker::build);
    add_cells(floor_, walls_, triangles_ == 0, level_);
    for (auto& [layer, cells] : walls_) {
      if (is_special(layer)) add_special_ground(std::move(cells), layer, level_);
    }
    lay_paving();
  }

 private:
  using Visit = void (GroundMaker::*)(const Outline&, glm::ivec2, std::uint8_t);

  // Glass, water or smoke stands in the way without being marked as collision.
  std::optional<std::uint8_t> obstacle_layer(bool solid, LayerMask mask) {
    if (!solid && (mask == 0 || !is_special(LevelBuilder::first_layer(mask)))) return std::nullopt;
    return level_.wall_layer(mask);
  }

  // This asks the world file, since wall_layer changes the level's own copy.
  bool is_special(std::uint8_t index) const {
    const std::vector<Layer>& given = level_.spec().layers;
    return std::any_of(given.begin(), given.end(), [&](const Layer& layer) {
      return layer.name == level_.layer(index).name &&
             !(layer.blocks_walking && layer.blocks_sight && layer.walkable);
    });
  }

  Obstacle tile_obstacle(std::size_t index, const PlacedTile& placed) {
    const Tile* tile = placed.tile;
    const auto layer =
        obstacle_layer(rules_.is_solid_layer(index) || (tile && rules_.is_solid(*tile)),
                       masks_[index] | (tile ? level_.layers_matching(tile->type) : 0));
    if (!layer) return {};
    if (tile && !tile->shapes.empty()) return {*layer, shapes_of(map_, placed)};
    return {*layer, {{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}, true}}};
  }

  Obstacle object_obstacle(std::size_t index, const TiledObject& object) {
    if (markers_.contains(&object) || object.form == TiledObject::Form::text) return {};
    const auto layer = obstacle_layer(
        rules_.is_solid(object, rules_.is_solid_layer(index)),
        masks_[index] | level_.layers_matching(object.name) | level_.layers_matching(object.type));
    if (!layer) return {};
    if (object.tile.tile && !object.tile.tile->shapes.empty()) {
      return {*layer, shapes_of(map_, map_.layers[index], object)};
    }
    return {*layer, {outline_of(map_, map_.layers[index], object)}};
  }

  void visit_tiles(std::size_t index, Visit visit) {
    std::map<std::pair<const Tile*, std::uint32_t>, Obstacle> known;
    for_each_tile(map_.layers[index], [&](int column, int row, std::uint32_t id) {
      const PlacedTile placed = map_.tile(id);
      const auto [entry, is_new] = known.try_emplace({placed.tile, placed.flips});
      if (is_new) entry->second = tile_obstacle(index, placed);
      for (const Outline& outline : entry->second.outlines) {
        (this->*visit)(outline, {column, row}, entry->second.layer);
      }
    });
  }

  void for_each_obstacle(Visit visit) {
    for (std::size_t index = 0; index < map_.layers.size(); ++index) {
      const TiledLayer& layer = map_.layers[index];
      in_part("layer " + quote(layer.name), layer.line, [&] { visit_tiles(index, visit); });
      for (const TiledObject& object : layer.objects) {
        in_part(part_name(object), object.line, [&] {
          const Obstacle obstacle = object_obstacle(index, object);
          for (const Outline& outline : obstacle.outlines) {
            (this->*visit)(outline, {0, 0}, obstacle.layer);
          }
        });
      }
    }
  }

  // The cells are counted from the map's corner, and are returned only if all of them lie on the
  // map.
  std::optional<CellArea> cells_under(const Outline& outline, glm::ivec2 shift) const {
    std::optional<CellArea> cells = whole_cells(outline);
    if (!cells) return std::nullopt;
    cells->first_column += shift.x - map_.area.first_column;
    cells->first_row += shift.y - map_.area.first_row;
    const bool inside = cells->first_column >= 0 && cells->first_row >= 0 &&
                        cells->first_column + cells->columns <= map_.area.columns &&
                        cells->first_row + cells->rows <= map_.area.rows;
    return inside ? cells : std::nullopt;
  }

  void count(const Outline& outline, glm::ivec2 shift, std::uint8_t) {
    if (const auto cells = cells_under(outline, shift)) {
      cells_ += static_cast<std::size_t>(std::max(cells->columns, 1)) * std::max(cells->rows, 1);
    } else if (outline.points.size() >= 2) {
      triangles_ += block_triangles(outline.points.size());
      level_.expect(0, triangles_);
    } else {
      ++cells_;
    }
    if (cells_ > kMaxTiles) refuse("collision covers more than the limit of {} tiles", kMaxTiles);
  }

  void build(const Outline& outline, glm::ivec2 shift, std::uint8_t layer) {
    if (const auto cells = cells_under(outline, shift)) return fill(*cells, layer);
    std::vector<glm::dvec2> points = outline.points;
    for (glm::dvec2& point : points) point += shift;
    if (outline.closed) return add_block(points, layer, level_);
    for (std::size_t i = 1; i < points.size(); ++i) {
      add_wall_face(points[i - 1], points[i], layer, level_);
    }
  }

  void fill(const CellArea& area, std::uint8_t layer) {
    Cells& walls = walls_.try_emplace(layer, map_.area).first->second;
    for (int row = area.first_row; row < area.first_row + area.rows; ++row) {
      for (int column = area.first_column; column < area.first_column + area.columns; ++column) {
        walls.set(column, row);
        if (level_.layer(layer).blocks_walking) floor_.set(column, row, false);
      }
    }
  }

  // Tiles of a layer that only has a cost, such as a road, are floor.
  void lay_paving() {
    if (std::ranges::all_of(level_.spec().layers, [](const Layer& each) { return each.cost == 1; }))
      return;
    std::map<std::uint8_t, Cells> paving;
    for (std::size_t index = 0; index < map_.layers.size(); ++index) {
      for_each_tile(map_.layers[index], [&](int map_column, int map_row, std::uint32_t id) {
        const Tile* tile = map_.tile(id).tile;
        const std::uint8_t layer = LevelBuilder::first_layer(
            masks_[index] | (tile ? level_.layers_matching(tile->type) : 0));
        const int column = map_column - map_.area.first_column;
        const int row = map_row - map_.area.first_row;
        if (layer == 0 || level_.layer(layer).cost == 1 || !level_.layer(layer).walkable ||
            !floor_.has(column, row))
          return;
        paving.try_emplace(layer, map_.area).first->second.set(column, row);
      });
    }
    for (auto& [layer, cells] : paving) add_paving(std::move(cells), layer, level_);
  }

  void lay_floor() {
    const CellArea& area = map_.area;
    if (rules_.any()) {
      for (int row = 0; row < area.rows; ++row) {
        for (int column = 0; column < area.columns; ++column) floor_.set(column, row);
      }
      return;
    }
    bool has_tiles = false;
    for (const TiledLayer& layer : map_.layers) {
      for_each_tile(layer, [&](int column, int row, std::uint32_t) {
        floor_.set(column - area.first_column, row - area.first_row);
        has_tiles = true;
      });
    }
    const auto has_objects = [](const TiledLayer& layer) { return !layer.objects.empty(); };
    if (!has_tiles && std::ranges::any_of(map_.layers, has_objects))
      return level_.warn(kOnlyObjects);
    level_.warn(
        "no collision is marked, so every set tile is open ground; name a layer \"Collision\", or "
        "set `collision` in the world file");
  }

  const TiledMap& map_;
  LevelBuilder& level_;
  CollisionRules rules_;
  std::set<const TiledObject*> markers_;
  // Each of the map's layers has a mask of the world file's layers that claim it.
  std::vector<LayerMask> masks_;
  Cells floor_;
  WallsByLayer walls_;
  std::size_t cells_ = 0;
  // This counts the triangles of the shapes that are not whole cells.
  std::size_t triangles_ = 0;
};

}  // namespace

void read_tiled(std::string bytes, const std::filesystem::path& file, LevelFiles& files,
                LevelBuilder& level) {
  const TiledMap map = read_tiled_map(std::move(bytes), file, files);
  GroundMaker(map, level).make();
}

}  // namespace mobmind::formats
