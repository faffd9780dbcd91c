#include <fmt/core.h>

#include <fstream>
#include <set>

#include "app/loading.h"
#include "app/log.h"
#include "app/output.h"
#include "content/json/json.h"
#include "content/loading/level_advice.h"
#include "core/text.h"
#include "geometry/picture.h"

namespace mobmind::app {

namespace {

struct CheckFlags {
  std::string file;
  bool json = false;
  std::string image;
  LoadFlags load;
};

struct Summary {
  std::string name;
  std::uint64_t triangles = 0;
  Vec3 min{0};
  Vec3 max{0};
  float walkable_area = 0;
  std::uint64_t areas = 0;
  std::vector<float> agent_radii;
  std::uint64_t archetypes = 0;
  std::uint64_t mobs = 0;
  std::uint64_t spawners = 0;
  std::uint64_t doors = 0;
  std::uint64_t lamps = 0;
  std::uint64_t things = 0;
  std::uint64_t links = 0;
  std::uint64_t script = 0;
  std::uint64_t expectations = 0;
  std::vector<std::string> warnings;
  MOBMIND_FIELDS(name, triangles, min, max, walkable_area, areas, agent_radii, archetypes, mobs,
                 spawners, doors, lamps, things, links, script, expectations, warnings)
};

Summary summarise(const LoadedWorld& world) {
  const WorldSetup& setup = world.setup;
  const Level& level = *setup.level;
  const LevelSource& source = level.source();
  // A saved navmesh has no source geometry.
  const Box& bounds = source.mesh.triangles.empty() ? level.bounds() : source.bounds;
  std::uint64_t mobs = setup.mobs.size();
  for (const SpawnerSetup& spawner : setup.spawners) mobs += spawner.count;
  return {.name = world.name,
          .triangles = source.mesh.triangles.size(),
          .min = bounds.min,
          .max = bounds.max,
          .walkable_area = level.navmesh().walkable_area(),
          .areas = level.navmesh().island_areas().size(),
          .agent_radii = level.nav_spec().agent_radii,
          .archetypes = static_cast<std::uint64_t>(
              std::ranges::count(setup.rules->archetypes, Name(), &Archetype::mode)),
          .mobs = mobs,
          .spawners = setup.spawners.size(),
          .doors = setup.doors.size(),
          .lamps = setup.lamps.size(),
          .things = setup.things.size(),
          .links = level.nav_spec().links.size(),
          .script = world.script.size(),
          .expectations = world.expectations.size(),
          .warnings = world.warnings};
}

std::string as_json(const Summary& summary) {
  std::string text;
  json::write(text, summary);
  return text + "\n";
}

std::string as_table(const Summary& summary) {
  std::string text;
  for_each_field(summary, [&]<class T>(std::string_view key, const T& value) {
    text += fmt::format("{:<15}", key);
    if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      text += std::to_string(value.size());
    } else {
      json::write(text, value);
    }
    text += '\n';
  });
  return text;
}

PictureOverlay overlay_of(const LoadedWorld& world) {
  PictureOverlay overlay{.title = world.name};
  const auto name_of_kind = [&](ArchetypeIndex index) {
    return std::string(world.setup.rules->archetypes[index].name.text());
  };
  std::set<std::string> drawn;
  const auto add_route = [&](const Route& route) {
    std::string key;
    json::write(key, route);
    if (route.stops.empty() || !drawn.insert(key).second) return;
    std::vector<Vec3>& points = overlay.routes.emplace_back().points;
    for (const RouteStop& stop : route.stops) points.push_back(stop.at);
    if (route.mode == RouteMode::loop) points.push_back(route.stops.front().at);
  };
  for (const MobSetup& mob : world.setup.mobs) {
    const std::string id = mob.id != kNoEntity ? fmt::format(" {}", mob.id) : "";
    overlay.mobs.push_back({name_of_kind(mob.archetype) + id, mob.at, mob.yaw});
    add_route(mob.route);
  }
  for (const SpawnerSetup& spawner : world.setup.spawners) {
    const std::string label = fmt::format("{} {}", spawner.count, name_of_kind(spawner.archetype));
    if (spawner.at) overlay.spawners.push_back({label, *spawner.at, spawner.radius});
    add_route(spawner.route);
  }
  return overlay;
}

void write_picture(const LoadedWorld& world, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  file << draw_level(*world.setup.level, overlay_of(world));
  file.close();
  if (!file)
    throw InputError(path, 0,
                     "cannot write the picture: " + std::generic_category().message(errno));
}

int check(const CheckFlags& flags) {
  // Also keeps a slip of the arguments from overwriting a level.
  const std::filesystem::path extension = std::filesystem::path(flags.image).extension();
  if (!flags.image.empty() && extension != ".svg" && extension != ".SVG") {
    throw InputError("--image: the picture is SVG, so " + quote(flags.image) + " must end in .svg");
  }
  const Workers workers(flags.load.threads);
  Inspection inspection = WorldLoader(workers, flags.load.load_options()).inspect(flags.file);
  LoadedWorld& world = inspection.world;
  for (std::string& advice : advise_on(world)) world.warnings.push_back(std::move(advice));
  log_warnings(world);
  if (!flags.image.empty()) write_picture(world, flags.image);
  inspection.throw_faults();
  print(flags.json ? as_json(summarise(world)) : as_table(summarise(world)));
  return kSuccess;
}

}  // namespace

Subcommand check_subcommand() {
  const auto flags = std::make_shared<CheckFlags>();
  return {"check", "Validate a world or a level, and say what it holds",
          flags->load.after({
              {"FILE", "A world file or a level file", &flags->file},
              {"--json", "Print one JSON object", &flags->json},
              {"--image", "Draw a plan of it into this SVG file", &flags->image},
          }),
          [flags] { return check(*flags); }};
}

}  // namespace mobmind::app
