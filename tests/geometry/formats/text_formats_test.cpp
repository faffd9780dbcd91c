#include <sys/stat.h>

#include <cmath>
#include <random>

#include "level_fixture.h"

namespace mobmind::testing {
namespace {

using Grid = LevelFixture;
using Obj = LevelFixture;
using LevelFile = LevelFixture;

const std::string kMap = "type octile\nheight 2\nwidth 4\nmap\n.GSW\n@OT.\n";
const std::string kCorners = "v 0 0 0\nv 0 0 2\nv 3 0 2\nv 3 0 0\n";
const std::string kFloor = kCorners + "f 1 2 3 4\n";

std::string with_line_ends(std::string_view text, std::string_view end) {
  std::string result;
  for (const char& c : text) result += c == '\n' ? end : std::string_view(&c, 1);
  return result;
}

TEST_F(Grid, CellsLieWhereTheirColumnAndRowSay) {
  const LevelSource level = load("a.map", kMap);
  EXPECT_EQ(picture(level), "... /###./");
  EXPECT_TRUE(near(level.bounds, {0, 0, 0}, {4, 3, 2}));
  EXPECT_EQ(floor_area(level), 4);
  EXPECT_EQ(level.tile_size, 1);
}

TEST_F(Grid, WaterLetsSightThroughAndIsWithinTheBounds) {
  spec.rows = ".W.W";
  const LevelSource level = load_level_source(spec);
  EXPECT_EQ(layer_hit(level, {0.5, 1.6, 0.5}, {2.5, 1.6, 0.5}), "");
  EXPECT_EQ(level.bounds.max.x, 4);
}

TEST_F(Grid, WallsBlockAtTouchingCornersAndInside) {
  spec.rows = ".@@@\n@.@@\n";
  const LevelSource level = load_level_source(spec);
  EXPECT_EQ(layer_hit(level, {0.5, 1.6, 0.5}, {1.5, 1.6, 1.5}), "walls");
  EXPECT_EQ(layer_hit(level, {2.5, 1.6, 0.5}, {3.5, 1.6, 0.5}), "walls");
  EXPECT_EQ(layer_hit(level, {0.5, 3.1, 0.5}, {3.5, 3.1, 0.5}), "");
}

TEST_F(Grid, MergingKeepsEveryCellOfRandomGrids) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    std::string expected;
    spec.rows.clear();
    for (int cell = 0; cell < 8 * 7; ++cell) {
      const std::size_t kind = cell % 8 == 7 ? 5 : random() % 5;
      spec.rows += "..@@W\n"[kind];
      expected += "..## /"[kind];
    }
    const LevelSource level = load_level_source(spec);
    EXPECT_EQ(picture(level), expected) << "seed " << seed;
    EXPECT_EQ(floor_area(level), std::count(expected.begin(), expected.end(), '.'));
  }
}

TEST_F(Grid, OpenGroundIsTwoTriangles) {
  for (int row = 0; row < 50; ++row) spec.rows += std::string(50, '.') + "\n";
  EXPECT_EQ(load_level_source(spec).mesh.triangles.size(), 2);
}

TEST_F(Grid, ScaleWidensCellsButNotWalls) {
  spec.scale = 0.5F;
  const LevelSource level = load("a.map", kMap);
  EXPECT_TRUE(near(level.bounds, {0, 0, 0}, {2, 3, 1}));
  EXPECT_EQ(level.tile_size, 0.5F);
}

TEST_F(Grid, RowsMayBeIndentedAndErrorsNameTheWorldFilesLine) {
  spec = {.rows = "\n  .@\n\t..\n  ", .rows_file = "world.toml", .rows_line = 10};
  EXPECT_EQ(picture(load_level_source(spec)), ".#/../");
  spec.rows = "\n  .@\n  .é\n";
  EXPECT_TRUE(refuses("world.toml:12: unknown cell \"é\" in column 2"));
  spec.rows = "..\n...\n";
  EXPECT_TRUE(refuses("world.toml:11: this row has 3 cells, but the grid is 2 wide"));
  spec.rows = " \n";
  EXPECT_TRUE(refuses("no rows"));
}

