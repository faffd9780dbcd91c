#include "content/schema/placement_keys.h"

#include <fmt/core.h>

#include "content/schema/action_reader.h"
#include "content/schema/fields.h"
#include "content/toml/file_limits.h"

namespace mobmind::content {

namespace {

constexpr std::string_view kNextFreeId = "the lowest free one";

std::vector<RouteStop> read_stops(const Node& list, float wait, Vocabulary& names) {
  std::vector<RouteStop> stops;
  for (const Node& node : list.as_list(limits::kRouteStops)) {
    RouteStop& stop = stops.emplace_back(RouteStop{.wait = wait});
    if (node.is<Node::Table>()) {
      Keys(names, stop_keys, stop).read(node);
    } else {
      stop.at = node.as_point();
    }
  }
  if (stops.empty()) list.fail("a route needs at least one stop");
  return stops;
}

Route route_from(const Node& node, Vocabulary& names) {
  if (node.is<std::string>()) return names.routes[names.route_names.index_of(node)];
  if (!node.is<Node::Table>()) return {.stops = read_stops(node, 0, names)};
  RouteTable table;
  Keys(names, route_keys, table).read(node);
  return table.route;
}

void company_keys(Keys& keys, Route& route, EntityId& leader) {
  keys.custom("route", {"a [route](#routes)", "route"}, "Where it patrols.",
              [&route, &names = keys.names](const Node& node) { route = read_route(node, names); });
  keys.id("leader", leader,
          "Whom it follows: a mob of this file, or a player or mob of its script.");
}

template <class T>
void belonging_keys(Keys& keys, T& placed) {
  keys.name_in("group", placed.group, keys.names.groups,
               "The [group](#groups) that it belongs to.");
  keys.id("owner", placed.owner,
          "Whose pet it is. It follows and helps its owner, who is credited with its kills.");
  multiply_key(keys, placed.multiply, "Scales its stats.");
}

void annotation_keys(Keys& keys, Annotation& annotation) {
  keys.text("label", annotation.label, "The game's own text, which comes back in events.");
  keys.custom("visible_to", {"a list of player ids", "id", Form::list},
              "Only these players see, hurt and draw it.",
              [&annotation, &names = keys.names](const Node& node) {
                read_field(node, annotation.visible_to, names);
              })
      .by_default("everyone");
}

}  // namespace

std::vector<WeightedArchetype> read_weights(const Node& table, Vocabulary& names) {
  std::vector<WeightedArchetype> weights;
  for (const Node& entry : table.as_definitions(limits::kWeights)) {
    Node name = entry;
    name.value = entry.key;
    names.archetypes.index_of(name);
    weights.push_back({entry.key, static_cast<float>(entry.as_number({0, 1e6}))});
  }
  if (std::ranges::none_of(weights, [](const WeightedArchetype& each) { return each.weight > 0; }))
    table.fail("at least one weight must be above 0");
  return weights;
}

Route read_route(const Node& node, Vocabulary& names) {
  Route route = route_from(node, names);
  if ((names.stops_used += route.stops.size()) > limits::kStopsInWorld) {
    node.fail(
        fmt::format("over the limit of {} stops in all routes together", limits::kStopsInWorld));
  }
  return route;
}

void check_box(const Node& table, const Box& box) {
  for (int axis = 0; axis < 3; ++axis) {
    if (box.min[axis] >= box.max[axis]) {
      table.require("max").fail(
          fmt::format("must be above `min` on every axis, but its {} is not", "xyz"[axis]));
    }
  }
}

void stop_keys(Keys& keys, RouteStop& stop) {
  keys.point("at", stop.at, "Where it is, on walkable ground.").required();
  keys.number("wait", stop.wait, kDuration, "The pause there.").by_default("the route's");
  keys.number("yaw", stop.yaw, {-3600, 3600, "degrees"}, "The way that the mob faces as it waits.");
  keys.custom("then", {"a list of [actions](encounters.md#actions)", "action", Form::list},
              "What it does as it arrives.", [&stop, &names = keys.names](const Node& node) {
                stop.then = read_actions(node, Holder::mob, names);
              });
}

void route_keys(Keys& keys, RouteTable& table) {
  keys.choice("mode", table.route.mode, "What follows the last stop.");
  keys.number("wait", table.wait, kDuration, "The pause at each stop that has none of its own.");
  keys.custom("stops", {"a list", "stop", Form::list},
              "Each is a point, or a table with the keys below.",
              [&table, &names = keys.names](const Node& node) {
                table.route.stops = read_stops(node, table.wait, names);
              })
      .required();
}

void mob_keys(Keys& keys, MobSetup& mob) {
  keys.id("id", mob.id, "Unique among mobs and players.").by_default("the server's choice");
  keys.reference("archetype", mob.archetype, keys.names.archetypes, "Its kind.").required();
  keys.point("at", mob.at, "Its home, on walkable ground.").required();
  keys.number("yaw", mob.yaw, {-3600, 3600, "degrees"}, "0 faces +Z and 90 faces +X.");
  company_keys(keys, mob.route, mob.leader);
  belonging_keys(keys, mob);
  annotation_keys(keys, mob.annotation);
}

void spawner_keys(Keys& keys, SpawnerSetup& spawner) {
  keys.custom("archetype", {"a name, or weights", "weights"},
              "What it spawns. `{ imp = 3, ember = 1 }` chooses by weight.",
              [&spawner, &names = keys.names](const Node& node) {
                Node name = node;
                if (node.is<Node::Table>()) {
                  spawner.weights = read_weights(node, names);
                  name.value = spawner.weights.front().archetype;
                }
                spawner.archetype = static_cast<ArchetypeIndex>(names.archetypes.index_of(name));
              })
      .required();
  keys.whole("count", spawner.count, {0, limits::kEntities}, "How many it keeps alive.");
  keys.point("at", spawner.at, "The centre of its area.").by_default("all walkable ground");
  keys.number("radius", spawner.radius, kDistance, "The size of its area. Needs `at`.");
  keys.number("respawn", spawner.respawn, kDuration,
              "The time from a death to its replacement. 0 never replaces.");
  keys.flag("connected", spawner.connected,
            "It uses only ground that can be walked to from `at` within `radius`.");
  keys.flag("replaces_removed", spawner.replaces_removed,
            "It replaces a mob that was removed, like one that died.");
  company_keys(keys, spawner.route, spawner.leader);
  belonging_keys(keys, spawner);
  keys.text("name", spawner.name, "What the `spawner` command calls it.");
  keys.flag("on", spawner.on, "One that is off makes and replaces nothing.");
  keys.number("away_from_players", spawner.away_from_players, kDistance,
              "It waits rather than place a mob this near to a player.");
  keys.number("grace", spawner.grace, kDuration,
              "A new mob takes no target for so long, unless it is hurt.");
  annotation_keys(keys, spawner.annotation);
}

void box_keys(Keys& keys, Box& box) {
  keys.point("min", box.min, "The lowest corner.").required();
  keys.point("max", box.max, "The highest corner.").required();
}

void door_keys(Keys& keys, Door& door) {
  keys.id("id", door.id, "Unique among doors.").by_default(kNextFreeId);
  box_keys(keys, door.box);
  keys.flag("open", door.open, "How it starts.");
}

void obstacle_keys(Keys& keys, Obstacle& obstacle) {
  keys.id("id", obstacle.id, "Unique among obstacles.").by_default(kNextFreeId);
  box_keys(keys, obstacle.box);
  keys.number("yaw", obstacle.yaw, {-3600, 3600, "degrees"}, "Turns the box about its middle.");
  keys.flag("blocks_sight", obstacle.blocks_sight,
            "`false` for a fence, which lets sight, light, blows, blasts and projectiles through.");
}

void region_keys(Keys& keys, Region& region) {
  box_keys(keys, region.box);
  keys.flag("safe", region.safe,
            "Mobs that are hostile to players neither enter it nor target anyone in it.");
  keys.number("cost", region.cost, kCost,
              "A metre of its ground counts as this many in the choice of a path.");
  // They are read with the other rules, since a reload changes them.
  keys.custom("rules", {"a list of [rules](#rules)", "region_rule", Form::list},
              "What happens as players enter and leave.", [](const Node&) {});
}

void lamp_keys(Keys& keys, Lamp& lamp) {
  keys.id("id", lamp.id, "Unique among lamps.").by_default(kNextFreeId);
  keys.point("at", lamp.at, "Where it hangs.").required();
  keys.number("radius", lamp.radius, kDistance, "Its light fades to nothing at this distance.");
  keys.number("intensity", lamp.intensity, {0, 100}, "The light that it adds at its centre.");
  keys.flag("on", lamp.on, "How it starts.");
}

void thing_keys(Keys& keys, Thing& thing) {
  keys.id("id", thing.id, "Unique among things.").by_default(kNextFreeId);
  keys.text("tag", thing.tag, "What `seek` asks for, such as `heal` or `cover`.").required();
  keys.point("at", thing.at, "Where it is, on or beside walkable ground.").required();
  keys.custom("effect", {"a name", "name"}, "An effect that a mob gets when it arrives.",
              [&thing, &effects = keys.names.effects](const Node& node) {
                effects.index_of(node);
                thing.effect = node.as_name();
              });
}

void link_keys(Keys& keys, Link& link) {
  keys.point("from", link.from, "One end, on walkable ground.").required();
  keys.point("to", link.to, "The other end.").required();
  keys.choice("by", link.by, "Decides the gait and the clip.");
  keys.flag("both_ways", link.both_ways, "`false` for a drop that cannot be climbed again.");
}

}  // namespace mobmind::content
