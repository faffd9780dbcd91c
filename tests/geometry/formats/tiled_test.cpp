#include "level_fixture.h"

namespace mobmind::testing {
namespace {

// Tile 1 is plain, 2 collides, and 3 is solid in the left half of its top quarter.
const std::string kTiles = R"(
<tile id="1"><properties><property name="collides" type="bool" value="true"/></properties></tile>
<tile id="2"><objectgroup><object x="0" y="0" width="8" height="4"/></objectgroup></tile>)";
const std::string kTileset =
    R"(<tileset firstgid="1" tilewidth="16" tileheight="16">)" + kTiles + "</tileset>";

std::string map_of(const std::string& content) {
  return R"(<map orientation="orthogonal" width="3" height="2" tilewidth="16" tileheight="16">)" +
         content + "</map>";
}

std::string layer(const std::string& name, const std::string& data,
                  const std::string& encoding = R"(encoding="csv")") {
  return "<layer name=\"" + name + R"(" width="3" height="2"><data )" + encoding + ">" + data +
         "</data></layer>";
}

std::string objects(const std::string& name, const std::string& content) {
  return "<objectgroup name=\"" + name + "\">" + content + "</objectgroup>";
}

std::string packed(const std::string& compression, const std::string& data) {
  return map_of(layer("Ground", data, R"(encoding="base64" compression=")" + compression + "\""));
}

// Each holds the tiles 1,0,1,1,1,0.
const std::string kZlib = "eJxjZIAARiQMAgAAVAAF";
const std::string kZstd = "KLUv/QRYfQAAOAEAAQAAAAACADsjBoAF5cPNxg==";

const std::string kJson = R"({"type": "map", "orientation": "orthogonal", "width": 3, "height": 2,
"tilewidth": 16, "tileheight": 16, "layers": [
{"type": "tilelayer", "name": "Ground", "width": 3, "height": 2, "data": [1,0,1,1,1,0]}]})";

class Tiled : public LevelFixture {
 protected:
  LevelSource map(const std::string& content) { return load("a.tmx", map_of(content)); }
};

Box wall_bounds(const LevelSource& level) {
  Box box{Vec3(1e9), Vec3(-1e9)};
  for (const Vec3 vertex : level.mesh.vertices) {
    if (vertex.y > 0) box = {glm::min(box.min, lifted(flat(vertex))), glm::max(box.max, vertex)};
  }
  return box;
}

TEST_F(Tiled, AnUnmarkedMapIsGroundWhereTilesAreSetAndWarns) {
  const LevelSource level = map(layer("Ground", "1,0,1,\n1,1,0"));
  EXPECT_EQ(picture(level), ". ./.. /");
  ASSERT_EQ(level.warnings.size(), 1);
  EXPECT_NE(level.warnings[0].find("no collision is marked"), std::string::npos);
}

