// Ready navmeshes and the bake cache.

#include <DetourAlloc.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>

#include <fstream>

#include "geometry/nav/baking/bake_cache.h"
#include "levels.h"
#include "support/files.h"

namespace mobmind::testing {
namespace {

namespace fs = std::filesystem;
using ByteVector = std::vector<std::uint8_t>;

template <class T>
void put(ByteVector& bytes, std::size_t at, const T& value) {
  bytes.resize(std::max(bytes.size(), at + sizeof(T)));
  std::memcpy(&bytes[at], &value, sizeof(T));
}

// A square of 8 m with its west edge at `x`, as Detour itself writes it. The second has a one-way
// connection to the third, which lies apart.
ByteVector detour_tile(float x) {
  const std::array<unsigned short, 12> vertices{0, 0, 0, 0, 0, 8, 8, 0, 8, 8, 0, 0};
  std::array<unsigned short, 12> polygon{};
  polygon.fill(0xFFFF);
  std::iota(polygon.begin(), polygon.begin() + 4, 0);
  const std::array<float, 6> ends{15, 0, 4, 25, 0, 4};
  const unsigned short flags = 1;
  const unsigned char zero = 0;
  const float radius = 0.5F;
  dtNavMeshCreateParams params{vertices.data(), 4, polygon.data(), &flags, &zero, 1, 6};
  params.offMeshConVerts = ends.data();
  params.offMeshConRad = &radius;
  params.offMeshConFlags = &flags;
  params.offMeshConAreas = params.offMeshConDir = &zero;
  params.offMeshConCount = 1;
  params.bmin[0] = x;
  params.bmax[0] = x + 8;
  params.bmax[2] = 8;
  params.cs = params.ch = params.walkableClimb = 1;
  params.buildBvTree = true;
  unsigned char* data = nullptr;
  int size = 0;
  EXPECT_TRUE(dtCreateNavMeshData(&params, &data, &size));
  ByteVector bytes(data, data + size);
  dtFree(data);
  return bytes;
}

constexpr std::size_t kFirstTile = 48;
constexpr std::size_t kFirstVertex = kFirstTile + sizeof(dtMeshHeader);
constexpr std::size_t kFirstPolygon = kFirstVertex + 4 * sizeof(Vec3);

ByteVector saved_navmesh(bool wide_references = false) {
  ByteVector bytes{'T', 'E', 'S', 'M', 1, 0, 0, 0, 3};
  bytes.resize(40);
  for (const float x : {0.0F, 8.0F, 24.0F}) {
    ByteVector tile = detour_tile(x);
    if (wide_references) {
      dtMeshHeader header;
      std::memcpy(&header, tile.data(), sizeof(header));
      const std::size_t links =
          sizeof(header) + header.vertCount * sizeof(Vec3) + header.polyCount * sizeof(dtPoly);
      tile.insert(tile.begin() + static_cast<std::ptrdiff_t>(links), 4 * header.maxLinkCount, 0);
    }
    const auto size = static_cast<std::uint32_t>(tile.size());
    wide_references ? put(bytes, bytes.size(), std::array{1U, 0U, size, 0U})
                    : put(bytes, bytes.size(), std::array{1U, size});
    bytes.insert(bytes.end(), tile.begin(), tile.end());
  }
  return bytes;
}

LevelSource with_saved(ByteVector bytes) {
  LevelSource source = Shapes().source();
  source.saved_navmesh = std::move(bytes);
  source.navmesh_name = "saved.bin";
  return source;
}

LevelSource with_triangles(const Shapes& shapes) {
  LevelSource source = Shapes().source();
  source.navmesh_triangles = shapes.source().mesh;
  source.navmesh_name = "nav.obj";
  return source;
}

std::vector<fs::path> files_in(const TempDir& dir) {
  return {fs::directory_iterator(dir.path()), fs::directory_iterator()};
}

TEST(SavedNavmesh, JoinsItsTilesAndKeepsItsConnections) {
  for (const bool wide : {false, true}) {
    const Level level(with_saved(saved_navmesh(wide)), {}, two_workers());
    EXPECT_EQ(level.navmesh().walkable_area(), 3 * 64);
    EXPECT_EQ(level.bounds().max, Vec3(32, 0, 8));
    EXPECT_EQ(route(level.navmesh(), {1, 0, 4}, {31, 0, 4}).length, 30);
    EXPECT_EQ(route(level.navmesh(), {31, 0, 4}, {1, 0, 4}).status, PathStatus::partial);
  }
}

TEST(SavedNavmesh, TakesDoorsLinksAndBounds) {
  LevelSource source = with_saved(saved_navmesh());
  source.clip = {{2, -1, 0}, {99, 1, 8}};
  const Level level(source,
                    {.doors = {{{5, 0, 0}, {6, 3, 8}}}, .links = {{{25, 0, 1}, {15, 0, 1}}}},
                    two_workers());
  EXPECT_FLOAT_EQ(level.navmesh().walkable_area(), 3 * 64 - 16);
  const Route path = route(level.navmesh(), {31, 0, 4}, {3, 0, 4}, ByteVector{1});
  EXPECT_TRUE(within(path.end(), {6.25F, 0, 4}, 0.01F));
}

TEST(SavedNavmesh, KeepsItsAreasAndLeavesOutDisabledPolygons) {
  ByteVector bytes = saved_navmesh();
  put(bytes, kFirstPolygon + offsetof(dtPoly, areaAndtype), std::uint8_t{5});
  LevelSource source = with_saved(bytes);
  source.layers[1] = {.name = "water", .cost = 4, .area = 5};
  const Level wading(source, {}, two_workers());
  EXPECT_FLOAT_EQ(wading.navmesh().walk(*wading.navmesh().locate({6, 0, 4}), {11, 0, 4}, {}).cost,
                  2 * 4 + 3);

  source.layers[1].walkable = false;
  const Mobility swims{.moves_on = 1 << 1};
  const Level deep(source, {.special_agents = {{0.25F, swims}}}, two_workers());
  EXPECT_EQ(deep.navmesh().walkable_area(), 2 * 64);
  EXPECT_EQ(deep.navmesh_for(0.25F, swims).walkable_area(), 3 * 64);

  put(bytes, kFirstPolygon + offsetof(dtPoly, flags), std::uint16_t{0x11});
  source = with_saved(bytes);
  EXPECT_EQ(Level(source, {}, two_workers()).navmesh().walkable_area(), 3 * 64);
  source.disabled_flags = SourceSpec().disabled_flags;
  EXPECT_EQ(Level(source, {}, two_workers()).navmesh().walkable_area(), 2 * 64);
}

TEST(SavedNavmesh, NamesWhatIsWrong) {
  const auto with = [](std::size_t at, auto value) {
    ByteVector bytes = saved_navmesh();
    put(bytes, at, value);
    return [bytes] { const Level level(with_saved(bytes), {}, two_workers()); };
  };
  EXPECT_TRUE(is_refused(with(4, 2), "saved.bin: only version 1"));
  EXPECT_TRUE(is_refused(with(8, 1 << 30), "saved.bin: it is cut short"));
  EXPECT_TRUE(is_refused(with(kFirstTile + offsetof(dtMeshHeader, vertCount), -1),
                         "tile 1: it holds a negative count"));
  EXPECT_TRUE(is_refused(with(kFirstPolygon + offsetof(dtPoly, verts), 9),
                         "tile 1: a polygon names a missing vertex"));
  EXPECT_TRUE(is_refused(with(kFirstVertex, std::nanf("")), "a coordinate is not a number"));
  EXPECT_TRUE(is_refused(with(kFirstVertex, Vec3(6, 0, 6)), "is not convex"));
}

TEST(SavedNavmesh, IsRefusedWhereverItIsCutAndSafeWhateverIsChanged) {
  const ByteVector whole = saved_navmesh();
  for (auto end = whole.begin() + 1; end != whole.end(); ++end) {
    ASSERT_THROW(Level(with_saved({whole.begin(), end}), {}, two_workers()), InputError);
  }
  Random random(1);
  int loaded = 0;
  for (int i = 0; i < 1500; ++i) {
    ByteVector bytes = whole;
    for (int n = 0; n < 3; ++n) bytes[random.below(bytes.size())] = random.below(256);
    try {
      const Level level(with_saved(bytes), {}, two_workers());
      const NavMesh& mesh = level.navmesh();
      std::vector<Waypoint> points;
      ASSERT_TRUE(std::isfinite(
          mesh.find_path(*mesh.random_ground(random), *mesh.random_ground(random), {}, points)
              .length));
      ++loaded;
    } catch (const InputError& error) {
      ASSERT_TRUE(std::string_view(error.what()).starts_with("saved.bin: ")) << error.what();
    }
  }
  EXPECT_GT(loaded, 100);
}

TEST(NavmeshTriangles, AreWeldedAcrossHairlineGapsTJunctionsAndEitherWinding) {
  Shapes shapes;
  shapes.floor({0, 0, 0}, {4, 0, 8}).floor({4.002F, 0, 1}, {8, 0, 3}).floor({12, 2, 0}, {8, 0, 8});
  shapes.triangle({Vec3(4, 0, 1), Vec3(4, 0, 2), Vec3(4, 0, 3)}).floor({4, 3, 0}, {6, 3, 8});
  const Level level(with_triangles(shapes), {.doors = {{{6, 0, 0}, {6, 2, 8}}}}, two_workers());
  EXPECT_EQ(level.navmesh().island_areas().size(), 2U);
  const Route path = route(level.navmesh(), {1, 0, 7}, {10, 1, 7});
  EXPECT_EQ(path.status, PathStatus::complete);
  EXPECT_NEAR(path.length, 5 + 4 + std::sqrt(21.0F), 0.02F);
  EXPECT_EQ(route(level.navmesh(), {1, 0, 7}, {10, 1, 7}, ByteVector{1}).status,
            PathStatus::partial);
}

TEST(NavmeshTriangles, HeapedOnEachOtherAreRefused) {
  Shapes shapes;
  for (int i = 0; i < 10000; ++i) shapes.floor({0, 0, 0}, {100, 0, 100});
  EXPECT_TRUE(is_refused([&] { const Level level(with_triangles(shapes), {}, two_workers()); },
                         "nav.obj: too many polygons or doors lie on top of each other"));
}

TEST(Cache, IsUsedUntilWhatTheBakeReadsChanges) {
  const TempDir dir;
  const auto cached = [&](const LevelSource& source, const NavSpec& spec) {
    const Level level(source, spec, two_workers(), {dir.path()});
    EXPECT_EQ(corners_of(level.navmesh()),
              corners_of(Level(source, spec, two_workers()).navmesh()));
    EXPECT_EQ(level.warnings(), std::vector<std::string>());
    return level.navmesh().came_from_cache();
  };
  LevelSource source = Shapes().floor({0, 0, 0}, {6, 0, 6}).floor({6, 0, 0}, {9, 1, 6}).source();
  EXPECT_FALSE(cached(source, {}));
  source.name = "renamed";
  EXPECT_TRUE(cached(source, {}));
  EXPECT_TRUE(cached(source, {.doors = {{{2, 0, 0}, {3, 3, 6}}}}));
  EXPECT_FALSE(cached(source, {.agent_radii = {0.5F}}));
  EXPECT_FALSE(cached(source, {.max_slope = 10}));
  source.mesh.vertices[0].y = 0.1F;
  EXPECT_FALSE(cached(source, {}));
  source.layers[0].walkable = false;
  EXPECT_FALSE(cached(source, {}));
  EXPECT_EQ(files_in(dir).size(), 5U);
}

TEST(Cache, ThatIsDamagedOnlyWarnsAndIsMended) {
  const TempDir dir;
  const auto load = [&] { return Level(grid("....\n.@..\n"), {}, two_workers(), {dir.path()}); };
  const float area = load().navmesh().walkable_area();
  const fs::path file = files_in(dir).at(0);
  for (const int at : {0, 4, 70, -1}) {
    if (at < 0) fs::resize_file(file, 0);
    if (at >= 0) std::fstream(file).seekp(at).put('\x7F');
    const Level level = load();
    EXPECT_EQ(level.navmesh().walkable_area(), area);
    ASSERT_EQ(level.warnings().size(), 1U);
    EXPECT_NE(level.warnings()[0].find(file.string()), std::string::npos);
    EXPECT_TRUE(load().navmesh().came_from_cache());
  }
}

TEST(Cache, ThatCannotBeWrittenOnlyWarns) {
  const TempDir dir;
  const Level level(grid("..\n"), {}, two_workers(), {dir.write("file", "") / "cache"});
  EXPECT_EQ(level.navmesh().walkable_area(), 0.75F);
  ASSERT_EQ(level.warnings().size(), 1U);
  EXPECT_TRUE(level.warnings()[0].starts_with("the navmesh is not cached"));
}

TEST(Cache, DropsItsOldestFilesAndNobodyElses) {
  const TempDir dir;
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(1);
  fs::last_write_time(dir.write("notes.navcache", ""), long_ago);
  for (int i = 100; i < 400; ++i) {
    fs::last_write_time(dir.write(std::string(29, '0') + std::to_string(i) + ".navcache", ""),
                        long_ago);
  }
  for (const bool second : {false, true}) {
    EXPECT_EQ(Level(grid("..\n"), {}, two_workers(), {dir.path()}).navmesh().came_from_cache(),
              second);
  }
  EXPECT_EQ(files_in(dir).size(), 257U);
  EXPECT_TRUE(fs::exists(dir.path() / "notes.navcache"));
}

TEST(Cache, IsValidatedBehindASoundChecksum) {
  const auto decode = [](auto spoil) {
    nav::CachedBake bake;
    bake.patches.add(Triangle{Vec3(0), Vec3(0, 0, 1), Vec3(1, 0, 0)});
    bake.landmarks.resize(1);
    spoil(bake);
    return [bake] { nav::decode_cache(nav::encode_cache(bake), "cache"); };
  };
  EXPECT_NO_THROW(decode([](auto&) {})());
  EXPECT_TRUE(
      is_refused(decode([](auto& b) { b.patches.patches[0].corner_count = 4; }), "missing"));
  EXPECT_TRUE(
      is_refused(decode([](auto& b) { b.patches.patches[0].detail_count = 1; }), "missing"));
  EXPECT_TRUE(is_refused(decode([](auto& b) { b.patches.origin.x = kInfinity; }), "coordinate"));
  EXPECT_TRUE(is_refused(decode([](auto& b) { b.landmarks[0][3] = -1; }), "distance"));
}

}  // namespace
}  // namespace mobmind::testing
