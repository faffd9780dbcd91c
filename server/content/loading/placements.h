#pragma once

#include "content/loading/loaded_world.h"
#include "content/schema/document.h"

namespace mobmind::content {

// Things of one kind, each beside the table that it was read from.
template <class T>
struct Placed {
  std::vector<T> items;
  std::vector<const Node*> tables;
};

// All that stands in a world, from its file and then from its level's markers.
struct Placements {
  Placed<MobSetup> mobs;
  Placed<SpawnerSetup> spawners;
  Placed<Door> doors;
  Placed<Lamp> lamps;
  Placed<Thing> things;
  Placed<Link> links;
  // Holds the markers' tables.
  std::vector<Node> markers;
};

// Makes every check that needs no navmesh and no script. Throws InputError.
Placements read_placements(const Outline& outline, std::span<const Marker> markers,
                           const Rules& rules, Vocabulary& names);

// Every leader is a mob of the file or comes with the script. Throws InputError.
void check_leaders(const Placements& placements, const std::vector<ScriptCommand>& script);

}  // namespace mobmind::content