TEST_F(Tiled, EveryEncodingAgrees) {
  const std::string one = R"(<tile gid="1"/>)";
  for (const std::string& text :
       {packed("", "\r\n AQAAAAAAAAABAAAAAQAAAAEAAAAAAAAA\r\n"), packed("zlib", kZlib),
        packed("zstd", kZstd), packed("gzip", "H4sIAAAAAAACA2NkgABGJAwCAGdyg9sYAAAA"),
        map_of(layer("Ground", one + "<tile/>" + one + one + one + "<tile/>", "")), kJson,
        replaced(kJson, "[1,0,1,1,1,0]",
                 "\"" + kZlib + R"(", "encoding": "base64", "compression": "zlib")")}) {
    EXPECT_EQ(picture(load("a.json", "\xEF\xBB\xBF" + text)), ". ./.. /") << text;
  }
}

TEST_F(Tiled, ALayerNamedForCollisionIsWallsAndTheRestIsFloor) {
  for (const char* name : {"Collision", "map_COLLISIONS 2", "tileColliders", "solid", "Walls"}) {
    const LevelSource level = map(layer(name, "0,1,0,0,0,2147483649"));
    EXPECT_EQ(picture(level), ".#./..#/") << name;
    EXPECT_EQ(floor_area(level), 4);
    EXPECT_EQ(level.tile_size, 1);
    EXPECT_TRUE(level.warnings.empty());
  }
  for (const char* name : {"NoCollision", "non-colliding", "Solid colour"}) {
    EXPECT_EQ(picture(map(layer(name, "0,1,0,0,0,1"))), " . /  ./") << name;
  }
  EXPECT_EQ(picture(map(layer("Walls", "1,1,1,0,0,0") + layer("Collision", "1,0,0,0,0,0"))),
            "#../.../");
}

TEST_F(Tiled, AGroupPassesCollisionToItsLayers) {
  const std::string group = R"(<group name="Collision"><group>)" + layer("Rocks", "1,0,0,0,0,0");
  EXPECT_EQ(picture(map(group + "</group></group>" + layer("Ground", "1,1,1,1,1,1"))), "#../.../");
}

TEST_F(Tiled, ATilePropertyMarksCollisionInAnyFormOfTileset) {
  dir.write("tiles é.tsx", "<tileset>" + kTiles + "</tileset>");
  dir.write("a.tsj",
            R"({"tiles": [{"id": 1, "properties": [{"name": "Walkable", "value": false}]}]})");
  dir.write("old.json", R"({"tileproperties": {"1": {"collides": "true"}}})");
  EXPECT_EQ(picture(map(kTileset + layer("World", "1,2,1,0,1,1073741826"))), ".#./..#/");
  for (const std::string source : {".\\tiles é.tsx", "a.tsj", "old.json"}) {
    const std::string tileset = R"(<tileset firstgid="11" source=")" + source + "\"/>";
    EXPECT_EQ(picture(map(tileset + layer("World", "2,12,11,0,0,0"))), ".#./.../") << source;
  }
}

TEST_F(Tiled, ATilesShapesFlipWithIt) {
  const auto flipped = [&](std::uint32_t flips) {
    const std::string id = std::to_string(flips << 29 | 3);
    return wall_bounds(map(kTileset + layer("World", "0," + id + ",0,0,0,0")));
  };
  EXPECT_TRUE(near(flipped(0), {1, 0, 0}, {1.5, 3, 0.25}));
  EXPECT_TRUE(near(flipped(0b100), {1.5, 0, 0}, {2, 3, 0.25}));
  EXPECT_TRUE(near(flipped(0b010), {1, 0, 0.75}, {1.5, 3, 1}));
  EXPECT_TRUE(near(flipped(0b001), {1, 0, 0}, {1.25, 3, 0.5}));
  EXPECT_TRUE(near(flipped(0b101), {1.75, 0, 0}, {2, 3, 0.5}));
}

TEST_F(Tiled, ObjectsOfACollisionLayerStandWhereTheyAreDrawn) {
  const auto drawn = [&](const std::string& object) {
    return wall_bounds(map(kTileset + objects("Collision", "<object " + object + "</object>")));
  };
  EXPECT_TRUE(near(drawn(R"(x="16" y="0" width="16" height="32">)"), {1, 0, 0}, {2, 3, 2}));
  EXPECT_TRUE(
      near(drawn(R"(x="16" width="16" height="8" rotation="90">)"), {0.5, 0, 0}, {1, 3, 1}));
  EXPECT_TRUE(near(drawn(R"(width="32" height="16"><ellipse/>)"), {0, 0, 0}, {2, 3, 1}));
  EXPECT_TRUE(
      near(drawn(R"(x="8" y="8"><polyline points="0,0 16,0"/>)"), {0.5, 0, 0.5}, {1.5, 3, 0.5}));
  EXPECT_TRUE(near(drawn(R"(gid="1" y="32" width="16" height="16">)"), {0, 0, 1}, {1, 3, 2}));
  EXPECT_TRUE(near(drawn(R"(gid="3" y="32" width="32" height="32">)"), {0, 0, 0}, {1, 3, 0.5}));
}

TEST_F(Tiled, APolygonIsSolidWithNoHeadroomInside) {
  const LevelSource level = map(objects(
      "Collision", R"(<object><polygon points="0,0 47,0 47,31 33,31 33,15 0,15"/></object>)"));
  EXPECT_EQ(picture(level), "###/..#/");
  EXPECT_EQ(layer_hit(level, {2.5, 0.1, 0.5}, {2.5, 1, 0.5}), "walls");
  EXPECT_EQ(level.tile_size, 0);
}

