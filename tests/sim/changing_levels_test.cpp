// Worlds whose ground changes while they run.

#include "geometry/nav/levels.h"
#include "sim/stage.h"

namespace mobmind::testing {
namespace {

using namespace command;

// This moves, adds or removes one of twelve obstacles.
template <class Place>
Command any_change(Random& random, const World& world, Place place) {
  const std::uint64_t id = 1 + random.below(12);
  const bool exists = std::ranges::count(world.obstacles(), id, &Obstacle::id) > 0;
  return exists && random.chance(0.3F) ? Command(RemoveObstacle{id}) : Command(place(id));
}

std::unique_ptr<World> empty_world(LevelSource source) {
  return std::make_unique<World>(
      WorldSetup{.level = std::make_shared<Level>(std::move(source), NavSpec(), Workers(1)),
                 .rules = std::make_shared<Rules>()});
}

TEST(ChangingLevels, AFlatLevelAgreesWithAFreshBake) {
  constexpr int kSide = 36;
  int unreachable = 0;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    Random random(seed);
    std::string rows = room(kSide, kSide);
    for (char& cell : rows) cell = cell == '.' && random.chance(0.05F) ? '@' : cell;
    Stage stage(rows);
    const auto on_whole_cells = [&](std::uint64_t id) {
      const Vec3 min{1 + random.below(kSide - 2), 0, 1 + random.below(kSide - 2)};
      const float length = 1 + static_cast<float>(random.below(24));
      const Vec3 size = random.chance(0.5F) ? Vec3(length, 3, 1) : Vec3(1, 3, length);
      return SetObstacle{id, min, glm::min(min + size, Vec3(kSide))};
    };
    for (int round = 0; round < 3; ++round) {
      for (int i = 0; i < 15; ++i) stage.step({any_change(random, stage.world(), on_whole_cells)});
      std::string built = rows;
      for (const Obstacle& obstacle : stage.world().obstacles()) {
        const glm::ivec3 min = obstacle.box.min;
        const glm::ivec3 max = obstacle.box.max;
        for (int z = min.z; z < max.z; ++z)
          built.replace(z * (kSide + 1) + min.x, max.x - min.x, max.x - min.x, '@');
      }
      const auto fresh = empty_world(grid(built));
      for (int i = 0; i < 60; ++i) {
        const Vec3 from = fresh->navmesh().random_ground(random).value().at;
        const Vec3 to = fresh->navmesh().random_ground(random).value().at;
        const PathView ours = stage.world().find_path(from, to);
        const PathView baked = fresh->find_path(from, to);
        ASSERT_EQ(ours.status == PathStatus::complete, baked.status == PathStatus::complete)
            << seed;
        if (ours.status == PathStatus::complete) {
          ASSERT_NEAR(ours.length, baked.length, 0.05F * baked.length) << seed;
        } else {
          ++unreachable;
        }
        ASSERT_EQ(stage.world().line_of_sight(raised(from, 1.6F), raised(to, 1.6F)),
                  fresh->line_of_sight(raised(from, 1.6F), raised(to, 1.6F)));
      }
    }
  }
  EXPECT_GT(unreachable, 20);
}

// Two floors of 24 by 14 m lie 4 m apart, and a ramp beside them leads from one to the other.
Shapes two_floors() {
  Shapes shapes;
  shapes.floor({0, 0, 0}, {24, 0, 14}).floor({0, 4, 0}, {24, 4, 14});
  shapes.floor({0, 0, 14}, {4, 0, 18})
      .floor({4, 0, 14}, {20, 4, 18})
      .floor({20, 4, 14}, {24, 4, 18});
  return shapes;
}

SetObstacle on_either_floor(Random& random, std::uint64_t id) {
  const Vec3 middle{random.between(0, 24), random.chance(0.5F) ? 0 : 4, random.between(0, 12)};
  const Vec3 half{random.between(0.5F, 1.2F), 0, random.between(0.5F, 5)};
  return {id, middle - half, raised(middle + half, 2.5F), random.between(0, 360)};
}

std::unique_ptr<World> baked_with(std::span<const Obstacle> obstacles, float growth) {
  constexpr std::uint8_t kLayer = 1;
  Shapes shapes = two_floors();
  for (const Obstacle& obstacle : obstacles) {
    const auto at = TurnedBox::of(obstacle.box, obstacle.yaw).widened(growth).corners();
    const float top = obstacle.box.max.y;
    for (std::size_t i = 0; i < 4; ++i)
      shapes.wall(at[i], at[(i + 1) % 4], obstacle.box.min.y, top, kLayer);
    // The lower lid leaves no headroom inside.
    for (const float y : {top - 1.5F, top})
      shapes.quad(lifted(at[0], y), lifted(at[1], y), lifted(at[2], y), lifted(at[3], y), kLayer);
  }
  LevelSource source = shapes.source();
  source.layers[kLayer] = {.name = "boxes", .walkable = false};
  return empty_world(source);
}

// A bake of triangles is only true to within some voxels, so the answers must lie between those of
// a bake with larger boxes and one with smaller.
TEST(ChangingLevels, AStackedLevelAgreesWithAFreshBake) {
  const auto level = std::make_shared<Level>(two_floors().source(), NavSpec(), Workers(1));
  int reachable = 0;
  int unreachable = 0;
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    Random random(seed);
    Stage stage(level);
    const World& world = stage.world();
    for (int i = 0; i < 40; ++i)
      stage.step({any_change(random, world, [&](auto id) { return on_either_floor(random, id); })});
    const auto tight = baked_with(world.obstacles(), 0.35F);
    const auto exact = baked_with(world.obstacles(), 0);
    const auto loose = baked_with(world.obstacles(), -0.35F);
    for (int i = 0; i < 100; ++i) {
      const Vec3 from = tight->navmesh().random_ground(random).value().at;
      const Vec3 to = tight->navmesh().random_ground(random).value().at;
      const PathView ours = world.find_path(from, to);
      const PathView longest = tight->find_path(from, to);
      const PathView shortest = loose->find_path(from, to);
      if (longest.status == PathStatus::complete) {
        ASSERT_EQ(ours.status, PathStatus::complete) << seed << " " << i;
        ASSERT_LT(ours.length, 1.05F * longest.length + 0.5F) << seed << " " << i;
      }
      if (ours.status == PathStatus::complete) {
        ASSERT_EQ(shortest.status, PathStatus::complete) << seed << " " << i;
        ASSERT_GT(ours.length, 0.95F * shortest.length - 0.5F) << seed << " " << i;
      }
      ++(ours.status == PathStatus::complete ? reachable : unreachable);
      ASSERT_EQ(world.line_of_sight(raised(from, 1.6F), raised(to, 1.6F)),
                exact->line_of_sight(raised(from, 1.6F), raised(to, 1.6F)));
    }
  }
  EXPECT_GT(reachable, 100);
  EXPECT_GT(unreachable, 20);
}

