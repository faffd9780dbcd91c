#include <fstream>
#include <sstream>

#include "levels.h"
#include "support/files.h"

namespace mobmind::testing {
namespace {

LevelSource real_level(const std::string& file, const std::string& navmesh = "") {
  SourceSpec spec;
  spec.file = real_levels_dir() / file;
  if (!navmesh.empty()) spec.navmesh = real_levels_dir() / navmesh;
  return load_level_source(spec);
}

struct ListedRoute {
  Vec3 from{0};
  Vec3 to{0};
  float optimum = 0;
};

std::vector<ListedRoute> listed_routes(const std::string& map) {
  std::ifstream file(real_levels_dir() / (map + ".scen"));
  std::vector<ListedRoute> routes;
  for (std::string line; std::getline(file, line);) {
    std::istringstream in(line);
    std::string skip;
    ListedRoute r;
    if (in >> skip >> skip >> skip >> skip >> r.from.x >> r.from.z >> r.to.x >> r.to.z >>
        r.optimum) {
      routes.push_back({r.from + Vec3(0.5F, 0, 0.5F), r.to + Vec3(0.5F, 0, 0.5F), r.optimum});
    }
  }
  return routes;
}

std::vector<std::string> map_rows(const std::string& map) {
  std::ifstream file(real_levels_dir() / map);
  std::vector<std::string> rows;
  for (std::string line; std::getline(file, line);) rows.push_back(line);
  rows.erase(rows.begin(), rows.begin() + 4);
  return rows;
}

// Steps are shorter than the way through any corner of a wall that an agent's centre could graze.
bool stays_on_floor(const std::vector<std::string>& rows, const Route& path) {
  Vec3 at = path.start;
  for (const Waypoint& point : path.points) {
    const int steps = 1 + static_cast<int>(glm::distance(at, point.at) / 0.2F);
    const Vec3 step = (point.at - at) / static_cast<float>(steps);
    for (int i = 0; i <= steps; ++i) {
      const auto column = static_cast<std::size_t>(at.x + step.x * static_cast<float>(i));
      const auto row = static_cast<std::size_t>(at.z + step.z * static_cast<float>(i));
      if (rows[row][column] != '.' || point.at.y != 0) return false;
    }
    at = point.at;
  }
  return true;
}

void expect_short_routes(const std::string& map, std::size_t count) {
  const Level level(real_level(map), {}, two_workers());
  const std::vector<std::string> rows = map_rows(map);
  const std::vector<ListedRoute> routes = listed_routes(map);
  ASSERT_EQ(routes.size(), count);
  std::vector<double> ratios;
  std::uint32_t most_work = 0;
  for (const ListedRoute& listed : routes) {
    const Route path = route(level.navmesh(), listed.from, listed.to);
    ASSERT_EQ(path.status, PathStatus::complete);
    ASSERT_EQ(path.end(), listed.to);
    ASSERT_TRUE(stays_on_floor(rows, path));
    ASSERT_TRUE(can_be_walked(level.navmesh(), path));
    if (listed.optimum >= 10) ratios.push_back(path.length / listed.optimum);
    most_work = std::max(most_work, path.work);
  }
  const double mean =
      std::accumulate(ratios.begin(), ratios.end(), 0.0) / static_cast<double>(ratios.size());
  const double worst = *std::max_element(ratios.begin(), ratios.end());
  std::printf("%s: mean %.3f, worst %.3f, most work %u\n", map.c_str(), mean, worst, most_work);
  EXPECT_LE(mean, 0.97);
  EXPECT_LE(worst, 1.08);
  EXPECT_LE(most_work, 6000U);
}

TEST(RealLevels, EveryListedRouteIsCompleteShortAndOnTheFloor) {
  SKIP_WITHOUT_REAL_LEVELS();
  expect_short_routes("grid/arena.map", 160);
  expect_short_routes("grid/den520d.map", 888);
  expect_short_routes("grid/32room_000.map", 1900);
  expect_short_routes("grid/AcrosstheCape.map", 2940);
  expect_short_routes("grid/Berlin_0_1024.map", 3850);
}

TEST(RealLevels, ACachedStartFindsTheSamePathsWithTheSameWork) {
  SKIP_WITHOUT_REAL_LEVELS();
  const TempDir dir;
  const Level baked(real_level("grid/den520d.map"), {}, two_workers(), {dir.path()});
  const Level cached(real_level("grid/den520d.map"), {}, two_workers(), {dir.path()});
  ASSERT_TRUE(cached.navmesh().came_from_cache());
  for (const ListedRoute& listed : listed_routes("grid/den520d.map")) {
    const Route a = route(baked.navmesh(), listed.from, listed.to);
    const Route b = route(cached.navmesh(), listed.from, listed.to);
    ASSERT_EQ(a.length, b.length);
    ASSERT_EQ(a.work, b.work);
  }
}

TEST(RealLevels, HaveGroundWhosePathsCanBeWalked) {
  SKIP_WITHOUT_REAL_LEVELS();
  struct Case {
    const char* file;
    const char* navmesh;
    float least_area;
  };
  for (const Case& each : std::vector<Case>{
           {"recast/dungeon.obj", "", 1600},
           {"recast/dungeon.obj", "recast/all_tiles_navmesh.bin", 1400},
           {"recast/nav_test.obj", "", 1800},
           {"gltf/levels/zdm2.glb", "", 1100},
           {"gltf/levels/truck_town/town_model.gltf", "", 4e6},
           {"gltf/levels/pathfinding_level.glb", "gltf/levels/pathfinding_level.nav.glb", 40},
           {"tiled/manaworld/maps/009-1.tmx", "", 1200},
           {"tiled/melonjs/isometric.tmx", "", 300}}) {
    SCOPED_TRACE(each.file);
    const Level level(real_level(each.file, each.navmesh), {}, two_workers());
    const NavMesh& mesh = level.navmesh();
    EXPECT_GT(mesh.island_areas()[0], each.least_area);
    // Corners crowd where the level is intricate, and are the hardest places to start from.
    std::vector<Vec3> corners = corners_of(mesh);
    std::erase_if(corners, [](Vec3 at) { return !within(at, Vec3(0), 150); });
    Random random(1);
    for (int i = 0; i < 500; ++i) {
      const Route path =
          route(mesh, corners[random.below(corners.size())], corners[random.below(corners.size())]);
      ASSERT_NE(path.status, PathStatus::none);
      EXPECT_TRUE(can_be_walked(mesh, path));
    }
  }
}

TEST(RealLevels, PathsStayNearTheGround) {
  SKIP_WITHOUT_REAL_LEVELS();
  for (const char* file : {"gltf/levels/zdm2.glb", "recast/nav_test.obj"}) {
    const Level level(real_level(file), {}, two_workers());
    const NavMesh& mesh = level.navmesh();
    Random random(1);
    for (int i = 0; i < 300; ++i) {
      const Ground from = *mesh.random_ground(random);
      const Ground to = *mesh.random_ground(random, mesh.island_of(from));
      ASSERT_TRUE(stays_near_ground(level, route(mesh, from.at, to.at))) << file;
    }
  }
}

TEST(RealLevels, BakedGroundLiesOnTheSurface) {
  SKIP_WITHOUT_REAL_LEVELS();
  const Level level(real_level("recast/dungeon.obj"), {}, two_workers());
  Random random(1);
  float total = 0;
  for (int i = 0; i < 1000; ++i) {
    const Vec3 at = level.navmesh().random_ground(random, 0)->at;
    const auto surface = level.sight().first_obstacle(raised(at, 0.3F), raised(at, -0.3F), 1);
    ASSERT_TRUE(surface);
    total += std::abs(surface->at.y - at.y);
  }
  EXPECT_LT(total / 1000, 0.02F);
}

}  // namespace
}  // namespace mobmind::testing
