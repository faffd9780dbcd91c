#include "geometry/sight/ray_scene.h"
#include "geometry/sight/wall_grid.h"
#include "levels.h"

namespace mobmind::testing {
namespace {

constexpr LayerMask kAll = ~LayerMask{0};

// The plain twin: every triangle in turn. Nothing if the answer hangs on rounding.
std::optional<bool> clear_by_brute_force(const Mesh& mesh, Vec3 from, Vec3 to, LayerMask mask) {
  constexpr double kGrazing = 1e-3;
  const glm::dvec3 along = glm::dvec3(to) - glm::dvec3(from);
  bool grazes = false;
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    const Triangle t = triangle_of(mesh, i);
    if ((mask >> mesh.layers[i] & 1) == 0 || !rect_of(t).touches(rect_of(std::array{from, to})))
      continue;
    const glm::dvec3 first(t[0]);
    const glm::dvec3 side_u = glm::dvec3(t[1]) - first;
    const glm::dvec3 side_v = glm::dvec3(t[2]) - first;
    const glm::dvec3 offset = glm::dvec3(from) - first;
    const double scale = glm::dot(side_u, glm::cross(along, side_v));
    if (scale == 0) continue;
    const double u = glm::dot(offset, glm::cross(along, side_v)) / scale;
    const double v = glm::dot(along, glm::cross(offset, side_u)) / scale;
    const double share = glm::dot(side_v, glm::cross(offset, side_u)) / scale;
    const double inside = std::min({u, v, 1 - u - v, share, 1 - share});
    if (inside > kGrazing) return false;
    grazes |= inside > -kGrazing;
  }
  return grazes ? std::nullopt : std::optional(true);
}

// Walls that continue, overlap and stand on each other, half walls, and a few loose triangles.
LevelSource random_level(Random& random, Vec3 offset, int walls) {
  Shapes shapes(offset);
  shapes.floor({0, 0, 0}, {80, 0, 80});
  for (int i = 0; i < walls; ++i) {
    Vec2 at(random.below(80), random.below(80));
    const Vec2 step = i % 3 == 0 ? Vec2(random.between(-6, 6), random.between(-6, 6))
                                 : Vec2(random.below(3), random.below(5)) - Vec2(1, 2);
    for (int part = 0; part < 3; ++part) {
      const auto low = static_cast<float>(random.below(2));
      const auto layer = static_cast<std::uint8_t>(random.chance(0.8F) ? 0 : 1 + random.below(2));
      shapes.wall(at, at + step, low, low + 1 + static_cast<float>(random.below(2)), layer);
      at += step * static_cast<float>(random.below(3));
    }
  }
  const auto near = [&](Vec3 at) {
    return at + Vec3(random.between(0, 5), random.unit(), random.between(0, 5));
  };
  for (int i = 0; i < 3; ++i) {
    const Vec3 at{random.between(0, 80), random.between(0, 2), random.between(0, 80)};
    shapes.triangle({at, near(at), near(at)}).triangle({at, raised(at, 1), at + Vec3(4, 0, 1)});
  }
  return shapes.source();
}

TEST(Sight, AgreesWithEmbreeAndWithBruteForce) {
  std::array<int, 3> answers{};
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Random random(seed);
    const Vec3 offset = seed % 2 == 0 ? Vec3(0) : Vec3(-20000, 300, 50000);
    const LevelSource source = random_level(random, offset, seed < 4 ? 150 : 600);
    const Sight sight(source);
    const RayScene rays(source.mesh);
    const WallGrid walls(source.mesh);
    for (int i = 0; i < 6000; ++i) {
      const Vec3 from = offset + Vec3(random.between(-10, 90), random.between(-0.2F, 3.5F),
                                      random.between(-10, 90));
      const float reach = i % 5 == 0 ? 40 : 12;
      const Vec3 to = from + Vec3(random.between(-reach, reach), random.between(-1, 1),
                                  i % 7 == 0 ? 0 : random.between(-reach, reach));
      const LayerMask mask = 1 + random.below(7);
      ++answers[static_cast<int>(walls.test(from, to, mask))];
      const bool clear = sight.clear(from, to, mask);
      // Brute force is slow, so it sees a sample and settles every difference.
      if (i % 20 != 0 && clear == rays.clear(from, to, mask)) continue;
      const std::optional<bool> expected = clear_by_brute_force(source.mesh, from, to, mask);
      if (!expected) continue;
      ASSERT_EQ(clear, *expected) << "seed " << seed << ", ray " << i;
      ASSERT_EQ(rays.clear(from, to, mask), *expected) << "seed " << seed << ", ray " << i;
    }
  }
  for (const int count : answers) EXPECT_GT(count, 1000);
}

