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

template <class Fixture>
void refuse_unknown(const InPlay& play, std::string_view verb, std::string_view adds_with,
                    const std::vector<Fixture>& placed) {
  std::set<std::uint64_t> known;
  for (const Fixture& fixture : placed) known.insert(fixture.id);
  for (const TableInPlay& played : play.tables()) {
    if (played.does(verb) && played.table[adds_with]) known.insert(played.table["id"].as_id());
  }
  for (const TableInPlay& played : play.tables()) {
    // Release 0.1.0 loaded a script with an unknown lamp, and refused the command as it ran.
    if (!played.does(verb) || (verb == "lamp" && played.role == "script")) continue;
    const Node& id = played.table["id"];
    if (!known.contains(id.as_id())) id.fail(fmt::format("unknown {} {}", verb, id.as_id()));
  }
}

}  // namespace

void refuse_unknown_fixtures(const InPlay& play) {
  refuse_unknown(play, "door", "min", play.world.setup.doors);
  refuse_unknown(play, "lamp", "at", play.world.setup.lamps);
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
