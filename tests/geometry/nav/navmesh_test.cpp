#include "geometry/picture.h"
#include "levels.h"

namespace mobmind::testing {
namespace {

constexpr const char* kTwoRooms =
    "@@@@@@@@@@@\n"
    "@....@....@\n"
    "@.........@\n"
    "@....@....@\n"
    "@@@@@@@@@@@\n";
const Box kDoorway{{5, 0, 2}, {6, 3, 3}};
const std::vector<std::uint8_t> kClosed{1};

std::vector<std::string> random_rows(Random& random, int size, float walls) {
  std::vector<std::string> rows(size, std::string(size, '.'));
  for (std::string& row : rows) {
    for (char& cell : row) cell = !random.chance(walls) ? '.' : random.chance(0.8F) ? '@' : 'W';
  }
  return rows;
}

LevelSource grid_of(const std::vector<std::string>& rows) {
  std::string text;
  for (const std::string& row : rows) text += row + "\n";
  return grid(text);
}

// The plain twin of a walk: whether a square agent would touch a blocked cell or leave the map.
bool sweep_is_free(const std::vector<std::string>& rows, Vec3 from, Vec3 to, float radius) {
  const int size = static_cast<int>(rows.size());
  for (int z = -1; z <= size; ++z) {
    for (int x = -1; x <= size; ++x) {
      if (x >= 0 && z >= 0 && x < size && z < size && rows[z][x] == '.') continue;
      const Box cell{Vec3(x, -1, z) - radius, Vec3(x + 1, 1, z + 1) + radius};
      if (segment_enters(cell, from, to)) return false;
    }
  }
  return true;
}

// A floor, and a ramp up to another floor over its west end.
Shapes two_floors(Vec3 offset = Vec3(0)) {
  Shapes shapes(offset);
  shapes.floor({0, 0, 0}, {30, 0, 10}).floor({0, 4, 0}, {10, 4, 10}).floor({10, 4, 0}, {20, 0, 3});
  return shapes;
}

TEST(Grid, GroundIsExactlyTheFloorLessTheRadius) {
  const Level level(grid(kTwoRooms), {}, two_workers());
  EXPECT_FLOAT_EQ(level.navmesh().walkable_area(), 2 * 3.5F * 2.5F + 1.5F * 0.5F);
  EXPECT_EQ(level.navmesh().locate({2.5F, 1.6F, 2.5F})->at, Vec3(2.5F, 0, 2.5F));
  EXPECT_EQ(level.navmesh().locate({0.9F, 0, 2.5F})->at, Vec3(1.25F, 0, 2.5F));
  EXPECT_FALSE(level.navmesh().locate({0.9F, 0, 2.5F}, 0.3F));
  EXPECT_FALSE(level.navmesh().locate({2.5F, 2.1F, 2.5F}));
  EXPECT_EQ(level.navmesh().locate({-500, 0, 2.5F}, kInfinity)->at, Vec3(1.25F, 0, 2.5F));
}

TEST(Grid, ACorridorOfOneCellFitsEveryRadiusUnderHalfACell) {
  for (const float radius : {0.0F, 0.1F, 0.25F, 0.3F, 0.4F, 0.45F, 0.6F}) {
    const Level level(grid(kTwoRooms), {.agent_radii = {radius}}, two_workers());
    EXPECT_EQ(route(level.navmesh(), {3, 0, 2.5F}, {8, 0, 2.5F}).status,
              radius < 0.5F ? PathStatus::complete : PathStatus::partial)
        << radius;
  }
}

TEST(Grid, StaysExactAtAnyScale) {
  Random random(1);
  SourceSpec spec;
  for (const std::string& row : random_rows(random, 40, 0.1F)) spec.rows += row + "\n";
  const Level unscaled(load_level_source(spec), {}, two_workers());
  for (const float scale : {0.3F, 0.7F, 1.1F, 32.0F}) {
    spec.scale = scale;
    const Level level(load_level_source(spec), {.agent_radii = {scale / 4}}, two_workers());
    EXPECT_NEAR(level.navmesh().walkable_area() / squared(scale),
                unscaled.navmesh().walkable_area(), 0.01F)
        << scale;
    EXPECT_EQ(level.navmesh().island_areas().size(), unscaled.navmesh().island_areas().size());
  }
}

TEST(Grid, AWallWithoutThicknessStillDivides) {
  LevelSource source = Shapes().floor({0, 0, 0}, {8, 0, 4}).wall({4, 0}, {4, 4}).source();
  source.tile_size = 1;
  EXPECT_EQ(Level(source, {}, two_workers()).navmesh().island_areas().size(), 2U);
}

TEST(Level, WithoutGroundLoadsAndAnswersNothing) {
  for (const LevelSource& source : {grid("@@\n@@\n"), Shapes().source()}) {
    const Level level(source, {}, two_workers());
    Random random(1);
    EXPECT_EQ(level.navmesh().walkable_area(), 0);
    EXPECT_FALSE(level.navmesh().locate({1, 0, 1}, kInfinity));
    EXPECT_FALSE(level.navmesh().random_ground(random));
    EXPECT_NE(draw_level(level, {}).find("0 m² walkable"), std::string::npos);
  }
}

TEST(Level, ChoosesTheNarrowestMeshThatFits) {
  const Level level(grid(kTwoRooms), {.agent_radii = {0.4F, 1, 0.25F, 0.4F}}, two_workers());
  EXPECT_EQ(level.navmesh().agent_radius(), 0.4F);
  EXPECT_EQ(level.navmesh_for(0.1F).agent_radius(), 0.25F);
  EXPECT_EQ(level.navmesh_for(0.4F).agent_radius(), 0.4F);
  EXPECT_EQ(level.navmesh_for(0.5F).agent_radius(), 1);
  EXPECT_EQ(level.navmesh_for(5).agent_radius(), 1);
}

TEST(Level, RefusesWhatIsPastALimit) {
  const auto load = [](const LevelSource& source, const NavSpec& spec) {
    return [=] { const Level level(source, spec, two_workers()); };
  };
  const LevelSource huge = Shapes().floor({0, 0, 0}, {20000, 0, 20}).source();
  const LevelSource slope = Shapes().floor({0, 0, 0}, {9000, 90, 9000}).source();
  EXPECT_TRUE(is_refused(load(huge, {}), "shapes: the level is 20000 m across"));
  EXPECT_TRUE(is_refused(load(slope, {.cell_size = 0.01F}), "too much to bake"));
  EXPECT_TRUE(is_refused(load(grid("."), {.agent_radii = {-1}}), "agent_radius is -1"));
  EXPECT_TRUE(is_refused(load(grid("."), {.max_climb = std::nanf("")}), "max_climb is nan"));
  EXPECT_TRUE(
      is_refused(load(grid("."), {.links = std::vector<Link>(kMaxLinks + 1)}), "4097 links"));
}

TEST(Bake, BoundsClipAHugePlane) {
  LevelSource source = Shapes().floor({-50000, 0, -50000}, {50000, 0, 50000}).source();
  source.clip = {{-40, -1, -20}, {40, 1, 20}};
  const Level level(source, {}, two_workers());
  EXPECT_NEAR(level.navmesh().walkable_area(), 79.5F * 39.5F, 20);
  EXPECT_EQ(level.navmesh().island_areas().size(), 1U);
  EXPECT_EQ(level.bounds().max, Vec3(40, 0, 20));
}

TEST(Bake, IsTheSameOnAnyNumberOfThreadsAndReportsProgress) {
  std::vector<std::size_t> left;
  const BakeOptions options{
      .progress = [&](std::size_t done, std::size_t all) { left.push_back(all - done); }};
  const LevelSource source = two_floors().floor({0, 0, 10}, {30, 0, 40}).source();
  EXPECT_EQ(corners_of(Level(source, {}, Workers(1)).navmesh()),
            corners_of(Level(source, {}, two_workers(), options).navmesh()));
  EXPECT_EQ(left, (std::vector<std::size_t>{5, 4, 3, 2, 1, 0}));
}

TEST(Bake, GlassStopsWalkingAndSmokeDoesNot) {
  for (const std::uint8_t layer : {1, 2}) {
    const Level level(
        Shapes().floor({0, 0, 0}, {8, 0, 4}).wall({4, 0}, {4, 4}, 0, 3, layer).source(), {},
        two_workers());
    EXPECT_EQ(level.navmesh().island_areas().size(), layer == 1 ? 2U : 1U);
  }
}

TEST(Bake, StackedFloorsAreJoinedByTheirRampWhereverTheyLie) {
  for (const Vec3 offset : {Vec3(0), Vec3(100000, 5000, -300000)}) {
    const Level level(two_floors(offset).source(), {}, two_workers());
    const Route up = route(level.navmesh(), offset + Vec3(5, 0.3F, 8), offset + Vec3(5, 4.3F, 8));
    EXPECT_EQ(up.status, PathStatus::complete);
    EXPECT_EQ(up.start, offset + Vec3(5, 0, 8));
    EXPECT_EQ(up.end(), offset + Vec3(5, 4, 8));
    EXPECT_NEAR(up.length, 33, 2);
    EXPECT_TRUE(can_be_walked(level.navmesh(), up, {}, 0.05F));
    EXPECT_NEAR(level.navmesh().locate(offset + Vec3(15, 2, 1.5F))->at.y - offset.y, 2, 0.06F);
  }
}

TEST(Walk, FollowsTheHeightOfStairs) {
  Shapes shapes;
  shapes.floor({0, 0, 0}, {10, 0, 4}).floor({14, 2, 0}, {24, 2, 4});
  for (float step = 0; step < 10; ++step) {
    shapes.floor({10 + step * 0.4F, 0.2F * (step + 1), 0},
                 {10.4F + step * 0.4F, 0.2F * (step + 1), 4});
  }
  const Level level(shapes.source(), {}, two_workers());
  const Route up = route(level.navmesh(), {1, 0, 2}, {23, 2, 2});
  EXPECT_LE(up.points.size(), 6U);
  Vec3 at = up.start;
  for (const Waypoint& point : up.points) {
    for (int i = 0; i < 50; ++i) {
      const Vec3 on = glm::mix(at, point.at, static_cast<float>(i) / 50);
      EXPECT_NEAR(on.y, std::clamp(0.2F * std::ceil((on.x - 10) / 0.4F), 0.0F, 2.0F), 0.3F) << on.x;
    }
    at = point.at;
  }
}

TEST(Walk, StopsJustShortOfAWallAndAppends) {
  const Level level(grid(kTwoRooms), {}, two_workers());
  std::vector<Waypoint> points(1);
  const Walk walk =
      level.navmesh().walk(*level.navmesh().locate({2, 0, 1.5F}), {9, 7, 1.5F}, {}, &points);
  EXPECT_FALSE(walk.reached);
  EXPECT_LT(walk.end.at.x, 4.75F);
  EXPECT_TRUE(within(walk.end.at, {4.75F, 0, 1.5F}, 0.01F));
  ASSERT_EQ(points.size(), 2U);
  EXPECT_EQ(points[1].at, walk.end.at);
}

TEST(Walk, GoesNowhereForANumberThatIsNotFinite) {
  const Level level(grid(kTwoRooms), {}, two_workers());
  for (const float bad : {kInfinity, std::nanf("")}) {
    EXPECT_FALSE(level.navmesh().locate({bad, 0, 2}));
    EXPECT_FALSE(level.navmesh().locate({2, bad, 2}));
    EXPECT_FALSE(level.navmesh().walk(*level.navmesh().locate({2, 0, 2}), {bad, 0, 2}, {}).reached);
  }
}

// Points on the lattice of the mesh lie on its corners and edges, and lines between them graze.
TEST(Walk, AgreesWithASweptSquareFromCornersAndAlongWalls) {
  int reached = 0;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    Random random(seed);
    const std::vector<std::string> rows = random_rows(random, 20, 0.12F);
    const Level level(grid_of(rows), {}, two_workers());
    const std::vector<Vec3> corners = corners_of(level.navmesh());
    for (int i = 0; i < 2500; ++i) {
      const Vec3 from = corners[random.below(corners.size())];
      const Vec3 to = from + (Vec3(random.below(17), 8, random.below(17)) - 8.0F) * 0.5F;
      const Walk walk = level.navmesh().walk(*level.navmesh().locate(from, 0), to, {});
      ASSERT_EQ(walk.reached, sweep_is_free(rows, from, to, 0.248F))
          << "seed " << seed << ": " << from.x << " " << from.z << " to " << to.x << " " << to.z;
      ASSERT_TRUE(sweep_is_free(rows, from, walk.end.at, 0.245F));
      reached += walk.reached ? 1 : 0;
    }
  }
  EXPECT_GT(reached, 2000);
}

TEST(Path, IsCompleteExactlyWithinAnIslandAndNeverTouchesAWall) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    Random random(seed);
    const std::vector<std::string> rows = random_rows(random, 24, 0.33F);
    const Level level(grid_of(rows), {}, two_workers());
    const NavMesh& mesh = level.navmesh();
    const std::vector<Vec3> corners = corners_of(mesh);
    for (int i = 0; i < 100; ++i) {
      const Ground from = *mesh.locate(corners[random.below(corners.size())]);
      const Ground to = i % 2 == 0 ? *mesh.random_ground(random)
                                   : *mesh.locate(corners[random.below(corners.size())]);
      const Route path = route(mesh, from.at, to.at);
      ASSERT_EQ(path.status, mesh.island_of(from) == mesh.island_of(to) ? PathStatus::complete
                                                                        : PathStatus::partial);
      ASSERT_TRUE(can_be_walked(mesh, path)) << "seed " << seed;
      Vec3 at = from.at;
      for (const Waypoint& point : path.points) {
        ASSERT_TRUE(sweep_is_free(rows, at, point.at, 0.248F)) << "seed " << seed;
        at = point.at;
      }
    }
  }
}

