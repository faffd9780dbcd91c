#include "content/loading/markers.h"

#include <fmt/core.h>

#include <algorithm>

namespace mobmind::content {

namespace {

using Value = decltype(Node::value);
using Words = std::initializer_list<std::string_view>;

Node& add(Node& parent, std::string_view key, Value value) {
  Node& child = parent.children.emplace_back();
  child.value = std::move(value);
  child.key = key;
  child.path = key.empty() ? parent.path : key;
  child.file = parent.file;
  return child;
}

void add_point(Node& parent, std::string_view key, Vec3 point) {
  Node& list = add(parent, key, Node::List{});
  for (const float coordinate : {point.x, point.y, point.z}) add(list, {}, double{coordinate});
}

void copy_properties(const Marker& marker, Words keys, Node& table) {
  for (const std::string_view key : keys) {
    const auto found = marker.properties.find(std::string(key));
    if (found == marker.properties.end()) continue;
    Value value = std::visit([](const auto& given) { return Value(given); }, found->second);
    // An editor saves the name of a route that is called 1 as a number.
    if (const auto* number = std::get_if<double>(&value); number != nullptr && key == "route") {
      value = fmt::format("{}", *number);
    }
    add(table, key, std::move(value));
  }
}

void add_unless_set(Node& table, std::string_view key, Value value) {
  if (table.find(key) == nullptr) add(table, key, std::move(value));
}

void fill_spawner(const Marker& marker, Node& table) {
  copy_properties(marker, {"archetype", "count", "radius", "respawn", "route", "leader"}, table);
  add_unless_set(table, "archetype", marker.name);
  const Vec2 size = flat(marker.box.max - marker.box.min);
  const float radius = std::max(size.x, size.y) / 2;
  if (radius > 0) add_unless_set(table, "radius", double{radius});
  add_point(table, "at", marker.at);
}

void fill_link(const Marker& marker, Node& table) {
  if (marker.points.size() != 2) table.fail("a link needs exactly two ends");
  copy_properties(marker, {"by", "both_ways"}, table);
  add_point(table, "from", marker.points[0]);
  add_point(table, "to", marker.points[1]);
}

}  // namespace

Node table_of(const Marker& marker) {
  Node table;
  table.file = std::make_shared<const std::string>(marker.origin);
  switch (marker.kind) {
    case MarkerKind::mob:
      copy_properties(marker, {"id", "archetype", "yaw", "route", "leader"}, table);
      add_unless_set(table, "archetype", marker.name);
      add_unless_set(table, "yaw", double{marker.yaw});
      add_point(table, "at", marker.at);
      break;
    case MarkerKind::spawner:
      fill_spawner(marker, table);
      break;
    case MarkerKind::route: {
      table.key = marker.name;
      copy_properties(marker, {"mode", "wait"}, table);
      Node& stops = add(table, "stops", Node::List{});
      for (const Vec3 stop : marker.points) add_point(stops, {}, stop);
      break;
    }
    case MarkerKind::door:
      copy_properties(marker, {"id", "open"}, table);
      add_point(table, "min", marker.box.min);
      add_point(table, "max", marker.box.max);
      break;
    case MarkerKind::lamp:
      copy_properties(marker, {"id", "radius", "intensity", "on"}, table);
      add_point(table, "at", marker.at);
      break;
    case MarkerKind::thing:
      copy_properties(marker, {"id", "tag", "effect"}, table);
      add_unless_set(table, "tag", marker.name);
      add_point(table, "at", marker.at);
      break;
    case MarkerKind::link:
      fill_link(marker, table);
      break;
  }
  return table;
}

}  // namespace mobmind::content