TEST_F(Tiled, TheWorldFileCanNameCollisionInstead) {
  const std::string content = kTileset + layer("Fences", "1,0,0,0,0,0") +
                              layer("Collision", "0,1,0,0,0,0") + layer("World", "0,0,2,3,0,0");
  spec.collision = {"fences"};
  EXPECT_EQ(picture(map(content)), "#../.../");
  spec.collision = {"Fences", "collides"};
  EXPECT_EQ(picture(map(content)), "#.#/.../");
  spec.collision = {"fence"};
  EXPECT_TRUE(refuses("no such layer, property or class; its layers are \"Fences\" \"Collision\""));
}

TEST_F(Tiled, WaterAndSmokeStandOnTheWorldFilesLayers) {
  spec.layers = {{.name = "water", .blocks_sight = false},
                 {.name = "smoke", .blocks_walking = false},
                 {.name = "ground"}};
  const LevelSource level = map(layer("Ground", "1,1,1,1,1,1") + layer("Water", "1,0,0,0,0,0") +
                                layer("Smoke", "0,0,1,0,0,0"));
  EXPECT_EQ(layer_hit(level, {1.5, 1, 0.5}, {0.5, 1, 0.5}), "water");
  EXPECT_EQ(layer_hit(level, {1.5, 1, 0.5}, {2.5, 1, 0.5}), "smoke");
  EXPECT_EQ(floor_area(level), 5);
}

TEST_F(Tiled, AnInfiniteMapKeepsItsCoordinates) {
  const std::string chunks = R"(<chunk x="-2" y="-2" width="2" height="2">0,0,0,1</chunk>
                                <chunk x="0" y="0" width="2" height="2">0,1,0,0</chunk>)";
  spec.scale = 2;
  const LevelSource level = load(
      "a.tmx",
      replaced(map_of(layer("Ground", chunks) + layer("Empty", "")), ">", R"( infinite="1">)"));
  EXPECT_TRUE(near(level.bounds, {-2, 0, -2}, {4, 0, 2}));
  EXPECT_EQ(floor_area(level), 8);
}

TEST_F(Tiled, AnIsometricMapIsReadInTileSpace) {
  const auto isometric = [&](const std::string& content) {
    const std::string text = replaced(map_of(content), "orthogonal", "isometric");
    return picture(load("a.tmx", replaced(text, R"(tilewidth="16")", R"(tilewidth="32")")));
  };
  EXPECT_EQ(isometric(objects("collision", R"(<object x="32" width="16" height="16"/>)")),
            "..#/.../");
  EXPECT_EQ(isometric(R"(<tileset firstgid="1" tilewidth="32" tileheight="48"><tile id="0">
    <objectgroup><object y="32"><polygon points="16,0 32,8 16,16 0,8"/></object></objectgroup>
    </tile></tileset>)" +
                      layer("Trees", "0,0,0,0,1,0")),
            ".../.#./");
}