// Doors on whole metres add many edges that lie in one line, and that paths meet end on.
TEST(Path, CanBeWalkedAmongEdgesInOneLine) {
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    Random random(seed);
    const LevelSource source = grid_of(random_rows(random, 20, 0.15F));
    NavSpec spec;
    for (int i = 0; i < 30; ++i) {
      const Vec3 at(random.below(20), 0, random.below(20));
      spec.doors.push_back({at, at + Vec3(random.below(3), 3, random.below(3))});
    }
    const Level level(source, spec, two_workers());
    const std::vector<Vec3> corners = corners_of(level.navmesh());
    for (int i = 0; i < 300; ++i) {
      const Vec3 from = corners[random.below(corners.size())];
      const Route path = route(level.navmesh(), from, corners[random.below(corners.size())]);
      ASSERT_TRUE(can_be_walked(level.navmesh(), path)) << "seed " << seed;
    }
  }
}

TEST(Path, BendsOnlyAtTheCornersInItsWay) {
  const Level level(grid(kTwoRooms), {}, two_workers());
  const Route path = route(level.navmesh(), {2, 0, 1.5F}, {9, 0, 1.5F});
  ASSERT_EQ(path.points.size(), 3U);
  EXPECT_EQ(path.points[0].at, Vec3(4.75F, 0, 2.25F));
  EXPECT_EQ(path.points[1].at, Vec3(6.25F, 0, 2.25F));
  EXPECT_FLOAT_EQ(path.length, 1.5F + 2 * std::hypot(2.75F, 0.75F));
}

