#include "content/loading/hashes.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <map>

namespace mobmind::content {

namespace {

constexpr std::string_view kOutsideTheLayout[] = {
    "archetypes", "skills", "effects", "factions", "players", "include", "version",
    "duration",   "expect", "groups",  "rules",    "combat",  "movement"};

class Hasher {
 public:
  std::uint64_t hash() const { return hash_; }

  template <class... Values>
  void add(const Values&... values) {
    (add_one(values), ...);
  }

 private:
  // No type that comes here has padding.
  template <class T>
  void add_one(const T& value) {
    if constexpr (requires { value.data(); }) {
      add_one(value.size());
      hash_ = XXH3_64bits_withSeed(value.data(), value.size() * sizeof(*value.data()), hash_);
    } else if constexpr (!std::is_empty_v<T>) {
      static_assert(std::is_trivially_copyable_v<T>);
      hash_ = XXH3_64bits_withSeed(&value, sizeof(value), hash_);
    }
  }

  std::uint64_t hash_ = 0;
};

// A reload takes the rules of a region, though not its box.
void add_node(Hasher& hasher, const Node& node) {
  const auto is_layout = [&](const Node& child) {
    return child.key != "rules" || !node.path.starts_with("regions.");
  };
  hasher.add(node.key, node.value.index(),
             static_cast<std::size_t>(std::ranges::count_if(node.children, is_layout)));
  std::visit([&](const auto& value) { hasher.add(value); }, node.value);
  for (const Node& child : node.children) {
    if (is_layout(child)) add_node(hasher, child);
  }
}

}  // namespace

std::uint64_t hash_of_level(const Level& level) {
  Hasher hasher;
  const LevelSource& source = level.source();
  for (const Mesh* mesh : {&source.mesh, &source.navmesh_triangles}) {
    hasher.add(mesh->vertices, mesh->triangles, mesh->layers);
  }
  hasher.add(source.clip.value_or(source.bounds), source.tile_size, source.saved_navmesh);
  for (const Layer& layer : source.layers) {
    if (layer.is_implied) continue;
    hasher.add(layer.name, layer.blocks_walking, layer.blocks_sight, layer.walkable);
    if (layer.cost != 1 || layer.area) hasher.add(layer.cost, layer.area.value_or(~0U));
  }
  for (const Marker& marker : source.markers) {
    hasher.add(marker.kind, marker.name, marker.at, marker.yaw, marker.box, marker.points);
    for (const auto& [name, property] : marker.properties) {
      hasher.add(name);
      std::visit([&](const auto& value) { hasher.add(value); }, property);
    }
  }
  const NavSpec& nav = level.nav_spec();
  hasher.add(nav.agent_radii, nav.agent_height, nav.max_climb, nav.max_slope, nav.cell_size,
             nav.doors);
  for (const Link& link : nav.links) hasher.add(link.from, link.to, link.by, link.both_ways);
  // A level that uses none of the following keeps the hash that older recordings hold.
  if (nav.auto_links.any()) hasher.add(nav.auto_links);
  if (source.disabled_flags != SourceSpec().disabled_flags) hasher.add(source.disabled_flags);
  for (const auto& [radius, mobility] : nav.special_agents) {
    hasher.add(radius, mobility.moves_on, mobility.walks, source.special_ground.vertices);
  }
  return hasher.hash();
}

std::uint64_t hash_of_layout(const Node& root) {
  Hasher hasher;
  for (const Node& child : root.children) {
    if (std::ranges::count(kOutsideTheLayout, child.key) == 0) add_node(hasher, child);
  }
  return hasher.hash();
}

std::vector<std::string> changes_of_layout(const Node& before, const Node& after) {
  std::map<std::string, std::uint64_t> differences;
  for (const Node* root : {&before, &after}) {
    for (const Node& child : root->children) {
      Hasher hasher;
      add_node(hasher, child);
      differences[child.key] ^= hasher.hash();
    }
  }
  std::vector<std::string> keys;
  for (const auto& [key, difference] : differences) {
    if (difference != 0 && std::ranges::count(kOutsideTheLayout, key) == 0) keys.push_back(key);
  }
  return keys;
}

std::string version_of(const WorldTexts& texts) {
  Hasher hasher;
  for (const WorldText& file : texts) hasher.add(file.text);
  return fmt::format("{:012x}", hasher.hash() >> 16);
}

}  // namespace mobmind::content
