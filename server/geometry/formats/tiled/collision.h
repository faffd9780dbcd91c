#pragma once

#include "geometry/formats/tiled/map.h"

namespace mobmind::formats {

// Decides which of a map's layers, tiles and objects are solid.
class CollisionRules {
 public:
  // `names` is SourceSpec::collision. Refuses a name that the map does not have.
  CollisionRules(const TiledMap& map, const std::vector<std::string>& names);

  // Whether the map marks collision at all.
  bool any() const { return any_; }
  // With its groups taken into account.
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
