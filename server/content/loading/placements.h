#pragma once

// This header reads all that stands in a world: mobs, spawners, fixtures and links.

#include "content/loading/loaded_world.h"
#include "content/schema/document.h"

namespace mobmind::content {

// Each item is kept beside the table that it was read from, so that later checks can name its line.
template <class T>
struct Placed {
  std::vector<T> items;
  std::vector<const Node*> tables;
};

// The world file's own placements come first, and those of the level's markers follow.
struct Placements {
  Placed<MobSetup> mobs;
  Placed<SpawnerSetup> spawners;
  Placed<Door> doors;
  Placed<Obstacle> obstacles;
  Placed<Region> regions;
  Placed<Lamp> lamps;
  Placed<Thing> things;
  Placed<Link> links;
  // This owns the tables that were made from markers.
  std::vector<Node> markers;
};

// There are none if the file says `markers = false`.
std::span<const Marker> markers_used_by(const Document& document, const LevelSource& level);

// This adds the named routes to the vocabulary, which actions need before anything is placed. Bad
// input throws InputError.
void read_routes(const Node* section, std::span<const Marker> markers, Vocabulary& names);

// This makes every check that needs no navmesh and no script, and throws InputError if one fails.
Placements read_placements(const Outline& outline, std::span<const Marker> markers,
                           const Rules& rules, Vocabulary& names);

// This throws InputError unless every leader is a mob of the file or comes with the script.
void check_leaders(const Placements& placements, const std::vector<ScriptCommand>& script);

}  // namespace mobmind::content