TEST(Path, ToAnotherIslandEndsAtTheWaterOpposite) {
  const Level level(grid("......W..\n.@@@@@W..\n......W..\n"), {}, two_workers());
  const Route path = route(level.navmesh(), {5, 0, 0.5F}, {8, 0, 2.5F});
  EXPECT_EQ(path.status, PathStatus::partial);
  EXPECT_TRUE(within(path.end(), {5.75F, 0, 2.5F}, 0.01F));
  EXPECT_TRUE(can_be_walked(level.navmesh(), path));
}

TEST(Islands, AreNumberedFromTheLargestAndSampledByArea) {
  const Level level(grid("..W......\n"), {}, two_workers());
  const NavMesh& mesh = level.navmesh();
  EXPECT_EQ(std::vector(mesh.island_areas().begin(), mesh.island_areas().end()),
            (std::vector{2.75F, 0.75F}));
  Random random(1);
  int on_small = 0;
  for (int i = 0; i < 1400; ++i) {
    on_small += static_cast<int>(mesh.island_of(*mesh.random_ground(random)));
    ASSERT_LE(mesh.random_ground(random, 1)->at.x, 1.75F);
  }
  EXPECT_NEAR(on_small, 300, 50);
  EXPECT_FALSE(mesh.random_ground(random, 2));
}

