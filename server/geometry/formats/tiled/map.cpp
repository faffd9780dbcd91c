#include "geometry/formats/tiled/map.h"

#include <algorithm>

#include "core/input_error.h"
#include "core/text.h"
#include "geometry/formats/common/level_limits.h"
#include "geometry/formats/common/refusal.h"
#include "geometry/formats/common/scanning.h"
#include "geometry/formats/readers.h"

namespace mobmind::formats {

namespace {

using Form = TiledObject::Form;
using Path = std::filesystem::path;

constexpr std::int64_t kMostCell = 1 << 24;

Node parse(std::string bytes, std::string_view expected) {
  const std::string text = as_utf8(std::move(bytes));
  Node root = trimmed(text).starts_with('<') ? parse_tiled_xml(text) : parse_json(text);
  if (root["__header__"]["app"] || (root["jsonVersion"] && root["levels"]) ||
      root["layerInstances"])
    refuse_ldtk();
  const Node& type = root["type"];
  if ((type && (!type.is<std::string>() || type.text() != expected)) ||
      (expected == "map" && !root["tilewidth"])) {
    refuse("this is not a Tiled {}", expected);
  }
  return root;
}

glm::dvec2 pair_of(const Node& json, const char* x, const char* y, glm::dvec2 fallback = {0, 0}) {
  return {json[x].number(fallback.x), json[y].number(fallback.y)};
}

int side_of(const Node& json, const char* key) {
  return static_cast<int>(json.require(key).whole(0, kMaxGridSide));
}

std::optional<MarkerValue> typed_value(const Node& property) {
  const std::string_view type = property["type"].text();
  const Node& value = property["value"];
  if (type == "bool") return flag_of(value);
  if (type == "int" || type == "float") return value.number();
  return simple_value(value);
}

// This adds to the properties that are there, which a template may have given.
void read_properties(const Node& json, Properties& properties) {
  // Tiled wrote a plain object before 1.2.
  const bool plain = json.is<Node::Table>();
  for (const Node& property : plain ? json.children : json.items()) {
    const auto value = plain ? simple_value(property) : typed_value(property);
    if (value)
      properties[lower_case(plain ? property.key : property["name"].text(kMaxNameBytes))] = *value;
  }
}

void read_type(const Node& json, Labels& labels) {
  for (const char* key : {"type", "class"}) {
    if (!json[key].text().empty()) labels.type = json[key].text(kMaxNameBytes);
  }
}

std::vector<glm::dvec2> read_points(const Node& json) {
  std::vector<glm::dvec2> points;
  for (std::size_t i = 0; i + 1 < json.packed.size(); i += 2) {
    points.emplace_back(json.packed[i], json.packed[i + 1]);
  }
  for (const Node& point : json.children) points.push_back(pair_of(point, "x", "y"));
  if (points.size() > kMaxFaceCorners) refuse("more than the limit of {} points", kMaxFaceCorners);
  return points;
}

void read_object(const Node& json, TiledObject& object) {
  object.id = json["id"].whole(0, INT32_MAX);
  object.line = json.line;
  if (!json["name"].text().empty()) object.name = json["name"].text(kMaxNameBytes);
  read_type(json, object);
  read_properties(json["properties"], object.properties);
  object.at = pair_of(json, "x", "y");
  object.size = pair_of(json, "width", "height", object.size);
  object.rotation = json["rotation"].number(object.rotation);
  if (flag_of(json["ellipse"])) object.form = Form::ellipse;
  if (flag_of(json["capsule"])) object.form = Form::capsule;
  if (flag_of(json["point"])) object.form = Form::point;
  if (json["text"]) object.form = Form::text;
  if (json["polygon"] || json["polyline"]) {
    object.form = json["polygon"] ? Form::polygon : Form::polyline;
    object.points = read_points(json[json["polygon"] ? "polygon" : "polyline"]);
  }
  if (!json["properties"].is<Node::List>()) return;
  for (const Node& property : json["properties"].items()) {
    if (property["type"].text() != "object") continue;
    const std::string key = lower_case(property["name"].text(kMaxNameBytes));
    object.properties.erase(key);
    if (const auto id = property["value"].whole(0, INT32_MAX); id != 0) object.references[key] = id;
  }
}

std::optional<glm::dvec2> anchor_of(std::string_view alignment) {
  if (alignment.empty() || alignment == "unspecified") return std::nullopt;
  return glm::dvec2(alignment.ends_with("left")    ? 0
                    : alignment.ends_with("right") ? 1
                                                   : 0.5,
                    alignment.starts_with("top")      ? 0
                    : alignment.starts_with("bottom") ? 1
                                                      : 0.5);
}

void read_tileset(const Node& json, Tileset& tileset) {
  tileset.tile_size = pair_of(json, "tilewidth", "tileheight");
  tileset.offset = pair_of(json["tileoffset"], "x", "y");
  tileset.anchor = anchor_of(json["objectalignment"].text());
  tileset.fills_cell = json["tilerendersize"].text() == "grid";
  tileset.keeps_aspect = json["fillmode"].text() == "preserve-aspect-fit";
  if (const Node& grid = json["grid"]; grid["orientation"].text() == "isometric") {
    tileset.isometric_grid = {grid.require("width").whole(1, 65536),
                              grid.require("height").whole(1, 65536)};
  }
  // Before 1.2, tiles and their properties were objects with the ids as keys.
  const auto tile_for = [&](const Node& entry) -> Tile& {
    const std::int64_t id = entry.key.empty() ? entry.require("id").whole(0, kTileIdBits)
                                              : whole_number(entry.key, "the tile id");
    return tileset.tiles
        .try_emplace(static_cast<std::uint32_t>(id), Tile{.size = tileset.tile_size})
        .first->second;
  };
  for (const Node& entry : json["tileproperties"].children) {
    read_properties(entry, tile_for(entry).properties);
  }
  for (const Node& entry : json["tiles"].children) {
    Tile& tile = tile_for(entry);
    read_type(entry, tile);
    read_properties(entry["properties"], tile.properties);
    tile.size = entry["image"].is<Node::Table>()
                    ? pair_of(entry["image"], "width", "height", tile.size)
                    : pair_of(entry, "imagewidth", "imageheight", tile.size);
    tile.size = pair_of(entry, "width", "height", tile.size);
    for (const Node& shape : entry["objectgroup"]["objects"].items()) {
      read_object(shape, tile.shapes.emplace_back());
    }
  }
}

PlacedTile tile_in(const Tileset& tileset, std::uint32_t first_id, std::uint32_t global_id) {
  const auto found = tileset.tiles.find((global_id & kTileIdBits) - first_id);
  return {&tileset, found == tileset.tiles.end() ? nullptr : &found->second,
          global_id & ~kTileIdBits};
}

std::uint32_t id_of(const Node& id) { return static_cast<std::uint32_t>(id.whole(0, UINT32_MAX)); }

// The weight is roughly the bytes that a copy takes.
std::size_t weight_of(const Labels& labels) {
  std::size_t bytes = labels.name.size() + labels.type.size();
  for (const auto& [key, value] : labels.properties) {
    const auto* text = std::get_if<std::string>(&value);
    bytes += 128 + key.size() + (text ? text->size() : 0);
  }
  return bytes;
}

class MapReader {
 public:
  MapReader(const Path& file, LevelFiles& files) : file_(file), files_(files) {}

