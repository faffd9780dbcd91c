#include <gtest/gtest.h>

#include <limits>

#include "sim/stage.h"

namespace mobmind::testing {
namespace {

using namespace command;

class Commands : public ::testing::Test {
 protected:
  Commands() { stage.add_mob(1, archetype("ghoul"), {5.5, 0, 5.5}, 90); }
  Archetype& ghoul() { return stage.rules.archetypes[0]; }
  std::string why(EntityId candidate) {
    return stage.world().explain(1, candidate)->candidates.at(0).why;
  }

  Stage stage{room(40, 12), {{7, {{20, 0, 1}, {21, 3, 11}}, true}}};
};

TEST_F(Commands, ARefusalNamesTheFieldAndChangesNothing) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  stage.step({Player{100, {35, 0, 5}}});
  stage.run(1);
  const std::vector<std::tuple<Command, Refusal, std::string>> cases = {
      {Damage{1, 100, kNan}, Refusal::bad_value, "damage.amount: must be from 0 to 1e+12, not nan"},
      {Players{{{101, {1, 0, 1}}, {102, {1, kNan, 1}}}}, Refusal::bad_value,
       "players.players[1].at: "},
      {Players{{{101, {1, 0, 1}}, {1, {1, 0, 1}}}}, Refusal::duplicate_id,
       "players.id: 1 is a mob"},
      {Player{kFirstServerId, {1, 0, 1}}, Refusal::bad_value, "player.id: ids from 2^52"},
      {Spawn{0, "imp\n", {3, 0, 3}}, Refusal::unknown_name,
       R"(spawn.archetype: there is no archetype "imp\x0a")"},
      {Spawn{0, "\xFF", {3, 0, 3}}, Refusal::bad_value, "spawn.archetype: is not valid UTF-8"},
      {Spawn{100, "ghoul", {3, 0, 3}}, Refusal::duplicate_id, "spawn.id: 100 is in use"},
      {Spawn{0, "ghoul", {0.2, 0, 3}}, Refusal::off_navmesh, "spawn.at: "},
      {Remove{9}, Refusal::unknown_id, "remove.id: 9 is not in this world"},
      {Teleport{100, {3, 0, 3}}, Refusal::wrong_kind, "teleport.mob: 100 is a player"},
      {Revive{1}, Refusal::not_ready, "revive.target: 1 is alive"},
      {UseSkill{100, "attack", 1}, Refusal::out_of_range, "skill.target: "},
      {Report{{{1, {3, 0, 3}}}}, Refusal::wrong_kind, "report.mobs: "},
      {SetDoor{8, true}, Refusal::unknown_id, "door.id: there is no door 8"}};
  for (const auto& [command, refusal, message] : cases) {
    const CommandResult result = stage.step({command});
    EXPECT_EQ(result.refusal, refusal) << message;
    EXPECT_EQ(result.message.substr(0, message.size()), message);
    EXPECT_TRUE(stage.frame().events.empty()) << message;
  }
}

TEST_F(Commands, ServerIdsAreNeverReused) {
  const EntityId first = stage.step({Spawn{0, "ghoul", {3, 0, 3}}}).id;
  stage.step({Remove{first}});
  EXPECT_EQ(first, kFirstServerId);
  EXPECT_EQ(stage.step({Spawn{0, "ghoul", {3, 0, 3}}}).id, first + 1);
}

TEST_F(Commands, AnOrderTakesAMobOverUntilItIsReleased) {
  stage.step({OrderMove{1, {15, 0, 5.5}}, Player{100, {16, 0, 5.5}}});
  stage.run(5);
  EXPECT_EQ(stage.view(1).at, Vec3(15, 0, 5.5));
  EXPECT_EQ(stage.view(1).target, 100);
  EXPECT_TRUE(stage.events<event::Attack>().empty());
  stage.step({Release{1}});
  stage.run(1);
  EXPECT_FALSE(stage.events<event::Attack>().empty());
  stage.step({Remove{100}});
  stage.run(12);
  EXPECT_EQ(stage.view(1).at, Vec3(5.5, 0, 5.5));
}

TEST_F(Commands, AMobThatTheHostMovesGoesOnlyWhereItIsReported) {
  stage.rules.movement = Authority::host;
  stage.step({OrderMove{1, {15, 0, 5.5}}});
  stage.run(5);
  EXPECT_TRUE(stage.events<event::MoveTarget>().at(0).advisory);
  EXPECT_EQ(stage.view(1).at, Vec3(5.5, 0, 5.5));
  stage.step({Report{{{1, {10, 0, 5}}}}});
  EXPECT_TRUE(stage.events<event::Arrived>().empty());
  stage.step({Report{{{1, {14.8, 0, 5.5}}}}});
  EXPECT_EQ(stage.events<event::Arrived>().size(), 1);
}

TEST_F(Commands, KnockbackEndsAtAWall) {
  stage.step({Knockback{1, {-1, 0, 0}, 20}});
  EXPECT_TRUE(stage.view(1).action_delay);
  stage.run(0.4F);
  EXPECT_NEAR(stage.events<event::Arrived>().at(0).at.x, 1.25F, 0.05F);
  stage.run(3);
  EXPECT_EQ(stage.view(1).at, Vec3(5.5, 0, 5.5));
}

TEST_F(Commands, AReloadKeepsMobsByNameAndTheirShareOfHealth) {
  stage.step({Damage{1, 0, 50}, Player{100, {15, 0, 5.5}}});
  Rules next = stage.rules;
  next.archetypes[0].health = 300;
  next.archetypes[0].sight.radius = 12;
  next.archetypes.insert(next.archetypes.begin(), archetype("bat"));
  stage.step({ReloadRules{std::make_shared<Rules>(next)}});
  EXPECT_EQ(stage.view(1).archetype, Name("ghoul"));
  EXPECT_EQ(stage.view(1).health, 150);
  EXPECT_EQ(stage.view(1).target, 100);

  next.archetypes.pop_back();
  EXPECT_EQ(stage.step({ReloadRules{std::make_shared<Rules>(next)}}).message,
            R"(reload: the archetype "ghoul" has gone, but is still in use)");
  EXPECT_EQ(stage.view(1).sight_radius, 12);
}

TEST_F(Commands, WhySaysWhatStandsBetweenAMobAndACandidate) {
  ghoul().sight.radius = 20;
  ghoul().speed = ghoul().turn_rate = 0;
  stage.step({SetDoor{7, false}, Player{100, {27.6, 0, 5.5}}, Player{101, {22, 0, 5.5}},
              Player{102, {5.5, 0, 8.5}}, Player{.id = 103, .at = {13.6, 0, 5.5}, .light = 0},
              Player{104, {9, 0, 5.5}}, Player{105, {12, 0, 5.5}}});
  stage.step({Damage{1, 104, 10}, Damage{1, 105, 12}});
  EXPECT_EQ(why(100), "2.1 m beyond sight, and blocked by door 7");
  EXPECT_EQ(why(101), "blocked by door 7");
  EXPECT_EQ(why(102), "45 degrees outside its cone of sight");
  EXPECT_EQ(why(103), "2.1 m beyond sight at this light (0.00)");
  EXPECT_EQ(why(104), "the target, which it sees");
  EXPECT_EQ(why(105), "seen, but its threat of 12 must pass 13 (130% of the target's)");
  stage.step({Player{.id = 101, .at = {22, 0, 5.5}, .light = 0}});
  EXPECT_EQ(why(101), "10.5 m beyond sight at this light (0.00), and blocked by door 7");
  EXPECT_EQ(why(999), "not in this world");
  EXPECT_EQ(stage.world().explain(1)->threats.at(0).id, 105);
}

}  // namespace
}  // namespace mobmind::testing
