// Published files, against facts that other tools found in them.

#include <algorithm>

#include "level_fixture.h"

namespace mobmind::testing {
namespace {

LevelSource real(const std::string& name) {
  return load_level_source({.file = real_levels_dir() / name});
}

TEST(RealLevels, MeshesHaveTheirKnownTrianglesAndBounds) {
  SKIP_WITHOUT_REAL_LEVELS();
  const struct {
    const char* name;
    std::size_t triangles;
    Vec3 min;
    Vec3 max;
  } meshes[] = {
      {"recast/dungeon.obj", 10133, {-25.015, -0.003, -90.041}, {49.305, 40.177, 8.891}},
      {"recast/nav_test.obj", 1612, {-28.889, -4.87, -46.3}, {62.495, 17.011, 31.053}},
      {"gltf/levels/zdm2.glb", 58772, {-33.879, -11.968, -29.29}, {43.321, 23.984, 30.31}},
      {"gltf/levels/truck_town/town_model.gltf",
       30477,
       {-1024, -4.64, -1024},
       {1024, 17.756, 1024}},
      {"gltf/levels/pathfinding_level.glb", 1612, {-5.778, -0.234, -9.26}, {12.499, 4.143, 6.211}},
      {"gltf/levels/pathfinding_level.nav.glb",
       552,
       {-5.628, 0.166, -9.119},
       {12.342, 3.966, 6.061}},
      {"gltf/khronos/OrientationTest.glb", 524, Vec3(-5.331), Vec3(5.331)},
      {"gltf/khronos/SimpleSparseAccessor.gltf", 12, {0, 0, 0}, {6, 4, 0}},
      {"gltf/khronos/BoxInterleaved.glb", 12, Vec3(-0.5), Vec3(0.5)},
      {"gltf/khronos/Box.gltf", 12, Vec3(-0.5), Vec3(0.5)},
      {"gltf/khronos/draco/Box.gltf", 12, Vec3(-0.5), Vec3(0.5)}};
  for (const auto& mesh : meshes) {
    SCOPED_TRACE(mesh.name);
    const LevelSource level = real(mesh.name);
    EXPECT_EQ(level.mesh.triangles.size(), mesh.triangles);
    EXPECT_TRUE(near(level.bounds, mesh.min, mesh.max));
    EXPECT_TRUE(level.warnings.empty() && level.markers.empty());
  }
  EXPECT_EQ(real("gltf/khronos/SimpleInstancing.glb").mesh.triangles.size(), 12 * 125);
}

TEST(RealLevels, GridsAndTileMapsHaveTheirKnownFloor) {
  SKIP_WITHOUT_REAL_LEVELS();
  for (const auto& [name, cells] : {std::pair{"grid/arena.map", 2054},
                                    {"grid/den520d.map", 28178},
                                    {"grid/32room_000.map", 240671},
                                    {"grid/AcrosstheCape.map", 392287},
                                    {"grid/Berlin_0_1024.map", 794748},
                                    {"tiled/manaworld/maps/009-1.tmx", 117 * 75 - 7377},
                                    {"tiled/tuxemon/tuxemon-town.tmx", 909},
                                    {"tiled/rs-tiled/tiled_csv.tmx", 161},
                                    {"tiled/rs-tiled/tiled_base64_zlib_infinite.tmx", 2304}}) {
    EXPECT_EQ(floor_area(real(name)), cells) << name;
  }
}

TEST(RealLevels, FiveEncodingsOfOneMapAgree) {
  SKIP_WITHOUT_REAL_LEVELS();
  const LevelSource csv = real("tiled/rs-tiled/tiled_csv.tmx");
  for (const std::string encoding : {"gzip", "zlib", "zstandard", "external"}) {
    EXPECT_TRUE(same_mesh(real("tiled/rs-tiled/tiled_base64_" + encoding + ".tmx"), csv));
  }
}

TEST(RealLevels, MarkedMapsHaveWallsButNoMarkersOrWarnings) {
  SKIP_WITHOUT_REAL_LEVELS();
  for (const std::string name :
       {"manaworld/maps/009-1.tmx", "tuxemon/tuxemon-town.tmx", "melonjs/isometric.tmx",
        "melonjs/map1.json", "shapes/simple-map-collision-mapped.tmx"}) {
    const LevelSource level = real("tiled/" + name);
    EXPECT_EQ(level.bounds.max.y, 3) << name;
    EXPECT_TRUE(level.warnings.empty() && level.markers.empty()) << name;
  }
  const std::string isometric = picture(real("tiled/melonjs/isometric.tmx"));
  EXPECT_EQ(std::count(isometric.begin(), isometric.end(), '#'), 6);
  EXPECT_EQ(isometric[2 * 21 + 8], '#');
}

TEST(RealLevels, ASavedNavmeshIsALevelByItself) {
  SKIP_WITHOUT_REAL_LEVELS();
  const LevelSource level = real("recast/all_tiles_navmesh.bin");
  EXPECT_EQ(level.saved_navmesh.size(), 32460);
  EXPECT_TRUE(level.mesh.triangles.empty());
}

}  // namespace
}  // namespace mobmind::testing