  TiledMap read(const Node& root) && {
    const std::string_view orientation = root["orientation"].text();
    map_.isometric = orientation == "isometric";
    if (!map_.isometric && !orientation.empty() && orientation != "orthogonal") {
      refuse("{} maps are not supported, only orthogonal and isometric ones", quote(orientation));
    }
    map_.tile_size = {root.require("tilewidth").whole(1, 65536),
                      root.require("tileheight").whole(1, 65536)};
    infinite_ = flag_of(root["infinite"]);
    if (!infinite_) map_.area = {0, 0, side_of(root, "width"), side_of(root, "height")};
    for (const Node& tileset : root["tilesets"].items()) {
      map_.tilesets[id_of(tileset.require("firstgid"))] = &add_tileset(tileset, file_);
    }
    add_layers(root, std::nullopt);
    // Data is unpacked only now that all layers together are known to be within the limit.
    for (const Packed& packed : packed_) unpack(packed);
    if (infinite_) fit_area();
    if (map_.area.columns == 0 || map_.area.rows == 0) {
      const auto has_objects = [](const TiledLayer& layer) { return !layer.objects.empty(); };
      throw InputFault(std::ranges::any_of(map_.layers, has_objects) ? kOnlyObjects
                                                                     : "the map has no tiles");
    }
    return std::move(map_);
  }

 private:
  struct Packed {
    std::size_t layer = 0;
    CellArea area;
    const Node* json = nullptr;
    const Node* data = nullptr;
  };

  // This reads the file that `name` leads to. A fault inside it is reported under its own name.
  template <class Work>
  void read_named(const Node& name, const Path& path, const char* kind, Work work) {
    std::string bytes = in_part(fmt::format("{} {}", kind, quote(name.text())), name.line,
                                [&] { return files_.read(path, kMaxDocumentBytes); });
    try {
      work(parse(std::move(bytes), kind));
    } catch (const InputFault& refusal) {
      throw InputError(path.string(), refusal.line(), refusal.what());
    }
  }

  const Tileset& add_tileset(const Node& json, const Path& from) {
    const Node& source = json["source"];
    const Path path = beside(from, source.text(kMaxNameBytes));
    if (source && tilesets_.contains(path)) return *tilesets_.at(path);
    Tileset& tileset = *map_.owned_tilesets.emplace_back(std::make_unique<Tileset>());
    if (source) {
      read_named(source, path, "tileset", [&](const Node& root) { read_tileset(root, tileset); });
      tilesets_[path] = &tileset;
    } else {
      read_tileset(json, tileset);
    }
    return tileset;
  }

