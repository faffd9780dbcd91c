#include "content/loading/level_advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "geometry/plan_grid.h"

namespace mobmind {

namespace {

constexpr float kSmallestLevel = 3;
constexpr float kLargestMesh = 2000;
constexpr float kTallestMesh = 300;
// Smaller islands are the tops of tables and crates.
constexpr float kSmallestRoom = 4;
constexpr float kSmallestShare = 0.01F;
constexpr std::size_t kMostRoomsNamed = 5;
// A mob on fewer square metres than this is more likely shut in than where the game is played.
constexpr float kSmallestMainArea = 50;

std::optional<std::string> advise_on_scale(const Level& level) {
  const Vec3 size = level.bounds().max - level.bounds().min;
  const float width = std::max(size.x, size.z);
  const bool is_mesh = level.source().tile_size == 0;
  const std::string measures =
      fmt::format("{:.4g} by {:.4g} m and {:.4g} m high", size.x, size.z, size.y);
  if (level.navmesh().walkable_area() <= 0) {
    if (advise_on_facing(level)) return std::nullopt;
    return "nothing is walkable; the level is " + measures + ", so check its `scale` and `up`";
  }
  if (width < kSmallestLevel)
    return "the level is only " + measures + "; is its `scale` too small?";
  if (is_mesh && (width > kLargestMesh || size.y > kTallestMesh)) {
    return "the level is " + measures +
           "; if it was made in centimetres, set `scale = 0.01`, "
           "and if it has a huge ground plane, set `bounds`";
  }
  if (is_mesh && size.y > 3 * std::min(size.x, size.z) && size.y > 10) {
    return "the level is " + measures + "; if it lies on its side, set `up = \"z\"`";
  }
  return std::nullopt;
}

std::vector<std::string> advise_on_rooms(const NavMesh& navmesh, const MainArea& main) {
  const std::span<const float> areas = navmesh.island_areas();
  const float least = std::max(kSmallestRoom, kSmallestShare * navmesh.walkable_area());
  std::map<std::uint32_t, Vec3> places;
  navmesh.for_each_polygon([&](std::span<const Vec3> corners, std::uint32_t island) {
    if (areas[island] < least || main.holds(island)) return;
    Vec3& place = places[island] = Vec3(0);
    for (const Vec3 corner : corners) place += corner / static_cast<float>(corners.size());
  });
  std::vector<std::string> advice;
  for (const auto& [island, at] : places) {
    if (advice.size() == kMostRoomsNamed) {
      advice.push_back(
          fmt::format("sealed areas that are not listed: {}", places.size() - advice.size()));
      break;
    }
    advice.push_back(fmt::format(
        "{:.0f} m² of ground at [{:.1f}, {:.1f}, {:.1f}] is sealed off from the main area{}",
        areas[island], at.x, at.y, at.z,
        main.is_guess() ? ", which is taken to be the largest" : ""));
  }
  return advice;
}

}  // namespace

MainArea::MainArea(const NavMesh& navmesh, std::span<const MobSetup> mobs,
                   std::span<const SpawnerSetup> spawners, std::span<const ScriptCommand> script) {
  std::map<std::uint32_t, std::size_t> mobs_on;
  const auto add_mobs = [&](Vec3 at, std::size_t count) {
    const std::optional<Ground> ground = navmesh.locate(at);
    if (ground && navmesh.island_areas()[navmesh.island_of(*ground)] >= kSmallestMainArea) {
      mobs_on[navmesh.island_of(*ground)] += count;
    }
  };
  const auto add_player = [&](const command::Player& player) {
    if (const auto ground = navmesh.locate(player.at)) islands_.insert(navmesh.island_of(*ground));
  };
  for (const ScriptCommand& entry : script) {
    if (const auto* player = std::get_if<command::Player>(&entry.command)) add_player(*player);
    if (const auto* batch = std::get_if<command::Players>(&entry.command))
      std::ranges::for_each(batch->players, add_player);
    if (const auto* spawn = std::get_if<command::Spawn>(&entry.command)) add_mobs(spawn->at, 1);
  }
  if (!islands_.empty()) return;
  for (const MobSetup& mob : mobs) add_mobs(mob.at, 1);
  for (const SpawnerSetup& spawner : spawners) {
    if (spawner.at) add_mobs(*spawner.at, spawner.count);
  }
  const auto busiest =
      std::ranges::max_element(mobs_on, {}, [](const auto& entry) { return entry.second; });
  is_guess_ = mobs_on.empty();
  islands_.insert(is_guess_ ? 0 : busiest->first);
}

std::optional<std::string> advise_on_facing(const Level& level) {
  constexpr std::size_t kMostSamples = 20'000;
  constexpr float kShareWorthTelling = 0.1F;
  const LevelSource& source = level.source();
  if (has_ready_navmesh(source)) return std::nullopt;
  const NavMesh& navmesh = level.navmesh();
  const float least_down = direction_of(level.nav_spec().max_slope).y;
  const std::size_t stride = source.mesh.triangles.size() / kMostSamples + 1;
  float lost = 0;
  float largest = 0;
  Vec3 example{0};
  for (std::size_t i = 0; i < source.mesh.triangles.size(); i += stride) {
    const Layer& layer = source.layers[source.mesh.layers[i]];
    const Triangle corners = triangle_of(source.mesh, i);
    const Vec3 normal = normal_of(corners);
    const Vec3 centre = (corners[0] + corners[1] + corners[2]) / 3.F;
    if (!layer.walkable || !layer.blocks_walking || -normal.y <= least_down * glm::length(normal))
      continue;
    if (source.clip && glm::clamp(centre, source.clip->min, source.clip->max) != centre) continue;
    // A ceiling, or the underside of a slab, has walkable ground below or above it.
    if (navmesh.locate(centre, 1 + navmesh.agent_radius(), kInfinity)) continue;
    lost -= normal.y / 2 * static_cast<float>(stride);
    if (-normal.y > largest) std::tie(largest, example) = std::pair(-normal.y, centre);
  }
  if (lost < std::max(kSmallestRoom, kShareWorthTelling * navmesh.walkable_area()))
    return std::nullopt;
  return fmt::format(
      "{:.0f} m² of flat ground faces down, as at [{:.1f}, {:.1f}, {:.1f}], and nobody can stand "
      "on it; flip its normals in the editor",
      lost, example.x, example.y, example.z);
}

std::vector<std::string> advise_on(const LoadedWorld& world) {
  const Level& level = *world.setup.level;
  std::vector<std::string> advice = advise_on_rooms(
      level.navmesh(),
      MainArea(level.navmesh(), world.setup.mobs, world.setup.spawners, world.script));
  if (const std::optional<std::string> scale = advise_on_scale(level))
    advice.insert(advice.begin(), *scale);
  for (std::string& line : advice) line.insert(0, level.source().name + ": ");
  return advice;
}

}  // namespace mobmind
