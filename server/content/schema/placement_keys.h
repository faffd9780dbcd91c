#pragma once

// This header lists the keys of what a world places: mobs, spawners, routes, fixtures and links.

#include "content/schema/keys.h"

namespace mobmind::content {

struct RouteTable {
  Route route;
  float wait = 0;
};

void route_keys(Keys& keys, RouteTable& table);
void stop_keys(Keys& keys, RouteStop& stop);
void mob_keys(Keys& keys, MobSetup& mob);
void spawner_keys(Keys& keys, SpawnerSetup& spawner);
void door_keys(Keys& keys, Door& door);
void obstacle_keys(Keys& keys, Obstacle& obstacle);
void region_keys(Keys& keys, Region& region);
void lamp_keys(Keys& keys, Lamp& lamp);
void thing_keys(Keys& keys, Thing& thing);
void link_keys(Keys& keys, Link& link);
void box_keys(Keys& keys, Box& box);

// A route is a name, a list of stops, or a table with `stops`. Both functions throw InputError.
Route read_route(const Node& node, Vocabulary& names);
void check_box(const Node& table, const Box& box);

// Weights are a table such as `{ imp = 3, ember = 1 }`.
std::vector<WeightedArchetype> read_weights(const Node& table, Vocabulary& names);

}  // namespace mobmind::content