TEST_F(Grid, BrokenMapsAreRefused) {
  EXPECT_TRUE(refuses("a.map", replaced(kMap, "@OT.\n", ""), "a.map:5: the file is cut short"));
  EXPECT_TRUE(refuses("a.map", kMap + "....\n", "a.map:7: there are more rows"));
  EXPECT_TRUE(refuses("a.map", replaced(kMap, "4", "4097"), "a.map:3: width 4097 is outside"));
  EXPECT_TRUE(refuses("a.map", "{\n\"classname\" \"worldspawn\"", "a.map:1: this is a Quake map"));
}

TEST_F(LevelFile, HowTextWasSavedMakesNoDifference) {
  for (const auto& [extension, text] : {std::pair{"MAP", kMap}, std::pair{"Obj", kFloor}}) {
    const std::string name = std::string("höhle 洞.") + extension;
    const LevelSource clean = load(name, text);
    std::string utf16 = "\xFF\xFE";
    for (const char c : text) utf16 += {c, '\0'};
    for (const std::string& saved :
         {"\xEF\xBB\xBF" + text, with_line_ends(text, "\r\n"), with_line_ends(text, "\r"),
          with_line_ends(text, " \t\n\n"), replaced(text, " ", "\t"),
          text.substr(0, text.size() - 1), utf16}) {
      EXPECT_TRUE(same_mesh(load(name, saved), clean)) << saved;
    }
  }
}

TEST_F(LevelFile, WhatIsNotALevelIsRefusedByName) {
  EXPECT_TRUE(refuses("a.fbx", "x", "a.fbx: the extension \".fbx\" is not"));
  EXPECT_TRUE(refuses("a.obj", "", "a.obj: the file is empty"));
  EXPECT_TRUE(refuses("a.glb", "version https://git-lfs.example/spec/v1\n", "Git LFS pointer"));
  EXPECT_TRUE(refuses("a.bin", "data", "lacks the MSET header"));
  spec.file = dir.path() / "absent.obj";
  EXPECT_TRUE(refuses("absent.obj: cannot open"));
  ASSERT_EQ(mkfifo(spec.file.c_str(), 0600), 0);
  EXPECT_TRUE(refuses("not a regular file"));
  EXPECT_TRUE(is_level_file("A.TMX"));
  EXPECT_FALSE(is_level_file("a.toml"));
}

TEST_F(LevelFile, AnOversizedFileIsRefusedUnread) {
  spec.file = dir.write("a.obj", kFloor);
  std::filesystem::resize_file(spec.file, (std::size_t{1} << 30) + 1);
  EXPECT_TRUE(refuses("over the limit of 1073741824"));
}

TEST_F(LevelFile, AReadyNavmeshIsSavedBytesOrScaledTriangles) {
  spec.navmesh = dir.write("nav.bin", "TESM1234");
  EXPECT_EQ(load("a.obj", kFloor).saved_navmesh.size(), 8);

  spec.scale = 2;
  spec.navmesh = dir.write("nav.obj", kCorners + "f 1 2 3\n");
  const LevelSource level = load("a.obj", kFloor);
  EXPECT_TRUE(level.saved_navmesh.empty());
  ASSERT_EQ(level.navmesh_triangles.triangles.size(), 1);
  EXPECT_TRUE(near(level.navmesh_triangles.vertices[2], {6, 0, 4}));
  EXPECT_EQ(level.navmesh_name, spec.navmesh);

  spec.navmesh = dir.write("nav.map", kMap);
  EXPECT_TRUE(refuses("nav.map: a ready navmesh must be"));
}

