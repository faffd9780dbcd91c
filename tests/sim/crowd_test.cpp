#include <gtest/gtest.h>

#include <algorithm>

#include "core/limits.h"
#include "sim/stage.h"

namespace mobmind::testing {
namespace {

Archetype hunter() {
  Archetype made = archetype("hunter");
  made.sight = {40, 360, 40};
  made.leash = 200;
  made.call_radius = 20;
  return made;
}

std::vector<EntityState> mobs_of(Stage& stage) {
  std::vector<EntityState> mobs;
  stage.world().for_each_entity([&](const EntityState& view) {
    if (!view.is_player) mobs.push_back(view);
  });
  return mobs;
}

float closest_pair(const std::vector<EntityState>& mobs) {
  float closest = 1e9F;
  for (std::size_t a = 0; a < mobs.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b)
      closest = std::min(closest, glm::distance(mobs[a].at, mobs[b].at));
  }
  return closest;
}

TEST(Crowds, AllGetThroughOneDoorwayAndNobodyEntersAWall) {
  constexpr int kWidth = 41;
  std::string rows = room(kWidth, 21);
  for (int row = 0; row < 21; ++row) rows[row * (kWidth + 1) + 20] = row == 10 ? '.' : '@';
  for (const int rate : {5, 20, 60}) {
    Stage stage(rows);
    stage.setup.tick_rate = rate;
    stage.rules.archetypes = {hunter()};
    stage.rules.archetypes[0].memory = 30;
    stage.setup.spawners = {{0, 60, Vec3(7, 0, 10), 5}};
    stage.step({command::Player{100, {15, 0, 10.5}}});
    stage.step({command::Walk{100, {34, 0, 10.5}, 2.5}});
    for (int tick = 0; tick < 30 * rate; ++tick) {
      if (tick == 9 * rate) stage.step({command::Walk{100, {34, 0, 16}, 1}});
      stage.step();
      for (const EntityState& mob : mobs_of(stage)) {
        const std::size_t cell =
            static_cast<int>(mob.at.z) * (kWidth + 1) + static_cast<int>(mob.at.x);
        ASSERT_EQ(rows[cell], '.') << rate << " at " << stage.time();
      }
    }
    for (const EntityState& mob : mobs_of(stage)) {
      EXPECT_LT(glm::distance(mob.at, stage.view(100).at), 6)
          << rate << ": " << mob.at.x << " " << mob.at.z;
    }
  }
}

TEST(Crowds, AttackersTakeDistinctPlacesAndKeepThem) {
  Stage stage(room(30, 30));
  stage.rules.archetypes = {hunter()};
  stage.setup.spawners = {{0, 24, Vec3(5, 0, 15), 3}};
  stage.step({command::Player{100, {20, 0, 15}}});
  stage.run(15);
  const std::vector<EntityState> settled = mobs_of(stage);
  EXPECT_GE(closest_pair(settled), 0.5F);
  EXPECT_GE(std::ranges::count_if(settled,
                                  [](const EntityState& mob) {
                                    return within(mob.at, {20, 0, 15}, 1.5F);
                                  }),
            9);
  stage.run(5);
  for (const EntityState& mob : settled)
    EXPECT_LT(glm::distance(stage.view(mob.id).at, mob.at), 0.05F);
}

TEST(Crowds, AWaitingAttackerMovesUpWhenAPlaceFallsFree) {
  Stage stage(room(30, 30));
  stage.rules.archetypes = {hunter()};
  stage.setup.spawners = {{0, 14, Vec3(5, 0, 15), 3, 0}};
  stage.step({command::Player{100, {20, 0, 15}}});
  stage.run(12);
  std::vector<Command> kills;
  for (const EntityState& mob : mobs_of(stage)) {
    if (within(mob.at, {20, 0, 15}, 1.5F)) kills.emplace_back(command::Kill{mob.id});
  }
  ASSERT_LT(kills.size(), 14);
  stage.step(kills);
  stage.run(4);
  for (const EntityState& mob : mobs_of(stage)) {
    EXPECT_TRUE(mob.state == MobState::dead || within(mob.at, {20, 0, 15}, 1.5F));
  }
}

TEST(Crowds, AClosingDoorStopsThoseOnTheirWayThrough) {
  Stage stage("@@@@@@@@@@@@\n@.....@....@\n@..........@\n@.....@....@\n@@@@@@@@@@@@\n",
              {{7, {{6, 0, 2}, {7, 3, 3}}, true}});
  stage.add_mob(1, archetype("guard"), {1.5, 0, 2.5});
  stage.step({command::OrderMove{1, {10.5, 0, 2.5}}});
  stage.run(0.5F);
  stage.step({command::SetDoor{7, false}});
  stage.run(4);
  EXPECT_NEAR(stage.view(1).at.x, 5.6F, 0.3F);
  stage.step({command::SetDoor{7, true}});
  stage.run(4);
  EXPECT_NEAR(stage.view(1).at.x, 10.5F, 0.01F);
}

TEST(Limits, PathsBeyondTheBudgetWaitAndAllAreAnswered) {
  constexpr int kWidth = 41;
  std::string rows = room(kWidth, 21);
  for (int row = 0; row < 19; ++row) rows[row * (kWidth + 1) + 20] = '@';
  Stage stage(rows);
  stage.rules.archetypes = {archetype("guard")};
  stage.setup.spawners = {{0, 5000, Vec3(9, 0, 9), 8}};
  std::vector<Command> orders;
  for (EntityId mob = 0; mob < 5000; ++mob)
    orders.emplace_back(command::OrderMove{kFirstServerId + mob, {30, 0, 3}});
  stage.step(orders);
  EXPECT_GT(stage.frame().counts.path_backlog, 0);
  stage.run(1);
  EXPECT_EQ(stage.frame().counts.path_backlog, 0);
}

TEST(Limits, AMobThatSplitsIntoItselfAndExplodesComesToAnEnd) {
  Stage stage(room(12, 12));
  Archetype bomb = archetype("bomb");
  bomb.health = 1;
  bomb.death = {DeathRules::Explosion{20, 50}, DeathRules::Split{0, limits::kSplitCount}, 0};
  stage.add_mob(1, bomb, {6, 0, 6});
  stage.add_mob(2, bomb, {7, 0, 6});
  stage.step({command::Kill{1}});
  EXPECT_LE(stage.events<event::Spawned>().size(),
            2 + limits::kDeathEffectsPerTick * limits::kSplitCount);
  stage.run(3);
  // A third generation would number 4,096.
  EXPECT_EQ(stage.events<event::Spawned>().size(), 2 * (1 + 16 + 256));
}

TEST(Limits, AChainOfExplosionsIsSpreadOverTicks) {
  Stage stage(room(310, 3));
  Archetype barrel = archetype("barrel");
  barrel.type = MobType::dummy;
  barrel.death.explode = {1.2F, 500};
  for (EntityId id = 1; id <= 300; ++id)
    stage.add_mob(id, barrel, {static_cast<float>(id) + 0.5F, 0, 1.5});
  stage.step({command::Kill{1}});
  EXPECT_EQ(stage.events<event::Died>().size(), 1 + limits::kDeathEffectsPerTick);
  stage.run(0.2F);
  EXPECT_EQ(stage.events<event::Died>().size(), 300);
}

std::vector<Vec3> swarm_after_a_chase(bool with_ogre) {
  Stage stage(room(100, 30));
  Archetype ogre = hunter();
  ogre.name = Name("ogre");
  ogre.radius = 3;
  ogre.sight.radius = 8;
  stage.rules.archetypes = {hunter(), ogre};
  stage.setup.spawners = {{0, 80, Vec3(10, 0, 15), 6}};
  stage.step({command::Player{100, {22, 0, 15}}, command::Player{101, {92, 0, 15}}});
  if (with_ogre) stage.step({command::Spawn{1, "ogre", {86, 0, 15}}});
  if (!with_ogre) stage.step();
  stage.run(8);
  EXPECT_EQ(stage.world().view(1).has_value() && stage.view(1).state == MobState::combat,
            with_ogre);
  std::vector<Vec3> places;
  for (const EntityState& mob : mobs_of(stage)) {
    if (mob.id != 1) places.push_back(mob.at);
  }
  return places;
}

TEST(Crowds, AreNotChangedByALargeMobElsewhere) {
  EXPECT_TRUE(swarm_after_a_chase(true) == swarm_after_a_chase(false));
}

TEST(Spawners, KeepToGroundThatIsJoinedWithinTheirRadius) {
  constexpr int kWidth = 21;
  std::string rows = room(kWidth, 30);
  for (int row = 0; row < 27; ++row) rows[row * (kWidth + 1) + 10] = '@';
  for (const bool connected : {true, false}) {
    Stage stage(rows);
    stage.rules.archetypes = {archetype("rat")};
    stage.setup.spawners = {
        {.count = 40, .at = Vec3(9, 0, 8), .radius = 6, .connected = connected}};
    stage.step();
    const std::vector<EntityState> mobs = mobs_of(stage);
    ASSERT_EQ(mobs.size(), 40);
    EXPECT_EQ(std::ranges::all_of(mobs, [](const EntityState& mob) { return mob.at.x < 10; }),
              connected);
    EXPECT_GT(closest_pair(mobs), 0.49F);
  }
}

}  // namespace
}  // namespace mobmind::testing