TEST(Door, StopsAnAgentItsRadiusAwayAndOnlyWhenClosed) {
  const Level level(grid(kTwoRooms), {.doors = {kDoorway}}, two_workers());
  const NavMesh& mesh = level.navmesh();
  const Vec3 goal{9, 0, 2.5F};
  EXPECT_EQ(route(mesh, {2, 0, 1.5F}, goal, std::vector<std::uint8_t>{0}).status,
            PathStatus::complete);
  const Route path = route(mesh, {2, 0, 1.5F}, goal, kClosed);
  EXPECT_EQ(path.status, PathStatus::partial);
  EXPECT_TRUE(within(path.end(), {4.75F, 0, 2.5F}, 0.01F));
  // However often it tries again from where it stopped.
  Vec3 at{4.75F, 0, 2.5F};
  for (int i = 0; i < 20; ++i) at = mesh.walk(*mesh.locate(at), goal, kClosed).end.at;
  EXPECT_LE(at.x, 4.75F);
  EXPECT_EQ(mesh.island_areas().size(), 1U);
}

TEST(Door, LetsOneCaughtBesideItStepBackButNotThrough) {
  const Level level(grid(kTwoRooms), {.doors = {kDoorway}}, two_workers());
  const auto status = [&](float from, float to) {
    return route(level.navmesh(), {from, 0, 2.5F}, {to, 0, 2.5F}, kClosed).status;
  };
  EXPECT_EQ(status(4.9F, 2), PathStatus::complete);
  EXPECT_EQ(status(4.9F, 9), PathStatus::partial);
  EXPECT_EQ(status(5.5F, 2), PathStatus::complete);
  EXPECT_EQ(status(5.5F, 9), PathStatus::complete);
}

