#include "levels.h"

namespace mobmind::testing {
namespace {

// A platform ends at X = 10, and the ground beyond the gap lies lower by `drop`.
Shapes ledge(float drop, float gap) {
  Shapes shapes;
  shapes.floor({0, drop, 0}, {10, drop, 6}).floor({10 + gap, 0, 0}, {20, 0, 6});
  if (drop > 0) shapes.wall({10, 0}, {10, 6}, 0, drop);
  return shapes;
}

PathStatus status_between(const LevelSource& source, const NavSpec& spec, Vec3 from, Vec3 to) {
  return route(Level(source, spec, two_workers()).navmesh(), from, to).status;
}

TEST(AutoLinks, ADropLeadsDownButNotUp) {
  const Level level(ledge(3, 0).source(), {.auto_links = {.drop = 3}}, two_workers());
  const Route down = route(level.navmesh(), {2, 3, 3}, {18, 0, 3});
  EXPECT_EQ(down.status, PathStatus::complete);
  EXPECT_EQ(std::ranges::count(down.points, Traversal::jump, &Waypoint::by), 1);
  EXPECT_LT(down.length, 19);
  EXPECT_TRUE(can_be_walked(level.navmesh(), down));
  EXPECT_EQ(route(level.navmesh(), {18, 0, 3}, {2, 3, 3}).status, PathStatus::partial);
}

TEST(AutoLinks, KeepToTheHighestDropAndTheWidestGap) {
  struct Case {
    float drop;
    float gap;
    AutoLinks limits;
    bool linked;
  };
  for (const Case& each : std::vector<Case>{{3, 0, {}, false},
                                            {3, 0, {2.8F, 0}, false},
                                            {3, 0, {0, 3}, false},
                                            {0, 2, {0, 2}, true},
                                            {0, 2, {0, 1.7F}, false},
                                            {0, 1, {5, 0}, false},
                                            {3, 2, {3, 2}, true},
                                            {3, 2, {3, 1}, false}}) {
    EXPECT_EQ(status_between(ledge(each.drop, each.gap).source(), {.auto_links = each.limits},
                             {2, each.drop, 3}, {18, 0, 3}) == PathStatus::complete,
              each.linked)
        << each.drop << " down and " << each.gap << " across";
  }
}

TEST(AutoLinks, ABalconyDropsOntoTheFloorThatRunsUnderIt) {
  const Shapes hall = Shapes().floor({0, 0, 0}, {20, 0, 6}).floor({0, 3, 0}, {10, 3, 6});
  const Level level(hall.source(), {.auto_links = {.drop = 4}}, two_workers());
  const Route down = route(level.navmesh(), {2, 3, 3}, {2, 0, 3});
  ASSERT_EQ(down.status, PathStatus::complete);
  EXPECT_GT(std::ranges::find(down.points, Traversal::jump, &Waypoint::by)->at.x, 10);
}

TEST(AutoLinks, NeverPassAWallARailingOrADoor) {
  NavSpec spec{.auto_links = {4, 4}};
  EXPECT_EQ(status_between(ledge(3, 0).wall({10, 0}, {10, 6}, 3, 4, 1).source(), spec, {2, 3, 3},
                           {18, 0, 3}),
            PathStatus::partial);
  EXPECT_EQ(status_between(grid("...@...\n...@...\n"), spec, {1, 0, 1}, {6, 0, 1}),
            PathStatus::partial);
  const LevelSource stream = grid("...WW...\n...WW...\n");
  EXPECT_EQ(status_between(stream, spec, {1, 0, 1}, {7, 0, 1}), PathStatus::complete);
  EXPECT_EQ(status_between(stream, spec, {7, 0, 1}, {1, 0, 1}), PathStatus::complete);
  spec.doors = {{{3.9F, 0, 0}, {4.1F, 3, 2}}};
  EXPECT_EQ(status_between(stream, spec, {1, 0, 1}, {7, 0, 1}), PathStatus::partial);
}

}  // namespace
}  // namespace mobmind::testing