bool stands_in_obstacle(const World& world, Vec3 at) {
  return std::ranges::any_of(world.obstacles(), [&](const Obstacle& obstacle) {
    return TurnedBox::of(obstacle.box, obstacle.yaw)
        .entered_by(raised(at, 0.6F), raised(at, 1))
        .has_value();
  });
}

TEST(ChangingLevels, NoMobIsInsideAnObstacleForMoreThanASecond) {
  const auto stacked = std::make_shared<Level>(two_floors().source(), NavSpec(), Workers(1));
  int longest = 0;
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    Random random(seed);
    Stage stage(seed % 2 == 0 ? stacked : level_of(room(26, 16)));
    const NavMesh& ground = stage.setup.level->navmesh();
    std::array kinds{archetype("guard"), archetype("rover"), archetype("hound"), archetype("post")};
    kinds[1].behaviour = RestBehaviour::wander;
    kinds[1].wander_pause = 0.2F;
    kinds[2].sight = {.radius = 30, .angle = 360};
    kinds[3].type = MobType::dummy;
    for (EntityId id = 1; id <= 24; ++id)
      stage.add_mob(id, kinds[id % 4], ground.random_ground(random)->at);
    const World& world = stage.world();
    std::map<EntityId, int> ticks_inside;
    for (int tick = 0; tick < 800; ++tick) {
      std::vector<Command> commands;
      if (tick % 40 == 0) commands.push_back(Player{100, ground.random_ground(random)->at});
      if (random.chance(0.15F))
        commands.push_back(
            any_change(random, world, [&](auto id) { return on_either_floor(random, id); }));
      stage.step(commands);
      ASSERT_EQ(validate(world), std::vector<std::string>());
      world.for_each_entity([&](const EntityState& mob) {
        int& ticks = ticks_inside[mob.id];
        ticks = !mob.is_player && stands_in_obstacle(world, mob.at) ? ticks + 1 : 0;
        longest = std::max(longest, ticks);
        ASSERT_LE(ticks, 20) << "seed " << seed << ", tick " << tick << ", mob " << mob.id;
      });
      ASSERT_FALSE(HasFailure());
    }
  }
  EXPECT_GT(longest, 2);
}