  const TiledObject& template_named(const Node& name) {
    const Path path = beside(file_, name.text(kMaxNameBytes));
    if (templates_.contains(path)) return templates_.at(path);
    TiledObject& object = templates_[path];
    read_named(name, path, "template", [&](const Node& root) {
      read_object(root.require("object"), object);
      if (!root["object"]["gid"]) return;
      const Node& tileset = root.require("tileset");
      object.form = Form::tile;
      object.tile = tile_in(add_tileset(tileset, path), id_of(tileset.require("firstgid")),
                            id_of(root["object"]["gid"]));
    });
    return object;
  }

  void count_copy(std::size_t bytes) {
    copied_bytes_ += bytes;
    if (copied_bytes_ > kMaxDocumentBytes) {
      refuse("templates and tile objects expand past the limit of {} bytes", kMaxDocumentBytes);
    }
  }

  TiledObject make_object(const Node& json) {
    TiledObject object;
    if (json["template"]) {
      const TiledObject& model = template_named(json["template"]);
      count_copy(weight_of(model) + 16 * model.points.size() + 128 * model.references.size());
      object = model;
    }
    read_object(json, object);
    if (json["gid"]) {
      object.form = Form::tile;
      object.tile = map_.tile(id_of(json["gid"]));
    }
    if (const Tile* tile = object.tile.tile) {
      count_copy(weight_of(*tile));
      if (object.type.empty()) object.type = tile->type;
      object.properties.insert(tile->properties.begin(), tile->properties.end());
    }
    return object;
  }

  void add_chunk(const Node& layer, const Node& chunk) {
    const CellArea area{static_cast<int>(chunk["x"].whole(-kMostCell, kMostCell)),
                        static_cast<int>(chunk["y"].whole(-kMostCell, kMostCell)),
                        side_of(chunk, "width"), side_of(chunk, "height")};
    // An empty row is still a step of work.
    tiles_ += static_cast<std::size_t>(std::max(area.columns, 1)) * area.rows;
    if (tiles_ > kMaxTiles) refuse("the layers hold more than the limit of {} tiles", kMaxTiles);
    packed_.push_back({map_.layers.size(), area, &layer, &chunk.require("data")});
  }

  void add_layers(const Node& parent, std::optional<std::size_t> group) {
    for (const Node& json : parent["layers"].items()) {
      if (json["type"].text() == "imagelayer") continue;
      TiledLayer layer{
          {json["name"].text(kMaxNameBytes), json["class"].text(kMaxNameBytes)}, json.line, group};
      in_part("layer " + quote(layer.name), json.line, [&] {
        read_properties(json["properties"], layer.properties);
        layer.offset = pair_of(json, "offsetx", "offsety");
        if (group) layer.offset += map_.layers[*group].offset;
        for (const Node& object : json["objects"].items()) {
          layer.objects.push_back(make_object(object));
        }
        for (const Node& chunk : json["chunks"].items()) add_chunk(json, chunk);
        // An empty layer of an infinite map has neither chunks nor data.
        const Node& data = json["data"];
        const bool has_data = data.is<std::string>() ? !data.text().empty() : !data.packed.empty();
        if (json["type"].text() == "tilelayer" && !json["chunks"] && (has_data || !infinite_)) {
          add_chunk(json, json);
        }
      });
      map_.layers.push_back(std::move(layer));
      add_layers(json, map_.layers.size() - 1);
    }
  }

  void unpack(const Packed& packed) {
    TiledLayer& layer = map_.layers[packed.layer];
    const std::size_t count = static_cast<std::size_t>(packed.area.columns) * packed.area.rows;
    in_part("layer " + quote(layer.name), packed.data->line, [&] {
      layer.chunks.push_back({packed.area, decode_tiles(*packed.json, *packed.data, count)});
    });
  }

  void fit_area() {
    glm::ivec2 least(INT32_MAX);
    glm::ivec2 most(INT32_MIN);
    for (const TiledLayer& layer : map_.layers) {
      for_each_tile(layer, [&](int column, int row, std::uint32_t) {
        least = glm::min(least, {column, row});
        most = glm::max(most, {column, row});
      });
    }
    if (least.x > most.x) return;
    const glm::ivec2 size = most - least + 1;
    if (static_cast<std::size_t>(std::max(size.x, size.y)) > kMaxGridSide) {
      refuse("the tiles span {} by {} cells, over the limit of {} a side", size.x, size.y,
             kMaxGridSide);
    }
    map_.area = {least.x, least.y, size.x, size.y};
  }

  const Path& file_;
  LevelFiles& files_;
  TiledMap map_;
  bool infinite_ = false;
  std::map<Path, const Tileset*> tilesets_;
  std::map<Path, TiledObject> templates_;
  std::vector<Packed> packed_;
  std::size_t tiles_ = 0;
  std::size_t copied_bytes_ = 0;
};

}  // namespace

PlacedTile TiledMap::tile(std::uint32_t global_id) const {
  auto after = tilesets.upper_bound(global_id & kTileIdBits);
  if (after == tilesets.begin()) return {};
  --after;
  return tile_in(*after->second, after->first, global_id);
}

TiledMap read_tiled_map(std::string bytes, const Path& file, LevelFiles& files) {
  return MapReader(file, files).read(parse(std::move(bytes), "map"));
}

}  // namespace mobmind::formats
