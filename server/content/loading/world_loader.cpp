#include "content/loading/world_loader.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "content/checks/advice.h"
#include "content/checks/fixture_names.h"
#include "content/loading/ground_checks.h"
#include "content/loading/hashes.h"
#include "content/loading/level_advice.h"
#include "content/loading/level_cache.h"
#include "content/loading/rules_reader.h"
#include "content/scenarios/expectation_reader.h"
#include "content/schema/level_keys.h"
#include "content/toml/file_limits.h"
#include "core/text.h"

namespace mobmind {

namespace {

using namespace content;

LoadedWorld start_from(const Document& document) {
  const Outline& outline = document.outline();
  LoadedWorld world{.name = outline.name, .duration = outline.duration, .files = document.files()};
  world.texts = document.texts();
  world.layout_hash = hash_of_layout(document.root());
  world.setup.seed = outline.seed;
  world.setup.tick_rate = static_cast<int>(outline.tick_rate);
  world.setup.ambient_light = outline.ambient_light;
  world.setup.clock = outline.clock;
  world.setup.multiply = outline.multiply;
  return world;
}

NavSpec plan_navigation(NavSpec nav, const Rules& rules, const Placements& placements) {
  add_agent_sizes(rules, nav);
  for (const Door& door : placements.doors.items) nav.doors.push_back(door.box);
  nav.links = placements.links.items;
  return nav;
}

std::vector<std::string> warnings_of(const Level& level) {
  std::vector<std::string> warnings = level.warnings();
  if (const auto facing = advise_on_facing(level))
    warnings.push_back(level.source().name + ": " + *facing);
  return warnings;
}

void move_into(WorldSetup& setup, Placements& placements) {
  setup.mobs = std::move(placements.mobs.items);
  setup.spawners = std::move(placements.spawners.items);
  setup.lamps = std::move(placements.lamps.items);
  setup.things = std::move(placements.things.items);
}

enum class Advise : std::uint8_t { no, yes };
using PlanNavigation = std::function<NavSpec(const LevelSource&)>;

// `get_level` must call the function that it is given, which reads the rules and the placements.
Inspection read_world(
    const Document& document, const NavSpec& nav, Advise advise,
    const std::function<std::shared_ptr<const Level>(PlanNavigation)>& get_level) {
  const Outline& outline = document.outline();
  LoadedWorld world = start_from(document);
  WorldSetup& setup = world.setup;

  Vocabulary names;
  Placements placements;
  setup.level = get_level([&](const LevelSource& source) {
    setup.rules = std::make_shared<const Rules>(read_rules(document, source, names));
    placements = read_placements(outline, markers_used_by(document, source), *setup.rules, names);
    return plan_navigation(nav, *setup.rules, placements);
  });
  world.level_hash = hash_of_level(*setup.level);
  setup.doors = placements.doors.items;
  setup.obstacles = placements.obstacles.items;
  setup.regions = placements.regions.items;
  world.warnings = warnings_of(*setup.level);

  world.script = read_script(entries_of(outline.script, limits::kValuesInFile), setup, names);
  check_leaders(placements, world.script);
  for (const Node& table : entries_of(outline.expect, limits::kExpectations)) {
    world.expectations.push_back(std::make_shared<const Expectation>(
        read_expectation(table, world.duration, setup.tick_rate, names)));
  }

  std::vector<std::string> faults =
      check_footing(placements, *setup.level, *setup.rules, world.script, world.warnings);
  move_into(setup, placements);
  if (document.is_bare_level()) {
    // It has no `scale` to mend them with, and must still load.
    world.warnings.insert(world.warnings.end(), faults.begin(), faults.end());
    faults.clear();
  } else {
    const InPlay play(document, world, names);
    refuse_unknown_fixtures(play);
    if (advise == Advise::yes)
      std::ranges::move(advise_on_file(play), std::back_inserter(world.warnings));
  }
  return {std::move(world), std::move(faults)};
}

Inspection read_with_level(const Document& document, LevelCache& levels,
                           Advise advise = Advise::no) {
  const LevelRequest request = read_level_request(document);
  return read_world(document, request.nav, advise,
                    [&](const PlanNavigation& plan) { return levels.get(request.source, plan); });
}

}  // namespace

std::filesystem::path default_cache_dir() {
  const auto folder = [](const char* variable) {
    const char* value = std::getenv(variable);
    return std::filesystem::path(value != nullptr ? value : "");
  };
  if (folder("XDG_CACHE_HOME").is_absolute()) return folder("XDG_CACHE_HOME") / "mobmind";
  if (folder("HOME").is_absolute()) return folder("HOME") / ".cache" / "mobmind";
  return {};
}

WorldLoader::WorldLoader(const Workers& workers, LoadOptions options)
    : levels_(std::make_unique<LevelCache>(workers, std::move(options))) {}

WorldLoader::~WorldLoader() = default;

LoadedWorld WorldLoader::load(const std::filesystem::path& file) {
  Inspection inspection = read_with_level(Document(file), *levels_);
  inspection.throw_faults();
  return std::move(inspection.world);
}

LoadedWorld WorldLoader::load_kept(const WorldTexts& texts,
                                   const std::filesystem::path& level_file) {
  return read_with_level(Document(texts, level_file), *levels_).world;
}

Inspection WorldLoader::inspect(const std::filesystem::path& file) {
  return read_with_level(Document(file), *levels_, Advise::yes);
}

void Inspection::throw_faults() const {
  std::string lines;
  for (const std::string& fault : faults) lines += (lines.empty() ? "" : "\n") + fault;
  if (!faults.empty()) throw InputError(lines);
}

ReloadedRules reload_rules(const std::filesystem::path& file, const LoadedWorld& loaded) {
  const Document document(file);
  const std::shared_ptr<const Rules> rules =
      load_kept_on(document.texts(), loaded.setup.level).setup.rules;
  // A new instance starts with the mobs and spawners that were first loaded.
  std::set<ArchetypeIndex> placed;
  for (const MobSetup& mob : loaded.setup.mobs) placed.insert(mob.archetype);
  for (const SpawnerSetup& spawner : loaded.setup.spawners) placed.insert(spawner.archetype);
  for (const ArchetypeIndex index : placed) {
    const Name name = loaded.setup.rules->archetypes[index].name;
    if (std::ranges::count(rules->archetypes, name, &Archetype::name) > 0) continue;
    throw InputError(file.string(), 0,
                     "the archetype " + quote(name.text()) +
                         " has gone, but is still in use; removing it needs a restart");
  }
  return {rules, document.files(), document.texts(),
          changes_of_layout(Document(loaded.texts).root(), document.root())};
}

std::shared_ptr<const Rules> read_kept_rules(const WorldTexts& texts, const Level& level) {
  Vocabulary names;
  return std::make_shared<const Rules>(read_rules(Document(texts), level.source(), names));
}

LoadedWorld load_kept_on(const WorldTexts& texts, const std::shared_ptr<const Level>& level) {
  const Document document(texts);
  const auto get_level = [&](const PlanNavigation& plan) {
    plan(level->source());
    return level;
  };
  return read_world(document, level->nav_spec(), Advise::no, get_level).world;
}

}  // namespace mobmind