TEST(ChangingLevels, AMobStepsOutWithoutPassingAWall) {
  Stage stage("@@@@@@@@@@@\n@.....@...@\n@.....@...@\n@@@@@@@@@@@\n");
  stage.add_mob(1, archetype("guard"), {5.5, 0, 2});
  stage.step({SetObstacle{1, {2.5, 0, 0}, {6.5, 2, 4}}});
  stage.run(1);
  EXPECT_LT(stage.view(1).at.x, 2.3F);
  stage.step({RemoveObstacle{1}});
  stage.run(3);
  EXPECT_EQ(stage.view(1).at, Vec3(5.5, 0, 2));
}

TEST(ChangingLevels, OnlyThoseWhomAChangeConcernsPlanAgain) {
  std::string rows = room(200, 30);
  for (int z = 1; z < 24; ++z) rows[z * 201 + 20] = '@';
  const auto paths_with = [&](const std::function<Command(int)>& change) {
    Stage stage(rows, {{7, {{180, 0, 1}, {181, 3, 29}}, true}});
    Archetype hound = archetype("hound");
    hound.leash = 500;
    for (EntityId id = 1; id <= 10; ++id) stage.add_mob(id, hound, {3 + id, 0, 3});
    std::vector<Command> start{Player{100, {25, 0, 3}}};
    for (EntityId id = 1; id <= 10; ++id) start.push_back(OrderAttack{id, 100});
    stage.step(start);
    std::uint32_t paths = 0;
    for (int tick = 0; tick < 40; ++tick) {
      stage.step({change(tick)});
      paths += stage.frame().counts.paths;
    }
    return paths;
  };
  const std::uint32_t quiet = paths_with([](int) { return SetDoor{7, true}; });
  EXPECT_EQ(paths_with([](int tick) { return SetDoor{7, tick % 2 == 0}; }), quiet);
  EXPECT_EQ(paths_with([](int tick) {
              return SetObstacle{1, {100 + tick, 0, 3}, {102 + tick, 2, 9}};
            }),
            quiet);
  EXPECT_GE(paths_with([](int) { return SetObstacle{1, {17, 0, 23}, {23, 2, 26}}; }), quiet + 10);
}

TEST(ChangingLevels, AMobFarAwayTurnsAsideInGoodTime) {
  Stage stage(room(200, 30));
  stage.add_mob(1, archetype("runner"), {3, 0, 15});
  stage.step({OrderMove{1, {190, 0, 15}, 10}});
  stage.step({SetObstacle{1, {150, 0, 1}, {151, 2, 25}}});
  stage.run(1);
  EXPECT_GT(stage.events<event::MoveTarget>().back().points.size(), 1);
  stage.run(20);
  EXPECT_EQ(stage.view(1).at, Vec3(190, 0, 15));
}

TEST(ChangingLevels, AMobThatIsShutOutLearnsOfAWayThatOpensFarAway) {
  std::string rows = room(200, 12);
  for (int x = 1; x < 197; ++x) rows[6 * 201 + x] = '@';
  Stage stage(rows);
  stage.setup.obstacles = {{1, {{196, 0, 6}, {200, 2, 7}}}};
  stage.add_mob(1, archetype("runner"), {3, 0, 3});
  stage.step({OrderMove{1, {3, 0, 9}, 40}});
  stage.run(2);
  stage.step({RemoveObstacle{1}});
  stage.run(14);
  EXPECT_EQ(stage.view(1).at, Vec3(3, 0, 9));
}

