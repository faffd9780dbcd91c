// Clients are sent every move target, so these tests count them in the busiest kind of fight.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "sim/stage.h"

namespace mobmind::testing {
namespace {

struct PartyFight {
  double move_targets_a_mob_second = 0;
  // In this share of all looks at a mob, another was nearer than 70% of touching.
  double overlapping = 0;
  std::size_t blows = 0;
};

std::size_t count_overlapping(World& world) {
  std::vector<Vec3> places;
  world.for_each_entity([&](const EntityState& entity) {
    if (!entity.is_player) places.push_back(entity.at);
  });
  return std::ranges::count_if(places, [&](const Vec3& at) {
    return std::ranges::any_of(
        places, [&](const Vec3& other) { return &other != &at && within(at, other, 0.35F); });
  });
}

// Four players run for 3 s at 4 m/s and stand for 3 s, along the sides of a pentagon.
PartyFight fight_party(std::uint32_t mobs, float speed) {
  constexpr int kLegs = 5;
  Stage stage(room(60, 60));
  Archetype ghoul = archetype("ghoul");
  ghoul.sight = {40, 360, 40};
  ghoul.leash = 200;
  ghoul.speed = speed;
  stage.rules.archetypes = {ghoul};
  stage.setup.spawners = {{0, mobs, Vec3(30, 0, 30), 12}};
  Vec3 centre(22, 0, 24);
  const auto spot_of = [&](int player) {
    return centre + lifted(direction_of(90.F * static_cast<float>(player)) * 2.F);
  };
  std::vector<Command> commands;
  for (int player = 0; player < 4; ++player)
    commands.emplace_back(command::Player{100U + player, spot_of(player)});
  std::size_t overlapping = 0;
  for (int leg = 0; leg < kLegs; ++leg) {
    centre += lifted(direction_of(72.F * static_cast<float>(leg)) * 12.F);
    for (int player = 0; player < 4; ++player)
      commands.emplace_back(command::Walk{100U + player, spot_of(player), 4});
    stage.step(std::exchange(commands, {}));
    for (int look = 0; look < 12; ++look) {
      stage.run(0.5F);
      overlapping += count_overlapping(stage.world());
    }
  }
  return {static_cast<double>(stage.events<event::MoveTarget>().size()) / mobs / stage.time(),
          static_cast<double>(overlapping) / (mobs * 12 * kLegs),
          stage.events<event::Damaged>().size()};
}

TEST(Crowds, SendFewMoveTargetsAndStillKeepApartAndStrike) {
  for (const std::uint32_t mobs : {20, 200}) {
    for (const float speed : {3.5F, 5.F}) {
      const PartyFight fight = fight_party(mobs, speed);
      fmt::print("{} mobs at {} m/s: {:.2f} move targets a second, {:.1f}% overlap, {} blows\n",
                 mobs, speed, fight.move_targets_a_mob_second, 100 * fight.overlapping,
                 fight.blows);
      EXPECT_LE(fight.move_targets_a_mob_second, 2.5);
      // Few events must not come from walking through each other, or from hanging back.
      EXPECT_LE(fight.overlapping, mobs == 20 ? 0.03 : 0.1);
      EXPECT_GE(fight.blows, 170);
    }
  }
}

}  // namespace
}  // namespace mobmind::testing
