// Cuts and costs on a navmesh. tests/sim/changing_levels_test.cpp compares them with fresh bakes.

#include <map>

#include "levels.h"

namespace mobmind::testing {
namespace {

std::string field(int width, int depth) {
  std::string rows;
  for (int row = 0; row < depth; ++row) rows += std::string(width, '.') + "\n";
  return rows;
}

Cut obstacle(std::uint64_t id, const Box& box, float yaw = 0) {
  return {{CutKind::obstacle, id}, TurnedBox::of(box, yaw)};
}

Cut costing(std::uint64_t id, Vec2 min, Vec2 max, float cost) {
  return {{CutKind::region, id}, TurnedBox::of({lifted(min, -1), lifted(max, 1)}), {}, cost};
}

float metres_in(const Route& path, const Rect& area) {
  constexpr int kSteps = 200;
  float metres = 0;
  Vec3 from = path.start;
  for (const Waypoint& point : path.points) {
    for (int i = 0; i < kSteps; ++i) {
      const Vec2 at = flat(glm::mix(from, point.at, (static_cast<float>(i) + 0.5F) / kSteps));
      if (area.touches({at, at})) metres += glm::distance(from, point.at) / kSteps;
    }
    from = point.at;
  }
  return metres;
}

Cut any_cut(Random& random) {
  const Vec3 middle{random.between(-2, 50), 1, random.between(-2, 50)};
  const Vec3 half{random.between(0.02F, 1.5F), 1, random.between(0.02F, 6)};
  const TurnedBox box{middle, half, direction_of(random.chance(0.3F) ? 0 : random.between(0, 360))};
  const std::uint32_t id = random.below(40);
  if (id < 5) return {{CutKind::door, id}, box, id};
  if (id < 9) return {{CutKind::region, id}, box.widened(3), {}, id % 2 == 0 ? 0.5F : 6};
  return {{CutKind::obstacle, id}, box};
}

TEST(Cuts, GiveTheSameAnswersWhateverCameBefore) {
  const std::vector<std::uint8_t> gates{1, 0, 1, 1, 0};
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    Random random(seed);
    std::string rows = field(48, 48);
    for (char& cell : rows) cell = cell == '.' && random.chance(0.04F) ? '@' : cell;
    const Level level(grid(rows), {.links = {{{5.5, 0, 5.5}, {9.5, 0, 12.5}}}}, two_workers());
    NavMesh changed(level.navmesh());
    std::map<CutId, Cut> in_place;
    for (int step = 0; step < 150; ++step) {
      const Cut cut = any_cut(random);
      if (random.chance(0.3F)) {
        changed.change({}, {&cut.id, 1});
        in_place.erase(cut.id);
      } else {
        changed.change({&cut, 1});
        in_place[cut.id] = cut;
      }
    }
    std::vector<Cut> cuts;
    std::vector<CutId> ids;
    for (const auto& [id, cut] : in_place) {
      cuts.push_back(cut);
      ids.push_back(id);
    }
    NavMesh fresh(level.navmesh());
    fresh.change(cuts);
    ASSERT_EQ(corners_of(changed), corners_of(fresh));

    for (int i = 0; i < 150; ++i) {
      const Vec3 from = changed.random_ground(random).value().at;
      const Vec3 to = changed.random_ground(random).value().at;
      const Route path = route(changed, from, to, gates);
      const Route same = route(fresh, from, to, gates);
      ASSERT_EQ(std::tuple(path.status, path.length, path.work),
                std::tuple(same.status, same.length, same.work));
      ASSERT_TRUE(can_be_walked(changed, path, gates)) << "seed " << seed << ", path " << i;
      ASSERT_TRUE(path.status != PathStatus::complete || within(path.end(), to, 0.01F));

      const Vec3 near = from + Vec3(random.between(-2, 2), 0, random.between(-2, 2));
      ASSERT_EQ(changed.is_open_between(from, near), fresh.is_open_between(from, near));
      if (changed.is_open_between(from, near)) {
        ASSERT_TRUE(changed.walk(changed.locate(from).value(), near, gates).reached);
      }
    }
    changed.change({}, ids);
    EXPECT_EQ(corners_of(changed), corners_of(level.navmesh()));
  }
}

TEST(Cuts, LeaveTheSharedMeshAlone) {
  const Level level(grid(field(20, 10)), {}, two_workers());
  NavMesh own(level.navmesh());
  own.change(std::array{obstacle(1, {{9, 0, 0}, {10, 2, 10}})});
  const Route stopped = route(own, {2, 0, 5}, {18, 0, 5});
  EXPECT_EQ(stopped.status, PathStatus::partial);
  EXPECT_TRUE(within(stopped.end(), {8.75F, 0, 5}, 0.01F));
  EXPECT_EQ(route(level.navmesh(), {2, 0, 5}, {18, 0, 5}).length, 16);
  EXPECT_EQ(route(NavMesh(level.navmesh()), {2, 0, 5}, {18, 0, 5}).length, 16);
}

TEST(Cuts, AnAgentStepsOverALowBoxAndPassesUnderAHighOne) {
  const Level level(grid(field(20, 10)), {}, two_workers());
  const auto passes = [&](float bottom, float top) {
    NavMesh own(level.navmesh());
    own.change(std::array{obstacle(1, {{9, bottom, 0}, {10, top, 10}})});
    return route(own, {2, 0, 5}, {18, 0, 5}).status == PathStatus::complete;
  };
  EXPECT_TRUE(passes(0, 0.5F));
  EXPECT_FALSE(passes(0, 0.6F));
  EXPECT_FALSE(passes(1.7F, 3));
  EXPECT_TRUE(passes(1.8F, 3));
}

TEST(Cuts, AnObstacleOnALinkOrOnItsEndClosesIt) {
  const Level level(grid("....WWWW....\n....WWWW....\n....WWWW....\n"),
                    {.links = {{{3, 0, 1.5}, {9, 0, 1.5}}}}, two_workers());
  NavMesh own(level.navmesh());
  for (const float x : {2.8F, 6.F, 8.8F}) {
    const Cut cut = obstacle(1, {{x, 0, 1.3F}, {x + 0.4F, 2, 1.7F}});
    own.change({&cut, 1});
    EXPECT_EQ(route(own, {1, 0, 1}, {11, 0, 1}).status, PathStatus::partial) << x;
    own.change(std::array{obstacle(1, {{1.8F, 0, 0}, {2, 2, 0.6F}})});
    EXPECT_EQ(route(own, {1, 0, 1}, {11, 0, 1}).status, PathStatus::complete) << x;
  }
}

TEST(Cuts, AWalledInGoalDoesNotFloodTheLevel) {
  Random random(1);
  std::string rows = field(160, 160);
  for (char& cell : rows) cell = cell == '.' && random.chance(0.03F) ? '@' : cell;
  const Level level(grid(rows), {}, two_workers());
  NavMesh own(level.navmesh());
  own.change(
      std::array{obstacle(1, {{70, 0, 70}, {80, 2, 71}}), obstacle(2, {{70, 0, 79}, {80, 2, 80}}),
                 obstacle(3, {{70, 0, 70}, {71, 2, 80}}), obstacle(4, {{79, 0, 70}, {80, 2, 80}})});
  const Route path = route(own, {60, 0, 75}, {73, 0, 75});
  EXPECT_EQ(path.status, PathStatus::partial);
  EXPECT_LT(path.work, 200);
  EXPECT_TRUE(can_be_walked(own, route(own, {2, 0, 2}, {150, 0, 155})));
}

TEST(Costs, APathGoesRoundDearGroundUnlessThatIsFarther) {
  const Level level(grid(field(40, 40)), {}, two_workers());
  const Rect lava{{18, 5}, {22, 35}};
  NavMesh own(level.navmesh());
  own.change(std::array{costing(1, lava.min, lava.max, 20)});
  const Route round = route(own, {10, 0, 18}, {30, 0, 18});
  EXPECT_EQ(metres_in(round, lava), 0);
  EXPECT_NEAR(round.length, 2 * std::hypot(7.75F, 13.25F) + 4.5F, 0.1F);
  own.change(std::array{costing(1, lava.min, lava.max, 2)});
  EXPECT_NEAR(route(own, {10, 0, 18}, {30, 0, 18}).length, 20, 0.1F);
}

TEST(Costs, APathTakesACheapRoadAndALaterRegionBridgesLava) {
  const Level level(grid(field(60, 20)), {}, two_workers());
  const Rect road{{0, 10}, {60, 13}};
  NavMesh own(level.navmesh());
  own.change(std::array{costing(1, road.min, road.max, 0.3F)});
  EXPECT_GT(metres_in(route(own, {3, 0, 3}, {57, 0, 3}), road.grown(0.01F)), 45);

  own.change(std::array{costing(1, {28, 0}, {32, 20}, 50), costing(2, {27, 15}, {33, 17}, 1.1F)});
  EXPECT_GT(metres_in(route(own, {20, 0, 3}, {40, 0, 3}), {{28, 14}, {32, 18}}), 3.9F);
}

// Dijkstra's search over a fine grid, with sixteen directions, is within 3% of the true least cost.
TEST(Costs, PathsAreNearlyTheCheapest) {
  constexpr int kSide = 80;
  constexpr float kCell = 0.5F;
  const Level level(grid(field(41, 41)), {.agent_radii = {0}}, two_workers());
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    Random random(seed);
    std::vector<Cut> cuts;
    for (std::uint64_t id = 1; id <= 8; ++id) {
      const Vec2 corner{random.below(32), random.below(32)};
      const Vec2 size{2 + random.below(14), 2 + random.below(14)};
      cuts.push_back(costing(id, corner, corner + size, std::array{0.5F, 3.F, 10.F}[id % 3]));
    }
    NavMesh own(level.navmesh());
    own.change(cuts);
    const auto cost_of = [&](Vec2 from, Vec2 to, int steps) {
      float sum = 0;
      for (int i = 0; i < steps; ++i) {
        const Vec2 at =
            glm::mix(from, to, (static_cast<float>(i) + 0.5F) / static_cast<float>(steps));
        // A path on the rim of two grounds may count as on the cheaper.
        float least = kInfinity;
        for (const Vec2 shift :
             {Vec2(0.02F), Vec2(-0.02F), Vec2(0.02F, -0.02F), Vec2(-0.02F, 0.02F)}) {
          float cost = 1;
          for (const Cut& cut : cuts)
            cost = cut.box.rect().touches({at + shift, at + shift}) ? *cut.cost : cost;
          least = std::min(least, cost);
        }
        sum += least;
      }
      return sum * glm::distance(from, to) / static_cast<float>(steps);
    };
    const auto point_of = [&](int node) {
      return (Vec2(node % kSide, node / kSide) + 0.5F) * kCell;
    };
    const auto start = static_cast<int>(random.below(kSide * kSide));
    std::map<int, float> least;
    for (std::multimap<float, int> queue{{0.F, start}}; !queue.empty();) {
      const auto [cost, node] = *queue.begin();
      queue.erase(queue.begin());
      if (!least.emplace(node, cost).second) continue;
      for (int step = 0; step < 25; ++step) {
        const glm::ivec2 by{step % 5 - 2, step / 5 - 2};
        const glm::ivec2 to = glm::ivec2(node % kSide, node / kSide) + by;
        const int next = to.y * kSide + to.x;
        if (std::gcd(by.x, by.y) != 1 || std::min(to.x, to.y) < 0 ||
            std::max(to.x, to.y) >= kSide || least.contains(next))
          continue;
        queue.emplace(cost + cost_of(point_of(node), point_of(next), 4), next);
      }
    }
    double ratios = 0;
    constexpr int kGoals = 30;
    for (int i = 0; i < kGoals; ++i) {
      const auto goal = static_cast<int>(random.below(kSide * kSide));
      const Route path = route(own, lifted(point_of(start)), lifted(point_of(goal)));
      float cost = 0;
      Vec3 at = path.start;
      for (const Waypoint& point : path.points) {
        cost += cost_of(flat(at), flat(point.at), 100);
        at = point.at;
      }
      EXPECT_LT(cost, 1.25F * least[goal] + 2) << "seed " << seed << ", goal " << i;
      ratios += (cost + 1) / (least[goal] + 1);
    }
    EXPECT_LT(ratios / kGoals, 1.05) << "seed " << seed;
  }
}

TEST(Costs, TheBakeKeepsALayersCost) {
  Shapes shapes;
  shapes.floor({0, 0, 0}, {40, 0, 30});
  shapes.quad({18, 0, 0}, {18, 0, 24}, {22, 0, 24}, {22, 0, 0}, 1);
  LevelSource source = shapes.source();
  source.layers[1] = {.name = "lava", .cost = 30};
  const Level level(source, {}, two_workers());
  const Route path = route(level.navmesh(), {10, 0, 12}, {30, 0, 12});
  EXPECT_EQ(metres_in(path, Rect{{18, 0}, {22, 24}}.grown(-0.3F)), 0);
  EXPECT_LT(path.length, 35);
}

}  // namespace
}  // namespace mobmind::testing
