#include "sim/stage.h"

#include <algorithm>
#include <cmath>

namespace mobmind::testing {

std::shared_ptr<const Level> level_of(const std::string& rows, NavSpec spec) {
  return std::make_shared<Level>(load_level_source({.rows = rows, .rows_file = "test"}),
                                 std::move(spec), Workers(1));
}

std::string room(int width, int depth) {
  const std::string wall = std::string(width, '@') + "\n";
  std::string rows = wall;
  for (int row = 2; row < depth; ++row) rows += "@" + std::string(width - 2, '.') + "@\n";
  return rows + wall;
}

Archetype archetype(const char* name) { return {.name = Name(name)}; }

Stage::Stage(const std::string& rows, std::vector<Door> doors) {
  NavSpec spec;
  for (const Door& door : doors) spec.doors.push_back(door.box);
  setup.level = level_of(rows, spec);
  setup.doors = std::move(doors);
}

void Stage::add_mob(EntityId id, const Archetype& archetype, Vec3 at, float yaw) {
  auto known = std::ranges::find(rules.archetypes, archetype.name, &Archetype::name);
  if (known == rules.archetypes.end()) known = rules.archetypes.insert(known, archetype);
  setup.mobs.push_back(
      {id, static_cast<ArchetypeIndex>(known - rules.archetypes.begin()), at, yaw});
}

World& Stage::world() {
  if (!world_) {
    setup.rules = std::make_shared<Rules>(rules);
    world_ = std::make_unique<World>(setup);
  }
  return *world_;
}

CommandResult Stage::step(const std::vector<Command>& commands) {
  world().step(commands, frame_);
  for (const Event& event : frame_.events) log_.emplace_back(time(), event);
  return frame_.results.empty() ? CommandResult() : frame_.results.front();
}

void Stage::run(float seconds) {
  for (long left = std::lround(seconds * static_cast<float>(setup.tick_rate)); left > 0; --left)
    step();
}

}  // namespace mobmind::testing
