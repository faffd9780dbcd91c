#include "content/checks/fixture_names.h"

#include <fmt/core.h>

namespace mobmind::content {

namespace {

// A command adds what it names if it has the key `adds_with`.
void refuse_unknown(const InPlay& play, std::string_view verb, std::string_view adds_with,
                    NameList known) {
  for (const TableInPlay& played : play.tables()) {
    if (played.does(verb) && played.table[adds_with]) known.add(played.table["name"].text());
  }
  for (const TableInPlay& played : play.tables()) {
    if (played.does(verb)) known.index_of(played.table["name"]);
  }
}

void refuse_unknown_doors(const InPlay& play) {
  std::set<std::uint64_t> known;
  for (const Door& door : play.world.setup.doors) known.insert(door.id);
  for (const TableInPlay& played : play.tables()) {
    if (played.does("door") && played.table["min"]) known.insert(played.table["id"].as_id());
  }
  for (const TableInPlay& played : play.tables()) {
    const Node& id = played.table["id"];
    if (played.does("door") && !known.contains(id.as_id()))
      id.fail(fmt::format("unknown door {}", id.as_id()));
  }
}

}  // namespace

void refuse_unknown_fixtures(const InPlay& play) {
  refuse_unknown_doors(play);
  NameList spawners("spawner");
  for (const TableInPlay& played : play.tables()) {
    if (played.role == "spawners" && played.table["name"])
      spawners.add(played.table["name"].text());
  }
  refuse_unknown(play, "spawner", "archetype", std::move(spawners));
  NameList regions("region");
  for (const Region& region : play.world.setup.regions) regions.add(region.name);
  refuse_unknown(play, "region", "min", std::move(regions));
}

}  // namespace mobmind::content
