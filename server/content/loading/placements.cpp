#include "content/loading/placements.h"

#include <fmt/core.h>

#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "content/loading/markers.h"
#include "content/schema/placement_keys.h"
#include "content/toml/file_limits.h"
#include "core/text.h"
#include "geometry/square_index.h"
#include "geometry/turned_box.h"

namespace mobmind::content {

namespace {

std::string place_of(const Node& node) {
  return node.line > 0 ? fmt::format("{}:{}", *node.file, node.line) : *node.file;
}

class Reader {
 public:
  Reader(std::span<const Marker> markers, const std::vector<Node>& tables, Vocabulary& names)
      : markers_(markers), marker_tables_(tables), names_(names) {}

  void read_routes(const Node* section) {
    const std::vector<const Node*> tables = gather(definitions_of(section, limits::kDefinitions),
                                                   MarkerKind::route, limits::kDefinitions);
    for (const Node* table : tables) {
      if (table->is<std::string>()) table->fail_for_not("a table or a list of stops");
      Route route = read_route(*table, names_);
      if (table->key.empty()) continue;
      if (names_.route_names.add(table->key) < names_.routes.size()) {
        table->fail("two routes have the name " + quote(table->key));
      }
      names_.routes.push_back(std::move(route));
    }
  }

  template <class T>
  Placed<T> read(const Node* section, MarkerKind kind, Describe<T> describe, std::size_t most) {
    Placed<T> placed{.tables = gather(entries_of(section, most), kind, most)};
    T item;
    const Keys keys(names_, describe, item);
    for (const Node* table : placed.tables) {
      item = T{};
      keys.read(*table);
      placed.items.push_back(std::move(item));
    }
    return placed;
  }

 private:
  std::vector<const Node*> gather(std::span<const Node> own, MarkerKind kind,
                                  std::size_t most) const {
    std::vector<const Node*> tables;
    for (const Node& table : own) tables.push_back(&table);
    for (std::size_t i = 0; i < markers_.size(); ++i) {
      if (markers_[i].kind == kind) tables.push_back(&marker_tables_[i]);
    }
    if (tables.size() > most)
      tables[most]->fail(fmt::format("over the limit of {} {}s", most, name_of(kind)));
    return tables;
  }