TEST_F(Obj, EveryWayToWriteAFaceAgrees) {
  const LevelSource clean = load("a.obj", kFloor);
  EXPECT_EQ(floor_area(clean), 6);
  for (const std::string& text :
       {kCorners + "f -4 -3 -2 -1\nv 9 9 9\n", kCorners + "f 1/1 2//1 3/1/1 4 # floor\n",
        "mtllib absent.mtl\nusemtl stone\n" + kFloor, kCorners + "f 1 2 \\\n 3 4\n",
        "f 1 2 3 4\n" + kCorners, replaced(kFloor, "3 0 2", "+3.0 -0 0.2E1 1 0.5 0")}) {
    const LevelSource level = load("a.obj", text);
    EXPECT_TRUE(same_mesh(level, clean)) << text;
    EXPECT_TRUE(level.warnings.empty()) << text;
  }
}

TEST_F(Obj, ConcaveFacesKeepTheirShapeFromAnyFirstCornerAndFarAway) {
  const int u_shape[8][2] = {{0, 0}, {0, 2}, {3, 2}, {3, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 0}};
  for (const int away : {0, 100'000}) {
    for (int first = 0; first < 8; ++first) {
      std::string text;
      for (int i = 0; i < 8; ++i) {
        const int* corner = u_shape[(first + i) % 8];
        text += "v " + std::to_string(away + corner[0]) + " 0 " + std::to_string(corner[1]) + "\n";
      }
      const LevelSource level = load("a.obj", text + "f 1 2 3 4 5 6 7 8\n");
      EXPECT_EQ(picture(level), ". ./.../") << first;
      EXPECT_EQ(level.mesh.triangles.size(), 6);
    }
  }
}

TEST_F(Obj, NoTriangleOfARandomStarIsTurnedOver) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    std::string text;
    std::string face = "f";
    for (int i = 0; i < 24; ++i) {
      const Vec2 at = direction_of(15.F * i) * static_cast<float>(1 + random() % 9);
      text += "v " + std::to_string(at.x) + " 0 " + std::to_string(at.y) + "\n";
      face += " " + std::to_string(i + 1);
    }
    const Mesh mesh = load("a.obj", text + face).mesh;
    for (const auto& [a, b, c] : mesh.triangles) {
      const std::vector<Vec3>& v = mesh.vertices;
      EXPECT_GT(glm::cross(v[b] - v[a], v[c] - v[a]).y, -1e-4F) << "seed " << seed;
    }
  }
}

TEST_F(Obj, DegenerateTrianglesAreCounted) {
  EXPECT_EQ(load("a.obj", kFloor + "f 1 1 1\nf 1 2 2 1\n").mesh.triangles.size(), 5);
}

TEST_F(Obj, FaultsNameTheirLine) {
  EXPECT_TRUE(refuses("a.obj", replaced(kFloor, "3 0 2", "3,5 0 2"),
                      "a.obj:3: the vertex's x \"3,5\" has a comma"));
  EXPECT_TRUE(refuses("a.obj", replaced(kFloor, "3 0 2", "3 nan 2"), "a.obj:3: the vertex's y"));
  EXPECT_TRUE(refuses("a.obj", kFloor + "v 1 2", "a.obj:6: the vertex's z is missing"));
  EXPECT_TRUE(refuses("a.obj", kFloor + "f 1 2", "a.obj:6: a face needs 3 corners"));
  EXPECT_TRUE(refuses("a.obj", kFloor + "f 1 2 5", "a.obj:6: the face names vertex 5"));
  EXPECT_TRUE(refuses("a.obj", kFloor + "f 0 1 2", "names vertex 0"));
  EXPECT_TRUE(refuses("a.obj", kFloor + "f 1 2 -5", "names vertex -5"));
  EXPECT_TRUE(refuses("a.obj", kFloor + "surf 0 1", "not supported"));
  EXPECT_TRUE(refuses("a.obj", kCorners, "a.obj: there are no faces"));
}