TEST(Door, LeavesTheFloorsAboveAndBelowOpen) {
  for (const float height : {0.0F, 4.0F}) {
    const Level level(two_floors().source(), {.doors = {{{5, height, 0}, {5, height + 4, 10}}}},
                      two_workers());
    for (const float y : {0.0F, 4.0F}) {
      EXPECT_EQ(route(level.navmesh(), {2, y, 5}, {8, y, 5}, kClosed).status,
                y == height ? PathStatus::partial : PathStatus::complete);
    }
  }
}

TEST(Door, NoPathEntersAClosedOneHoweverTheyOverlap) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Random random(seed);
    const LevelSource source = grid_of(random_rows(random, 20, 0.15F));
    NavSpec spec;
    std::vector<std::uint8_t> closed;
    for (int i = 0; i < 30; ++i) {
      const Vec3 at{random.between(0, 20), 0, random.between(0, 20)};
      spec.doors.push_back({at, at + Vec3(random.between(0, 3), 3, random.between(0, 2))});
      closed.push_back(random.chance(0.5F) ? 1 : 0);
    }
    const Level plain(source, {}, two_workers());
    const Level level(source, spec, two_workers());
    ASSERT_NEAR(level.navmesh().walkable_area(), plain.navmesh().walkable_area(), 0.01F);
    const auto touches_door = [&](Vec3 a, Vec3 b, float margin) {
      for (std::size_t d = 0; d < closed.size(); ++d) {
        if (closed[d] != 0 &&
            segment_enters({spec.doors[d].min - margin, spec.doors[d].max + margin}, a, b))
          return true;
      }
      return false;
    };
    for (int i = 0; i < 200; ++i) {
      const Vec3 from = plain.navmesh().random_ground(random)->at;
      const Vec3 to = plain.navmesh().random_ground(random)->at;
      const Route open = route(level.navmesh(), from, to);
      ASSERT_TRUE(can_be_walked(level.navmesh(), open)) << "seed " << seed;
      ASSERT_NEAR(open.length, route(plain.navmesh(), from, to).length, 0.06F * open.length + 0.01F)
          << "seed " << seed;
      if (touches_door(from, from, 0.3F)) continue;
      const Route path = route(level.navmesh(), from, to, closed);
      ASSERT_NE(path.status, PathStatus::none);
      ASSERT_TRUE(can_be_walked(level.navmesh(), path, closed)) << "seed " << seed;
      Vec3 at = from;
      for (const Waypoint& point : path.points) {
        ASSERT_FALSE(touches_door(at, point.at, 0.23F)) << "seed " << seed;
        at = point.at;
      }
    }
  }
}

