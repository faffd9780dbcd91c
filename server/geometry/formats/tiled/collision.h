#pragma once

// These rules decide which of a Tiled map's layers, tiles and objects are solid.

#include "geometry/formats/tiled/map.h"

namespace mobmind::formats {

class CollisionRules {
 public:
  // `names` is SourceSpec::collision. A name that the map does not have is refused.
  CollisionRules(const TiledMap& map, const std::vector<std::string>& names);

  // This holds if the map marks collision at all.
  bool any() const { return any_; }
  // The layer's groups are taken into account.
  bool is_solid_layer(std::size_t index) const { return solid_layers_[index]; }
  bool is_solid(const Tile& tile) const;
  bool is_solid(const TiledObject& object, bool layer_is_solid) const;

 private:
  bool is_collision_name(std::string_view name) const;
  std::optional<bool> verdict(const Labels& labels) const;
  void judge_layers(const TiledMap& map);

  std::vector<std::string> names_;
  std::vector<bool> solid_layers_;
  bool any_ = false;
};

}  // namespace mobmind::formats