TEST_F(Obj, AHugeExtentIsRefusedUnlessClipped) {
  const std::string plane = replaced(kFloor, "3 0 2", "100000 0 2");
  EXPECT_TRUE(refuses("a.obj", plane, "100000 m across"));
  spec.bounds = Box{{0, -1, 0}, {10, 1, 10}};
  EXPECT_TRUE(near(load("a.obj", plane).clip.value(), {0, -1, 0}, {10, 1, 10}));
  EXPECT_TRUE(refuses("a.obj", replaced(kFloor, "3 0 2", "1e30 0 2"), "a.obj:3: a point lies"));
}

TEST_F(Obj, AxesAndPresetsKeepFloorsFacingUp) {
  spec.up = UpAxis::z;
  LevelSource level = load("a.obj", "v 0 0 1\nv 3 0 1\nv 3 2 1\nv 0 2 1\nf 1 2 3 4\n");
  EXPECT_TRUE(near(level.bounds, {0, 1, -2}, {3, 1, 0}));
  EXPECT_EQ(floor_area(level), 6);

  spec = {.preset = ExportPreset::unity};
  level = load("a.obj", kFloor);
  EXPECT_TRUE(near(level.bounds, {-3, 0, 0}, {0, 0, 2}));
  EXPECT_EQ(floor_area(level), 6);

  spec = {.preset = ExportPreset::unreal, .scale = 10};
  EXPECT_TRUE(near(load("a.obj", kFloor).bounds, {0, 0, 0}, {0.3, 0, 0.2}));

  spec = {.preset = ExportPreset::unreal, .up = UpAxis::z};
  level = load("a.obj", "v 0 0 100\nv 0 200 100\nv 300 200 100\nv 300 0 100\nf 1 2 3 4\n");
  EXPECT_TRUE(near(level.bounds, {0, 1, 0}, {3, 1, 2}));
  EXPECT_EQ(floor_area(level), 6);
}

TEST_F(Obj, LayersComeFromObjectGroupAndMaterialNames) {
  spec.layers = {
      {.name = "glass", .match = {"win*w", "*PANE*"}}, {.name = "smoke"}, {.name = "ice"}};
  std::string text = kCorners;
  for (const char* names : {"o Hall", "o Window.001", "o Windows", "g big smoke", "usemtl a_pane_b",
                            "o Hall\nusemtl stone"}) {
    text += std::string(names) + "\nf 1 2 3\n";
  }
  const LevelSource level = load("a.obj", text);
  EXPECT_EQ(level.mesh.layers, (std::vector<std::uint8_t>{0, 1, 0, 2, 1, 0}));
  ASSERT_EQ(level.warnings.size(), 1);
  EXPECT_TRUE(level.warnings[0].ends_with("layer \"ice\" matches no name in the level"));
}

using OtherFormats = LevelFixture;

TEST_F(OtherFormats, AreNamedWithWhatToExportInstead) {
  const char* ldtk = R"({"__header__": {"app": "LDtk"}, "jsonVersion": "1.5.3", "levels": []})";
  for (const char* name : {"a.ldtk", "a.ldtkl", "a.json"})
    EXPECT_TRUE(refuses(name, ldtk, "this is an LDtk project"));
  for (const char* start : {"", "// Game: Quake\n", "Version 2\n"}) {
    EXPECT_TRUE(refuses("a.map", start + std::string("{\n\"classname\" \"worldspawn\"\n}\n"),
                        "a.map:1: this is a Quake map"));
  }
  EXPECT_TRUE(refuses("a.bin", "TEST and its layers", "a.bin: this is a Detour tile cache"));
  spec.navmesh = std::exchange(spec.file, {});
  EXPECT_TRUE(refuses("a.bin: this is a Detour tile cache"));
}

TEST_F(OtherFormats, ACommentOrNameInLatin1StillLoads) {
  EXPECT_EQ(
      floor_area(load("a.obj", "# caf\xE9\no B\xFChne\nv 0 0 0\nv 0 0 2\nv 2 0 0\nf 1 2 3\n")), 2);
}

}  // namespace
}  // namespace mobmind::testing