TEST(Sight, NoRaySlipsThroughASeam) {
  const LevelSource source = Shapes().wall({0, 0}, {3, 1}).wall({3, 1}, {7, 0}).source();
  const Sight sight(source);
  const RayScene rays(source.mesh);
  Random random(1);
  for (int i = 0; i < 4000; ++i) {
    const float share = random.between(0.1F, 0.9F);
    const Vec3 seam = i % 2 == 0 ? Vec3(3, 3 * share, 1) : Vec3(3, 3, 1) * share;
    const Vec3 along{random.between(-2, 2), random.between(-1, 1), 3};
    ASSERT_FALSE(sight.clear(seam - along, seam + along, kAll)) << i;
    ASSERT_FALSE(rays.clear(seam - along, seam + along, kAll)) << i;
  }
}

TEST(Sight, CellsThatTouchAtACornerBlockAndWaterDoesNot) {
  const Sight sight(grid(".@W.\n@.W.\n"));
  EXPECT_FALSE(sight.clear({0.5F, 1.6F, 0.5F}, {1.5F, 1.6F, 1.5F}, sight.default_mask()));
  EXPECT_TRUE(sight.clear({1.5F, 1.6F, 1.5F}, {3.5F, 1.6F, 1.5F}, sight.default_mask()));
  EXPECT_TRUE(sight.clear({0.5F, 3.1F, 0.5F}, {3.5F, 3.1F, 0.5F}, sight.default_mask()));
}

TEST(Sight, OnlyMaskedLayersBlockAndTheNearestIsNamed) {
  const Sight sight(
      Shapes().wall({2, -1}, {2, 1}, 0, 3, 1).wall({4, -1}, {4, 1}, 0, 3, 2).source());
  const Vec3 from{0, 1, 0};
  EXPECT_EQ(sight.default_mask(), 0b101U);
  EXPECT_TRUE(sight.clear(from, {3, 1, 0}, sight.default_mask()));
  EXPECT_FALSE(sight.clear(from, {3, 1, 0}, 0b010));
  EXPECT_EQ(sight.first_obstacle(from, {8, 1, 0}, kAll)->layer, 1);
  EXPECT_TRUE(within(sight.first_obstacle(from, {8, 1, 0}, 0b101)->at, {4, 1, 0}, 1e-4F));
  EXPECT_FALSE(sight.first_obstacle(from, {8, 1, 0}, 0b001));
}

TEST(Sight, ASurfaceAtAnEndIsNotInTheWay) {
  const Sight sight(Shapes().floor({0, 0, 0}, {8, 0, 8}).wall({4, 0}, {4, 8}).source());
  EXPECT_TRUE(sight.clear({1, 1, 1}, {4, 1, 2}, kAll));
  EXPECT_TRUE(sight.clear({1, 0, 1}, {2, 2, 2}, kAll));
  EXPECT_TRUE(sight.clear({4, 1, 1}, {4, 1, 1}, kAll));
}

TEST(Sight, SurvivesNumbersThatAreNotFinite) {
  const Sight sight(grid(".@.\n"));
  for (const float bad : {kInfinity, std::nanf(""), 3e38F}) {
    for (const Vec3 at : {Vec3(bad, 1, 0.5F), Vec3(2.5F, bad, 0.5F), Vec3(bad)}) {
      EXPECT_TRUE(sight.clear({0.5F, 1, 0.5F}, at, kAll));
      EXPECT_TRUE(sight.clear(at, at, kAll));
    }
  }
}

}  // namespace
}  // namespace mobmind::testing