  std::span<const Marker> markers_;
  const std::vector<Node>& marker_tables_;
  Vocabulary& names_;
};

using IdOwners = std::unordered_map<std::uint64_t, const Node*>;

void claim_id(std::uint64_t id, const Node& table, IdOwners& owners) {
  if (id == 0) return;
  const Node& node = table.require("id");
  const auto [owner, is_new] = owners.emplace(id, &node);
  if (!is_new)
    node.fail(fmt::format("duplicate id {}, first used at {}", id, place_of(*owner->second)));
}

template <class T>
void settle_ids(Placed<T>& placed) {
  IdOwners owners;
  for (std::size_t i = 0; i < placed.items.size(); ++i) {
    claim_id(placed.items[i].id, *placed.tables[i], owners);
  }
  std::uint64_t next = 1;
  for (T& item : placed.items) {
    if (item.id != 0) continue;
    while (owners.contains(next)) ++next;
    item.id = next++;
  }
}

template <class T>
void check_company(const T& item, const Node& table, const Rules& rules) {
  const Archetype& archetype = rules.archetypes[item.archetype];
  const bool has_route = !item.route.stops.empty();
  const bool has_leader = item.leader != kNoEntity;
  const bool has_company = !item.group.empty() || item.owner != kNoEntity;
  if (has_route && has_leader) table.fail("give either `route` or `leader`");
  if (archetype.behaviour == RestBehaviour::patrol && !has_route && item.group.empty()) {
    table.fail(quote(archetype.name.text()) + " patrols, so it needs a `route`");
  }
  if (archetype.behaviour == RestBehaviour::follow && !has_leader && !has_company) {
    table.fail(quote(archetype.name.text()) + " follows, so it needs a `leader`");
  }
}

void check_mobs(const Placed<MobSetup>& mobs, const Rules& rules) {
  IdOwners owners;
  for (std::size_t i = 0; i < mobs.items.size(); ++i) {
    const MobSetup& mob = mobs.items[i];
    const Node& table = *mobs.tables[i];
    claim_id(mob.id, table, owners);
    if (is_server_id(mob.id)) {
      table.require("id").fail(
          "ids from 2^52 to 2^53 - 1 are kept for the mobs that the server spawns");
    }
    if (mob.leader != kNoEntity && mob.leader == mob.id)
      table.require("leader").fail("a mob cannot follow itself");
    check_company(mob, table, rules);
  }
}

void check_spawners(const Placed<SpawnerSetup>& spawners, std::size_t mobs, const Rules& rules) {
  for (std::size_t i = 0; i < spawners.items.size(); ++i) {
    const SpawnerSetup& spawner = spawners.items[i];
    const Node& table = *spawners.tables[i];
    if (const Node* radius = table.find("radius"); radius != nullptr && !spawner.at) {
      radius->fail("needs `at`, the centre of the area");
    }
    if ((mobs += spawner.count) > limits::kEntities) {
      table.fail(fmt::format("over the limit of {} mobs in one world", limits::kEntities));
    }
    check_company(spawner, table, rules);
  }
}

void check_names_and_groups(const Placements& all) {
  std::map<std::string_view, std::size_t> sizes;
  const auto join = [&](const std::string& group, std::size_t count, const Node& table) {
    if (!group.empty() && (sizes[group] += count) > limits::kGroupMembers)
      table["group"].fail(fmt::format("over the limit of {} members", limits::kGroupMembers));
  };
  for (std::size_t i = 0; i < all.mobs.items.size(); ++i) {
    const MobSetup& mob = all.mobs.items[i];
    if (mob.owner != kNoEntity && mob.owner == mob.id)
      all.mobs.tables[i]->require("owner").fail("a mob cannot own itself");
    join(mob.group, 1, *all.mobs.tables[i]);
  }
  std::set<std::string_view> names;
  for (std::size_t i = 0; i < all.spawners.items.size(); ++i) {
    const SpawnerSetup& spawner = all.spawners.items[i];
    const Node& table = *all.spawners.tables[i];
    if (!spawner.name.empty() && !names.insert(spawner.name).second)
      table["name"].fail("two spawners have this name");
    join(spawner.group, spawner.count, table);
  }
}

template <class T>
Placed<T> read_tables(std::span<const Node> tables, Describe<T> describe, Vocabulary& names) {
  Placed<T> placed{Keys::read_each(names, describe, tables)};
  for (const Node& table : tables) placed.tables.push_back(&table);
  return placed;
}

// A file's boxes are held to the limits that commands are.
class BoxLimits {
 public:
  BoxLimits(std::string_view what, float longest, std::size_t most_in_square)
      : what_(what), longest_(longest), most_in_square_(most_in_square) {}

  void add(const Node& table, const Box& box, float yaw = 0) {
    if (longest_side_of(box) > longest_) {
      table.require("max").fail(fmt::format("{} are at most {} m long", what_, longest_));
    }
    const Rect rect = TurnedBox::of(box, yaw).rect();
    if (index_.is_crowded(rect, ++count_, most_in_square_)) {
      table.fail(fmt::format("at most {} {} may reach into one 16 m square of the map",
                             most_in_square_, what_));
    }
    index_.put({count_}, rect);
  }