TEST(Link, IsTakenOnlyTheWayItLeads) {
  const Link jump{{3.5F, 0, 0.5F}, {5.5F, 0, 0.5F}, Traversal::jump, false};
  const Level level(grid("....W....\n....W....\n"), {.links = {jump}}, two_workers());
  const Route over = route(level.navmesh(), {0.5F, 0, 1.5F}, {8.5F, 0, 1.5F});
  ASSERT_EQ(over.points.size(), 3U);
  EXPECT_EQ(over.points[0].at, jump.from);
  EXPECT_EQ(over.points[1].at, jump.to);
  EXPECT_EQ(over.points[1].by, Traversal::jump);
  EXPECT_EQ(over.points[2].by, Traversal::walk);
  EXPECT_EQ(route(level.navmesh(), jump.to, jump.from).status, PathStatus::partial);
  EXPECT_EQ(route(level.navmesh(), jump.from, jump.to).points.size(), 1U);
  EXPECT_EQ(level.navmesh().island_areas().size(), 1U);
}

TEST(Link, IsTakenOnlyWhenItIsShorter) {
  const Level level(two_floors().source(), {.links = {{{2, 0, 8}, {2, 4, 8}, Traversal::ladder}}},
                    two_workers());
  const auto climbs = [&](Vec3 from, Vec3 to) {
    const Route path = route(level.navmesh(), from, to);
    EXPECT_TRUE(can_be_walked(level.navmesh(), path));
    return std::any_of(path.points.begin(), path.points.end(),
                       [](const Waypoint& p) { return p.by == Traversal::ladder; });
  };
  EXPECT_TRUE(climbs({5, 4, 8}, {5, 0, 8}));
  EXPECT_TRUE(climbs({2, 0, 8}, {2, 4, 8}));
  EXPECT_FALSE(climbs({9, 4, 2}, {25, 0, 2}));
}

TEST(Level, WarnsOfALinkOrDoorOffTheGround) {
  const Level level(grid(kTwoRooms),
                    {.doors = {{{40, 0, 0}, {42, 2, 2}}}, .links = {{{2, 0, 2}, {50, 0, 2}}}},
                    two_workers());
  ASSERT_EQ(level.warnings().size(), 2U);
  EXPECT_NE(level.warnings()[0].find("the door at (41, 1, 1)"), std::string::npos);
  EXPECT_NE(level.warnings()[1].find("its end at (50, 0, 2)"), std::string::npos);
}

TEST(Picture, DrawsEveryKindOfThingAndKeepsTextAsText) {
  const Level level(grid(kTwoRooms), {.doors = {kDoorway}, .links = {{{2, 0, 2}, {8, 0, 2}}}},
                    two_workers());
  const std::string svg = draw_level(level, {"</text><script>&",
                                             {{"bad\x01\xFF", {2, 0, 2}}},
                                             {{"wölfe", {8, 0, 2}, 1}},
                                             {{"round", {{2, 0, 3}, {4, 0, 3}}}}});
  for (const char* name : {"ground", "walls", "doors", "links", "mobs", "spawners", "routes"}) {
    EXPECT_NE(svg.find(std::string("class=\"") + name), std::string::npos) << name;
  }
  EXPECT_NE(svg.find("&#60;/text&#62;&#60;script&#62;&#38;"), std::string::npos);
  EXPECT_NE(svg.find(">wölfe<"), std::string::npos);
  EXPECT_NE(svg.find(">1 m<"), std::string::npos);
  EXPECT_EQ(svg.find_first_of("\x01\xFF"), std::string::npos);
}

}  // namespace
}  // namespace mobmind::testing
