#include <meshoptimizer.h>

#include "level_fixture.h"

namespace mobmind::testing {
namespace {

template <class Number>
std::string bytes_of(std::initializer_list<Number> numbers) {
  return {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(Number)};
}

// A floor of 3 by 2 m: four corners, six indices, and one point to swap in.
const std::string kBuffer = bytes_of<float>({0, 0, 0, 0, 0, 2, 3, 0, 2, 3, 0, 0}) +
                            bytes_of<std::uint16_t>({0, 1, 2, 0, 2, 3}) +
                            bytes_of<float>({3, 7, 2});

const std::string kScene = R"({"asset": {"version": "2.0"},
"nodes": [{"mesh": 0}],
"meshes": [{"name": "Slab", "primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
"materials": [{"name": "Pane"}],
"accessors": [
  {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
  {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"}],
"bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 24}],
"buffers": [{"uri": "the%20floor.bin", "byteLength": 72}]})";

std::string with_nodes(std::string_view nodes) { return replaced(kScene, R"({"mesh": 0})", nodes); }

std::string glb(std::string json) {
  json = replaced(json, R"("uri": "the%20floor.bin",)", "");
  json.append((4 - json.size() % 4) % 4, ' ');
  const auto size = static_cast<std::uint32_t>(json.size());
  return "glTF" + bytes_of<std::uint32_t>({2, 28 + size + 72, size}) + "JSON" + json +
         bytes_of<std::uint32_t>({72}) + "BIN" + '\0' + kBuffer;
}

class Gltf : public LevelFixture {
 protected:
  Gltf() { dir.write("the floor.bin", kBuffer); }

  LevelSource scene(std::string_view json) { return load("a.gltf", json); }
  auto refuses_change(std::string_view from, std::string_view to, std::string_view words) {
    return refuses("a.gltf", replaced(kScene, from, to), words);
  }
};

TEST_F(Gltf, ExternalEmbeddedAndBinaryBuffersAgree) {
  const LevelSource level = scene(kScene);
  EXPECT_EQ(floor_area(level), 6);
  EXPECT_TRUE(same_mesh(load("a.GLB", glb(kScene)), level));
  EXPECT_TRUE(same_mesh(scene("\xEF\xBB\xBF" + kScene), level));
  const char* embedded =
      "data:application/octet-stream;base64,"
      "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAABAAABAQAAAAAAAAABA"
      "AABAQAAAAAAAAAAAAAABAAIAAAACAAMAAABAQAAA4EAAAABA";
  EXPECT_TRUE(same_mesh(scene(replaced(kScene, "the%20floor.bin", embedded)), level));
}

TEST_F(Gltf, ChildrenMoveWithTheirParents) {
  const LevelSource level = scene(with_nodes(R"(
    {"children": [1], "translation": [10, 1, 0], "rotation": [0, 0.70710678, 0, 0.70710678]},
    {"mesh": 0, "matrix": [2,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,5,1]})"));
  EXPECT_TRUE(near(level.bounds, {15, 1, -6}, {17, 1, 0}));
}

TEST_F(Gltf, MirroredFloorsStillFaceUp) {
  EXPECT_EQ(floor_area(scene(with_nodes(R"({"mesh": 0, "scale": [-1, 1, 1]})"))), 6);
  EXPECT_EQ(floor_area(scene(with_nodes(
                R"({"children": [1], "scale": [1, 1, -1]}, {"mesh": 0, "scale": [-1, 1, 1]})"))),
            6);
}

TEST_F(Gltf, OnlyTheDefaultSceneIsRead) {
  const std::string two = with_nodes(R"({"mesh": 0}, {"mesh": 0, "translation": [0, 4, 0]})");
  const LevelSource level =
      scene(replaced(two, "{", R"({"scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1]}],)"));
  EXPECT_TRUE(near(level.bounds, {0, 4, 0}, {3, 4, 2}));
}

TEST_F(Gltf, FansAndStripsKeepTheirWinding) {
  EXPECT_EQ(floor_area(scene(replaced(kScene, R"("indices": 1)", R"("mode": 6)"))), 6);
  dir.write("the floor.bin", kBuffer.substr(0, 48) + bytes_of<std::uint16_t>({1, 2, 0, 3, 3, 3}) +
                                 kBuffer.substr(60));
  const LevelSource strip =
      scene(replaced(kScene, R"("indices": 1)", R"("indices": 1, "mode": 5)"));
  EXPECT_EQ(floor_area(strip), 6);
  EXPECT_EQ(strip.mesh.triangles.size(), 4);
}

TEST_F(Gltf, APrimitiveTakesItsOwnPartOfSharedVertices) {
  const LevelSource level =
      scene(replaced(kScene, R"("count": 6)", R"("count": 3, "byteOffset": 6)"));
  EXPECT_EQ(level.mesh.vertices, (std::vector<Vec3>{{0, 0, 0}, {3, 0, 2}, {3, 0, 0}}));
}

TEST_F(Gltf, SparseValuesReplaceTheirElements) {
  const std::string sparse = replaced(kScene, R"("count": 4)", R"("count": 4, "sparse": {"count": 1,
    "indices": {"bufferView": 1, "byteOffset": 4, "componentType": 5123},
    "values": {"bufferView": 1, "byteOffset": 12}})");
  EXPECT_EQ(scene(sparse).mesh.vertices,
            (std::vector<Vec3>{{0, 0, 0}, {0, 0, 2}, {3, 7, 2}, {3, 0, 0}}));
  EXPECT_TRUE(refuses("a.gltf", replaced(sparse, R"("count": 4)", R"("count": 2)"), "below 2"));
}

TEST_F(Gltf, QuantisedPositionsAreNormalised) {
  dir.write("the floor.bin", bytes_of<std::int16_t>({0, 0, 0, 0, 0, 32767, -32768, 0, 0}) +
                                 std::string(30, '\0') + kBuffer.substr(48));
  const LevelSource level = scene(replaced(kScene, "5126", R"(5122, "normalized": true)"));
  EXPECT_TRUE(near(level.bounds, {-1, 0, 0}, {0, 0, 1}));
}

TEST_F(Gltf, InstancesAreExpandedInsideTheirNode) {
  const LevelSource level = scene(with_nodes(R"({"mesh": 0, "scale": [2, 1, 1],
    "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}})"));
  EXPECT_EQ(level.mesh.triangles.size(), 8);
  EXPECT_TRUE(near(level.bounds, {0, 0, 0}, {12, 0, 4}));
}

TEST_F(Gltf, DracoMeshesAreDecodedInBothMethods) {
  for (const char* name : {"draco_edgebreaker.glb", "draco_sequential.glb"}) {
    spec.file = source_dir() / "tests/fuzz/levels/corpus/gltf" / name;
    const LevelSource level = load_level_source(spec);
    EXPECT_EQ(level.mesh.triangles.size(), 8);
    EXPECT_NEAR(floor_area(level), 4, 0.01);
  }
}

TEST_F(Gltf, DracoDataThatOutgrowsItsAccessorsIsNotDecoded) {
  const std::string json = replaced(kScene, R"("indices": 1)", R"("indices": 1, "extensions":
    {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}})");
  EXPECT_TRUE(refuses("a.gltf", json, "Draco data is damaged"));
  const std::string header =
      "DRACO" + bytes_of<std::uint8_t>({2, 2, 1, 0, 0, 0, 255, 255, 255, 127, 4});
  dir.write("the floor.bin", header + kBuffer);
  EXPECT_TRUE(refuses("has 268435455 triangles and 4 vertices, more than its accessors say"));
}

TEST_F(Gltf, PresetsLeaveItAloneButScaleApplies) {
  spec = {.preset = ExportPreset::unreal, .scale = 2};
  EXPECT_TRUE(near(scene(kScene).bounds, {0, 0, 0}, {6, 0, 4}));
}

TEST_F(Gltf, LayersComeFromAncestorMeshAndMaterialNames) {
  const std::string json =
      replaced(with_nodes(R"({"name": "Windows", "children": [1]}, {"mesh": 0})"),
               R"("indices": 1)", R"("indices": 1, "material": 0)");
  for (const char* pattern : {"window*", "slab", "PANE"}) {
    spec.layers = {{.name = "glass", .match = {pattern}}};
    EXPECT_EQ(scene(json).mesh.layers, (std::vector<std::uint8_t>{1, 1})) << pattern;
  }
}

TEST_F(Gltf, MarkersComeFromNamesAndExtrasAndAreNotGeometry) {
  const LevelSource level = scene(with_nodes(R"json({"name": "Door_01", "mesh": 0},
    {"name": "Mob:ghoul.001", "translation": [1, 0, 2], "rotation": [0, 0.70710678, 0, 0.70710678],
     "extras": {"id": "12", "route": "gate", "loot": "gold"}},
    {"name": "door:7", "children": [3], "extras": {"open": 1}}, {"mesh": 0, "translation": [0, 9, 0]},
    {"name": "mm_route_gate (2)", "translation": [0, 1, 0], "children": [5, 6]},
    {"translation": [1, 0, 0]}, {"translation": [4, 0, 0]},
    {"name": "Nest", "extras": {"mobmind": "spawner", "archetype": "cave_rat", "count": 5}},
    {"name": "link:", "translation": [1, 0, 0], "children": [9]}, {"translation": [0, 3, 0]})json"));
  EXPECT_EQ(level.mesh.triangles.size(), 2);
  ASSERT_EQ(level.markers.size(), 5);
  const Marker& mob = level.markers[0];
  EXPECT_EQ(mob.name, "ghoul");
  EXPECT_TRUE(near(mob.at, {1, 0, 2}));
  EXPECT_NEAR(mob.yaw, 90, 0.01);
  using Properties = std::map<std::string, MarkerValue>;
  EXPECT_EQ(mob.properties, (Properties{{"id", 12.0}, {"route", std::string("gate")}}));
  EXPECT_EQ(level.markers[1].properties, (Properties{{"id", 7.0}, {"open", true}}));
  EXPECT_TRUE(near(level.markers[1].box, {0, 8.95, 0}, {3, 9.05, 2}));
  EXPECT_EQ(level.markers[2].name, "gate");
  EXPECT_EQ(level.markers[2].points, (std::vector<Vec3>{{1, 1, 0}, {4, 1, 0}}));
  EXPECT_EQ(level.markers[3].kind, MarkerKind::spawner);
  EXPECT_EQ(level.markers[3].name, "cave_rat");
  EXPECT_EQ(level.markers[4].points, (std::vector<Vec3>{{1, 0, 0}, {1, 3, 0}}));
}

TEST_F(Gltf, AnIdTooLargeForADoubleIsNotRounded) {
  const LevelSource level = scene(with_nodes(R"({"mesh": 0}, {"name": "door:9007199254740993"})"));
  EXPECT_EQ(level.markers.at(0).properties.at("id"), MarkerValue(std::string("9007199254740993")));
}

TEST_F(Gltf, AMarkerThatCannotWorkIsNamed) {
  const auto refuses_node = [&](const std::string& node, std::string_view words) {
    return refuses("a.gltf", with_nodes(R"({"mesh": 0}, )" + node), words);
  };
  EXPECT_TRUE(refuses_node(R"({"name": "mob:"})", "a.gltf:2: node 1 \"mob:\": a mob needs"));
  EXPECT_TRUE(refuses_node(R"({"name": "route:a"})", "stops, but this has 0"));
  EXPECT_TRUE(refuses_node(R"({"extras": {"mobmind": "boss"}})", "must be one of mob, spawner"));
  EXPECT_TRUE(refuses_node(R"({"name": "lamp:", "extras": {"radius": "2,5"}})", "has a comma"));
}

TEST_F(Gltf, OnlyExtensionsThatChangeGeometryAreRefused) {
  const std::string json = replaced(kScene, "{", R"({"extensionsRequired": ["KHR_texture_basisu"],
    "images": [{"uri": "absent.ktx2"}],)");
  EXPECT_TRUE(scene(json).warnings.empty());
  EXPECT_TRUE(refuses("a.gltf", replaced(json, "KHR_texture_basisu", "EXT_mesh_unheard_of"),
                      "a.gltf:1: the required extension \"EXT_mesh_unheard_of\""));
}

TEST_F(Gltf, EveryIndexAndOffsetIsChecked) {
  EXPECT_TRUE(refuses_change(R"("count": 4)", R"("count": 5)",
                             "a.gltf:6: mesh 0 \"Slab\": accessor 0: its 5"));
  EXPECT_TRUE(refuses_change(R"("count": 4)", R"("count": 3)", "index 3 is past the 3 vertices"));
  EXPECT_TRUE(refuses_change(R"("count": 6)", R"("count": 5)", "whole triangles"));
  EXPECT_TRUE(refuses_change(R"("count": 4)", R"("count": -4)", "`count` is -4"));
  EXPECT_TRUE(refuses_change(R"("byteOffset": 48)", R"("byteOffset": 49)", "runs past its buffer"));
  EXPECT_TRUE(refuses_change(R"("mesh": 0)", R"("mesh": 1)", "none is number 1"));
  EXPECT_TRUE(
      refuses_change(R"("mesh": 0)", R"("mesh": 0, "scale": [1,5, 1, 1])", "needs 3 numbers"));
  EXPECT_TRUE(refuses_change("VEC3", "VEC2", "must be VEC3"));
  EXPECT_TRUE(refuses_change("5123", "5122", "must be unsigned"));
  EXPECT_TRUE(refuses_change("72", "73", "\"the%20floor.bin\" is cut short: 72 of 73"));
  EXPECT_TRUE(refuses_change("the%20floor", "absent", "\"absent.bin\": cannot open"));
  EXPECT_TRUE(refuses_change("the%20floor.bin", ".", "not a regular file"));
  EXPECT_TRUE(refuses_change("the%20floor", "file://floor", "only local files"));
  EXPECT_TRUE(refuses_change("2.0", "1.0", "export 2.0"));
}

TEST_F(Gltf, AFileCutAnywhereIsRefused) {
  for (const std::string& whole : {kScene, glb(kScene)}) {
    for (std::size_t size = 4; size < whole.size(); size += 7) {
      EXPECT_TRUE(refuses("a.glb", whole.substr(0, size), "cut short")) << size;
    }
  }
}

TEST_F(Gltf, LoopsDepthAndBulkAreRefusedBeforeDecoding) {
  EXPECT_TRUE(
      refuses("a.gltf", with_nodes(R"({"children": [1]}, {"children": [1]})"), "own ancestor"));
  std::string chain;
  for (int i = 1; i < 300; ++i) chain += R"({"children": [)" + std::to_string(i) + "]},";
  EXPECT_TRUE(refuses("a.gltf", with_nodes(chain + "{}"), "limit of 256 levels"));
  EXPECT_TRUE(refuses("a.gltf", std::string(100'000, '['), "limit of 256 levels"));
  EXPECT_TRUE(
      refuses_change(R"("count": 6)", R"("count": 60000003)", "limit of 20000000 triangles"));
}

TEST_F(Gltf, EveryWayToSaveOneRoomGivesThatRoom) {
  for (const char* name : {"plain.glb", "double-sided.glb", "hidden-node.gltf",
                           "quantised-draco.glb", "meshopt.glb"}) {
    SCOPED_TRACE(name);
    const LevelSource level = load_kept(name);
    EXPECT_NEAR(floor_area(level), 400, 0.05);
    EXPECT_TRUE(near(level.bounds, {0, 0, 0}, {20, 3, 20}, 0.005F));
    EXPECT_EQ(layer_hit(level, {5, 1, 5}, {15, 1, 5}), "default");
    EXPECT_EQ(layer_hit(level, {5, 1, 17}, {15, 1, 17}), "");
    EXPECT_TRUE(level.warnings.empty());
  }
}

TEST_F(Gltf, ATwoSidedSheetFacesUpHoweverItIsTurned) {
  const std::string turned =
      with_nodes(R"({"mesh": 0, "rotation": [1, 0, 0, 0]}, {"mesh": 0, "scale": [1, -1, 1]})");
  const std::string painted = replaced(turned, R"("indices": 1)", R"("indices": 1, "material": 0)");
  EXPECT_EQ(floor_area(scene(painted)), -12);
  EXPECT_EQ(floor_area(scene(replaced(painted, R"("Pane")", R"("Pane", "doubleSided": true)"))),
            12);
}

TEST_F(Gltf, TheUndersideOfATwoSidedSolidIsNoFloor) {
  const std::string json = R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0}]}],
"materials": [{"doubleSided": true}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
  {"bufferView": 0, "byteOffset": 48, "componentType": 5121, "count": 12, "type": "SCALAR"}],
"bufferViews": [{"buffer": 0, "byteLength": 60}], "buffers": [{"uri": "solid.bin", "byteLength": 60}]})";
  const std::string corners = bytes_of<float>({0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 1, 0});
  dir.write("solid.bin", corners + bytes_of<std::uint8_t>({0, 1, 2, 1, 3, 2, 0, 2, 3, 0, 3, 1}));
  EXPECT_EQ(floor_area(scene(json)), 0);
  // With its normals inside out, its top is what must be turned.
  dir.write("solid.bin", corners + bytes_of<std::uint8_t>({0, 2, 1, 1, 2, 3, 0, 3, 2, 0, 1, 3}));
  EXPECT_EQ(floor_area(scene(json)), 4);
}

TEST_F(Gltf, MorphTargetsApplyAtTheirDefaultWeights) {
  // The target is the mesh's own positions, so a weight of 1 doubles its sides.
  const std::string morphed =
      replaced(kScene, R"("indices": 1}])",
               R"("indices": 1, "targets": [{"POSITION": 0}]}], "weights": [1])");
  EXPECT_EQ(floor_area(scene(morphed)), 24);
  EXPECT_EQ(floor_area(scene(replaced(morphed, R"({"mesh": 0})",
                                      R"({"mesh": 0}, {"mesh": 0, "weights": [0]})"))),
            30);
}

TEST_F(Gltf, MeshoptFiltersAreUndoneAndFalseSizesRefused) {
  std::array<std::uint32_t, 12> filtered{};
  const std::array<float, 12> corners{0, 0, 0, 0, 0, 2, 3, 0, 2, 3, 0, 0};
  const std::array<unsigned, 6> indices{0, 1, 2, 0, 2, 3};
  for (std::size_t i = 0; i < corners.size(); ++i) {
    // The exponent is -1, in the top byte.
    filtered[i] = 0xFF000000U | static_cast<std::uint32_t>(2 * corners[i]);
  }
  std::array<unsigned char, 1024> packed{};
  const std::size_t first = meshopt_encodeVertexBuffer(packed.data(), 512, filtered.data(), 4, 12);
  const std::size_t second = meshopt_encodeIndexSequence(&packed[512], 512, indices.data(), 6);
  dir.write("packed.bin", {reinterpret_cast<const char*>(packed.data()), packed.size()});
  const std::string json = kScene.substr(0, kScene.find(R"("bufferViews")")) +
                           R"("extensionsRequired": ["EXT_meshopt_compression"],
"buffers": [{"uri": "packed.bin", "byteLength": 1024}, {"byteLength": 60}], "bufferViews": [
{"buffer": 1, "byteLength": 48, "extensions": {"EXT_meshopt_compression": {"buffer": 0, "mode": "ATTRIBUTES",
  "filter": "EXPONENTIAL", "count": 4, "byteStride": 12, "byteLength": )" +
                           std::to_string(first) + R"(}}},
{"buffer": 1, "byteLength": 12, "extensions": {"EXT_meshopt_compression": {"buffer": 0, "mode": "INDICES",
  "byteOffset": 512, "count": 6, "byteStride": 2, "byteLength": )" +
                           std::to_string(second) + "}}}]}";
  EXPECT_EQ(floor_area(scene(json)), 6);
  const auto refuses_packing = [&](const char* from, const char* to, const char* words) {
    return refuses("a.gltf", replaced(json, from, to), words);
  };
  EXPECT_TRUE(refuses_packing(R"("byteStride": 12)", R"("byteStride": 6)", "cannot hold"));
  EXPECT_TRUE(refuses_packing(R"(4, "byteStride")", R"(1e9, "byteStride")", "past the limit"));
  EXPECT_TRUE(refuses_packing(R"(4, "byteStride")", R"(400, "byteStride")",
                              "buffer view 0: the meshopt data is damaged"));
  EXPECT_TRUE(refuses_packing("EXPONENTIAL", "QUATERNION", "filter"));
}

TEST_F(Gltf, AMisspeltMarkerOrPropertyGetsAWarning) {
  const LevelSource level =
      scene(with_nodes(R"({"mesh": 0, "name": "Floor:1"}, {"name": "mm_spwaner_rat"},
    {"name": "spawner:rat", "extras": {"cuont": 3, "loot": "cheese"}}, {"extras": {"mobmnid": "mob:rat"}})"));
  ASSERT_EQ(level.warnings.size(), 3);
  EXPECT_TRUE(level.warnings[0].ends_with(R"(makes no marker; did you mean "spawner"?)"));
  EXPECT_TRUE(level.warnings[1].ends_with(R"("cuont" is ignored; did you mean "count"?)"));
  EXPECT_TRUE(level.warnings[2].ends_with(R"(did you mean "mobmind"?)"));
}

}  // namespace
}  // namespace mobmind::testing