 private:
  struct Numbered {
    std::size_t id;
  };
  std::string_view what_;
  float longest_;
  std::size_t most_in_square_;
  std::size_t count_ = 0;
  SquareIndex<Numbered> index_;
};

Placed<Obstacle> read_obstacles(const Node* section, Vocabulary& names) {
  Placed<Obstacle> placed =
      read_tables(entries_of(section, limits::kObstacles), obstacle_keys, names);
  BoxLimits boxes("obstacles", limits::kObstacleSide, limits::kObstaclesInSquare);
  for (std::size_t i = 0; i < placed.items.size(); ++i) {
    Obstacle& obstacle = placed.items[i];
    obstacle.yaw = wrap_yaw(obstacle.yaw);
    check_box(*placed.tables[i], obstacle.box);
    boxes.add(*placed.tables[i], obstacle.box, obstacle.yaw);
  }
  settle_ids(placed);
  return placed;
}

Placed<Region> read_regions(const Node* section, Vocabulary& names) {
  Placed<Region> placed =
      read_tables(definitions_of(section, limits::kRegions), region_keys, names);
  BoxLimits boxes("regions that are safe or have a cost", limits::kPathRegionSide,
                  limits::kRegionsInSquare);
  for (std::size_t i = 0; i < placed.items.size(); ++i) {
    Region& region = placed.items[i];
    region.id = i + 1;
    region.name = placed.tables[i]->key;
    check_box(*placed.tables[i], region.box);
    if (region.affects_paths()) boxes.add(*placed.tables[i], region.box);
  }
  return placed;
}

template <class T>
void check_leaders_of(const Placed<T>& placed, const std::unordered_set<EntityId>& known) {
  for (std::size_t i = 0; i < placed.items.size(); ++i) {
    const EntityId leader = placed.items[i].leader;
    if (leader == kNoEntity || known.contains(leader)) continue;
    placed.tables[i]->require("leader").fail(fmt::format(
        "unknown leader {}: no mob has this id, and the script adds nobody with it", leader));
  }
}

}  // namespace

std::span<const Marker> markers_used_by(const Document& document, const LevelSource& level) {
  const Node& wanted = document.root()["level"]["markers"];
  return !wanted || wanted.as_flag() ? level.markers : std::span<const Marker>();
}

void read_routes(const Node* section, std::span<const Marker> markers, Vocabulary& names) {
  std::vector<Node> tables;
  for (const Marker& marker : markers)
    tables.push_back(marker.kind == MarkerKind::route ? table_of(marker) : Node());
  Reader(markers, tables, names).read_routes(section);
}

Placements read_placements(const Outline& outline, std::span<const Marker> markers,
                           const Rules& rules, Vocabulary& names) {
  Placements all;
  for (const Marker& marker : markers) all.markers.push_back(table_of(marker));
  Reader reader(markers, all.markers, names);

  all.mobs = reader.read(outline.mobs, MarkerKind::mob, mob_keys, limits::kEntities);
  all.spawners =
      reader.read(outline.spawners, MarkerKind::spawner, spawner_keys, limits::kSpawners);
  all.doors = reader.read(outline.doors, MarkerKind::door, door_keys, kMaxDoors);
  all.obstacles = read_obstacles(outline.obstacles, names);
  all.regions = read_regions(outline.regions, names);
  all.lamps = reader.read(outline.lamps, MarkerKind::lamp, lamp_keys, limits::kLamps);
  all.things = reader.read(outline.things, MarkerKind::thing, thing_keys, limits::kThings);
  all.links = reader.read(outline.links, MarkerKind::link, link_keys, kMaxLinks);

  check_mobs(all.mobs, rules);
  check_spawners(all.spawners, all.mobs.items.size(), rules);
  for (std::size_t i = 0; i < all.doors.items.size(); ++i) {
    check_box(*all.doors.tables[i], all.doors.items[i].box);
  }
  check_names_and_groups(all);
  settle_ids(all.doors);
  settle_ids(all.lamps);
  settle_ids(all.things);
  return all;
}

void check_leaders(const Placements& placements, const std::vector<ScriptCommand>& script) {
  std::unordered_set<EntityId> known;
  for (const MobSetup& mob : placements.mobs.items) known.insert(mob.id);
  for (const ScriptCommand& entry : script) {
    if (const auto* player = std::get_if<command::Player>(&entry.command)) known.insert(player->id);
    if (const auto* spawn = std::get_if<command::Spawn>(&entry.command)) known.insert(spawn->id);
    if (const auto* batch = std::get_if<command::Players>(&entry.command)) {
      for (const command::Player& player : batch->players) known.insert(player.id);
    }
  }
  check_leaders_of(placements.mobs, known);
  check_leaders_of(placements.spawners, known);
}

}  // namespace mobmind::content