TEST(ChangingLevels, ABurstIsSpreadOverTicksInItsOrderAndSurvivesASave) {
  Stage stage(room(130, 130));
  std::vector<Command> burst;
  Random random(1);
  for (std::uint64_t id = 1; id <= 600; ++id) {
    const Vec3 at{random.between(10, 120), 0, random.between(10, 120)};
    burst.push_back(SetObstacle{id, at, at + Vec3(0.5F, 2, 0.5F), random.between(0, 90)});
  }
  burst.front() = SetObstacle{1, {2, 0, 2}, {4, 2, 4}};
  burst.back() = SetObstacle{600, {2, 0, 6}, {4, 2, 8}};
  stage.step(burst);
  const auto is_free = [&](Vec3 at) {
    return stage.world().navmesh().locate(at, 0.1F).has_value();
  };
  EXPECT_FALSE(is_free({3, 0, 3}));
  EXPECT_TRUE(is_free({3, 0, 7}));

  stage.step();
  std::vector<std::string> losses;
  World restored(stage.setup, stage.world().save(), losses);
  Frame frame;
  int ticks = 0;
  for (; stage.frame().counts.ground_backlog > 0; ++ticks) {
    stage.step();
    restored.step({}, frame);
    EXPECT_LT(stage.frame().counts.ground_work, 25'000);
    ASSERT_EQ(frame.counts.ground_work, stage.frame().counts.ground_work);
    ASSERT_EQ(frame.counts.ground_backlog, stage.frame().counts.ground_backlog);
  }
  EXPECT_GT(ticks, 1);
  EXPECT_FALSE(is_free({3, 0, 7}));
}

TEST(ChangingLevels, ALargeRegionHasNoSeams) {
  Stage stage(room(200, 20));
  Archetype hound = archetype("hound");
  hound.leash = 500;
  stage.add_mob(1, hound, {30, 0, 10});
  stage.add_mob(2, hound, {195, 0, 10});
  stage.step({SetRegion{"town", Vec3(20, 0, 0), Vec3(180, 3, 20), true},
              OrderMove{1, {190, 0, 5}, 20}, OrderMove{2, {5, 0, 10}, 20}});
  stage.run(10);
  EXPECT_EQ(stage.view(1).at, Vec3(190, 0, 5));
  EXPECT_NEAR(stage.view(2).at.x, 180.25F, 0.05F);
  stage.step({SetRegion{.name = "town", .safe = false}});
  stage.run(10);
  EXPECT_EQ(stage.view(2).at, Vec3(5, 0, 10));
}

TEST(ChangingLevels, AFliersEventsAndStateAreRaisedAlikeAndAReloadMayLowerIt) {
  Stage stage(room(20, 12));
  Archetype bat = archetype("bat");
  bat.hover = 2.5F;
  stage.add_mob(1, bat, {3, 0, 3});
  stage.step({OrderMove{1, {15, 0, 3}}});
  EXPECT_EQ(stage.events<event::Spawned>().at(0).at.y, 2.5F);
  EXPECT_EQ(stage.events<event::MoveTarget>().at(0).points.back(), Vec3(15, 2.5F, 3));
  EXPECT_EQ(stage.view(1).motion->to, Vec3(15, 2.5F, 3));

  Rules next = stage.rules;
  next.archetypes[0].hover = 1;
  stage.step({ReloadRules{std::make_shared<Rules>(next)}});
  EXPECT_EQ(stage.events<event::Placed>().at(0).at.y, 1);
  stage.run(5);
  EXPECT_EQ(stage.events<event::Arrived>().at(0).at, Vec3(15, 1, 3));

  next.archetypes[0].moves_on = 1 << 1;
  EXPECT_EQ(stage.step({ReloadRules{std::make_shared<Rules>(next)}}).refusal, Refusal::bad_value);
}

}  // namespace
}  // namespace mobmind::testing