TEST_F(Tiled, MarkersComeFromNamesClassesAndTemplates) {
  dir.write("rats.tx", R"(<template><object name="spawner:rat" width="16" height="16"><properties>
    <property name="count" value="4"/><property name="respawn" type="float" value="2.5"/>
    </properties></object></template>)");
  const LevelSource level = map(objects("Collision", R"(
    <object id="1" class="Mob" name="Bob" x="8" y="24" rotation="90"><point/><properties>
      <property name="archetype" value="ghoul"/><property name="route" type="object" value="2"/>
    </properties></object>
    <object id="2" name="route:gate" x="8" y="8"><polyline points="0,0 32,0"/></object>
    <object id="3" name="door:7" x="16" y="0" width="16" height="32"/>
    <object id="4" template="rats.tx" x="32" y="16"><properties>
      <property name="count" type="int" value="9"/></properties></object>)"));
  EXPECT_EQ(picture(level), ".../.../");
  ASSERT_EQ(level.markers.size(), 4);
  const Marker& mob = level.markers[0];
  EXPECT_EQ(mob.name, "ghoul");
  EXPECT_TRUE(near(mob.at, {0.5, 0, 1.5}));
  EXPECT_EQ(mob.yaw, 270);
  EXPECT_EQ(mob.properties.at("route"), MarkerValue(std::string("gate")));
  EXPECT_TRUE(mob.origin.ends_with("a.tmx:2: object 1 \"Bob\""));
  EXPECT_EQ(level.markers[1].points, (std::vector<Vec3>{{0.5, 0, 0.5}, {2.5, 0, 0.5}}));
  EXPECT_TRUE(near(level.markers[2].box, {1, 0, 0}, {2, 3, 2}));
  EXPECT_TRUE(near(level.markers[3].box, {2, 0, 1}, {3, 0, 2}));
  EXPECT_EQ(level.markers[3].properties,
            (std::map<std::string, MarkerValue>{{"count", 9.0}, {"respawn", 2.5}}));
}

TEST_F(Tiled, AGamesOwnObjectsAreNotMarkers) {
  const LevelSource level = map(objects("Collision", "") + objects("Objects", R"(
    <object id="1" name="Squirrel" type="spawn"/><object id="2" name="mob"/>
    <object id="3" name="To the inn" type="door" width="16" height="16"/>)"));
  EXPECT_TRUE(level.markers.empty());
  ASSERT_EQ(level.warnings.size(), 1);
  EXPECT_TRUE(level.warnings[0].ends_with("as a door it would need the property `id`"));
}

TEST_F(Tiled, FaultsNameTheirFileAndLine) {
  const auto refuses_map = [&](const std::string& content, std::string_view words) {
    return refuses("a.tmx", map_of("\n" + content), words);
  };
  EXPECT_TRUE(
      refuses_map(layer("G", "\r\n1,1,1,\r\n1,x,1"), "a.tmx:4: layer \"G\": the tile \"x\""));
  EXPECT_TRUE(refuses_map(layer("G", "1,1,1"), "a.tmx:2: layer \"G\": the data is cut short"));
  EXPECT_TRUE(refuses_map(layer("G", "1,1,1,1,1,1,1"), "more than the 6 tiles"));
  EXPECT_TRUE(refuses_map(objects("O", "\n<object x=\"1,5\"/>"),
                          "a.tmx:3: layer \"O\": `x` must be a number with a point"));
  EXPECT_TRUE(refuses_map(R"(<tileset firstgid="1" source="b.tsx"/>)",
                          "a.tmx:2: tileset \"b.tsx\": cannot open"));
  dir.write("b.tsx", "<tileset>\n<tile/></tileset>");
  EXPECT_TRUE(refuses("b.tsx:2: `id` is missing"));
  EXPECT_TRUE(refuses("a.tmx", replaced(map_of(""), "orthogonal", "hexagonal"), "not supported"));
  EXPECT_TRUE(refuses("a.tmx", packed("lzma", kZlib), "\"lzma\" is not supported"));
  EXPECT_TRUE(refuses("a.tmx", packed("zlib", kZlib.substr(0, 16)), "damaged or cut short"));
  EXPECT_TRUE(refuses("a.tmx", map_of(layer("G", "1,1,1,1,1,1")).substr(0, 150), "cut short"));
  EXPECT_TRUE(refuses("a.tmj", replaced(kJson, "16", "16,5"), "a.tmj:2: invalid JSON"));
  EXPECT_TRUE(refuses("a.json", R"({"name": "package"})", "a.json: this is not a Tiled map"));
}

TEST_F(Tiled, BulkIsRefusedBeforeItIsDecoded) {
  for (const std::string& text : {packed("zlib", kZlib), packed("zstd", kZstd)}) {
    EXPECT_TRUE(refuses("a.tmx",
                        replaced(text, R"(width="3" height="2"><)", R"(width="1" height="1"><)"),
                        "holds more than the 4 bytes"));
  }
  std::string layers;
  std::string groups;
  for (int i = 0; i < 300; ++i) {
    layers += R"(<layer width="4096" height="4096"><data encoding="base64">?</data></layer>)";
    groups = "<group>" + groups + "</group>";
  }
  EXPECT_TRUE(refuses("a.tmx", map_of(layers), "limit of 67108864 tiles"));
  EXPECT_TRUE(refuses("a.tmx", map_of(groups), "limit of 256 levels"));
  EXPECT_TRUE(refuses("a.tmx", replaced(map_of(""), "3", "100000"), "`width` is 100000, outside"));
}

TEST_F(Tiled, ShapesFollowTheTilesetsGridAndRenderSize) {
  for (const char* name : {"isometric-shapes.tmx", "render-size.tmx"}) {
    EXPECT_TRUE(near(wall_bounds(load_kept(name)), {4, 0, 4}, {5, 3, 5})) << name;
  }
  const std::string tall = replaced(replaced(kept_bytes("render-size.tmx"), R"(tilewidth="64")",
                                             R"(tilewidth="32" fillmode="preserve-aspect-fit")"),
                                    R"(width="64" height="64"/></objectgroup>)",
                                    R"(width="32" height="64"/></objectgroup>)");
  EXPECT_TRUE(near(wall_bounds(load("a.tmx", tall)), {4.25, 0, 4}, {4.75, 3, 5}));
}

TEST_F(Tiled, ATileThatIsNeverPlacedDoesNotTurnWallsOff) {
  const LevelSource level = load_kept("unplaced-shape.tmx");
  EXPECT_TRUE(near(wall_bounds(level), {4, 0, 0}, {5, 3, 9}));
  EXPECT_EQ(floor_area(level), 72);
  EXPECT_EQ(picture(map(kTileset + layer("Ground", "2,1,1,1,1,1") + layer("Walls", "0,0,1,0,0,0"))),
            "#../.../");
}

TEST_F(Tiled, ACapsuleHasRoundEnds) {
  const LevelSource level = load_kept("capsule.tmx");
  EXPECT_TRUE(near(wall_bounds(level), {2, 0, 2}, {7, 3, 5}));
  for (const Vec2 corner : {Vec2(2.3, 2.3), Vec2(6.7, 2.3), Vec2(2.3, 4.7), Vec2(6.7, 4.7)}) {
    EXPECT_EQ(layer_hit(level, lifted(corner, 4), lifted(corner, 2)), "");
  }
  // An ellipse would leave this point open.
  EXPECT_EQ(layer_hit(level, {3.4, 4, 2.07}, {3.4, 2, 2.07}), "walls");
}

TEST_F(Tiled, AMapOfObjectsAloneSaysWhatItLacks) {
  const std::string content = objects("Things", R"(<object x="0" y="0" width="16" height="16"/>)");
  EXPECT_NE(map(content).warnings.at(0).find("only objects"), std::string::npos);
  EXPECT_TRUE(refuses("a.tmx", replaced(map_of(content), "<map ", R"(<map infinite="1" )"),
                      "only objects"));
  EXPECT_EQ(picture(map(replaced(content, "Things", "Collision"))), "#../.../");
}

TEST_F(Tiled, AMisspeltMarkerOrPropertyGetsAWarning) {
  const std::string archetype =
      R"(<properties><property name="archetype" value="rat"/></properties></object>)";
  const LevelSource level = map(layer("Collision", "0,0,0,0,0,0") + objects("O", R"(
<object id="1" name="mbo:rat"/>
<object id="2" class="spawnr">)" + archetype + R"(
<object id="3" name="mob:rat"><properties><property name="Rout" value="a"/></properties></object>
<object id="4" class="camp" name="ramp"/>)"));
  ASSERT_EQ(level.warnings.size(), 3);
  EXPECT_TRUE(level.warnings[0].ends_with(
      R"(a.tmx:2: object 1 "mbo:rat": "mbo:rat" makes no marker; did you mean "mob"?)"));
  EXPECT_TRUE(level.warnings[1].ends_with(R"(did you mean "spawner"?)"));
  EXPECT_TRUE(level.warnings[2].ends_with(R"(did you mean "route"?)"));
}

}  // namespace
}  // namespace mobmind::testing
