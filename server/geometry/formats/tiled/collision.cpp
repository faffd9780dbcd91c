#include "geometry/formats/tiled/collision.h"

#include <algorithm>
#include <set>

#include "core/text.h"
#include "geometry/formats/common/refusal.h"
#include "geometry/formats/common/scanning.h"

namespace mobmind::formats {

namespace {

// Any word of a name may start with one of these.
constexpr std::string_view kStems[] = {"collision", "collid", "obstacle", "impassable",
                                       "unwalkable"};
// These are too common inside other names, such as "Solid colour".
constexpr std::string_view kWholeNames[] = {"solid",   "solids",   "issolid", "is_solid",
                                            "blocked", "blocking", "blocker", "blockers"};

// "NoCollision_2" has the words no, collision.
std::string spaced_words(std::string_view name) {
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  std::string words;
  char previous = ' ';
  for (const char c : name) {
    const bool upper = c >= 'A' && c <= 'Z';
    if (upper && is_lower(previous)) words += ' ';
    words += upper || is_lower(c) ? c : ' ';
    previous = c;
  }
  return lower_case(words);
}

bool sounds_like_collision(std::string_view name) {
  const std::string whole = lower_case(trimmed(name));
  if (std::count(std::begin(kWholeNames), std::end(kWholeNames), whole) > 0) return true;
  const std::string words = spaced_words(name);
  std::string_view rest = words;
  for (auto word = take_word(rest); !word.empty(); word = take_word(rest)) {
    if (word == "no" || word == "non" || word == "not" || word == "ignore") return false;
    for (const std::string_view stem : kStems) {
      if (word.starts_with(stem)) return true;
    }
  }
  return false;
}

template <class Visit>
void for_each_defined_tile(const TiledMap& map, Visit visit) {
  for (const auto& tileset : map.owned_tilesets) {
    for (const auto& entry : tileset->tiles) visit(entry.second);
  }
}

void check_names(const TiledMap& map, const std::vector<std::string>& names) {
  std::set<std::string> unseen(names.begin(), names.end());
  const auto see = [&](const Labels& labels) {
    unseen.erase(lower_case(labels.type));
    for (const auto& property : labels.properties) unseen.erase(property.first);
  };
  for_each_defined_tile(map, see);
  std::string layers;
  for (const TiledLayer& layer : map.layers) {
    unseen.erase(lower_case(layer.name));
    see(layer);
    std::for_each(layer.objects.begin(), layer.objects.end(), see);
    if (layers.size() < 400) layers += " " + quote(layer.name);
  }
  if (unseen.empty()) return;
  refuse("`collision` names {}, but the map has no such layer, property or class; its layers are{}",
         quote(*unseen.begin()), layers);
}

}  // namespace

CollisionRules::CollisionRules(const TiledMap& map, const std::vector<std::string>& names) {
  for (const std::string& name : names) names_.push_back(lower_case(name));
  check_names(map, names_);
  judge_layers(map);
  bool has_solid_tile = false;
  for_each_defined_tile(
      map, [&](const Tile& tile) { has_solid_tile = has_solid_tile || is_solid(tile); });
  // A tileset is shared between maps, so only the tiles that this map places mark anything on it.
  for (const TiledLayer& layer : map.layers) {
    if (has_solid_tile && !any_) {
      for_each_tile(layer, [&](int, int, std::uint32_t id) {
        const Tile* tile = any_ ? nullptr : map.tile(id).tile;
        any_ = any_ || (tile != nullptr && is_solid(*tile));
      });
    }
    for (const TiledObject& object : layer.objects) any_ = any_ || is_solid(object, false);
  }
  if (!names_.empty()) {
    any_ = any_ || has_solid_tile;
    return;
  }
  if (any_) return;
  // Beside real collision such a layer is only a picture, with arches and wall tops in it.
  names_ = {"wall", "walls"};
  judge_layers(map);
  if (!any_) names_.clear();
  any_ = any_ || has_solid_tile;
}

bool CollisionRules::is_collision_name(std::string_view name) const {
  if (names_.empty()) return sounds_like_collision(name);
  return std::count(names_.begin(), names_.end(), lower_case(name)) > 0;
}

// This returns what the properties or the class say, if anything.
std::optional<bool> CollisionRules::verdict(const Labels& labels) const {
  std::optional<bool> solid;
  for (const auto& [key, value] : labels.properties) {
    const std::optional<bool> truth = truth_of(value);
    if (is_collision_name(key) && (truth || !names_.empty())) {
      solid = solid.value_or(false) || truth.value_or(true);
    } else if (names_.empty() && truth && (key == "walkable" || key == "passable")) {
      solid = solid.value_or(false) || !*truth;
    }
  }
  if (!solid && is_collision_name(labels.type)) return true;
  return solid;
}

void CollisionRules::judge_layers(const TiledMap& map) {
  solid_layers_.clear();
  for (const TiledLayer& layer : map.layers) {
    const bool inherited = layer.group && solid_layers_[*layer.group];
    solid_layers_.push_back(verdict(layer).value_or(inherited || is_collision_name(layer.name)));
    any_ = any_ || solid_layers_.back();
  }
}

bool CollisionRules::is_solid(const Tile& tile) const {
  return verdict(tile).value_or(names_.empty() && !tile.shapes.empty());
}

bool CollisionRules::is_solid(const TiledObject& object, bool layer_is_solid) const {
  const Tile* tile = object.tile.tile;
  return verdict(object).value_or(layer_is_solid ||
                                  (names_.empty() && tile && !tile->shapes.empty()));
}

}  // namespace mobmind::formats
