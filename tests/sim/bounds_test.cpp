// What keeps a tick's cost bounded must not cost a mob what it should notice.

#include <gtest/gtest.h>

#include <set>

#include "core/limits.h"
#include "sim/entities/state.h"
#include "sim/stage.h"

namespace mobmind::testing {
namespace {

Archetype sentry(float sight) {
  Archetype made = archetype("sentry");
  made.sight = {sight, 360};
  made.speed = 0;
  return made;
}

TEST(Bounds, AMobSleepsHoweverFarItSeesAndWakesAtThatRange) {
  for (const float sight : {10.F, 40.F, 65.F, 300.F}) {
    Stage stage(room(800, 4));
    stage.add_mob(1, sentry(sight), {21, 0, 2});
    stage.step({command::Player{100, {790, 0, 2}}});
    stage.run(1);
    const WorldState& state = stage.world().state();
    EXPECT_EQ(state.schedule.thinks.booking(0), kNever) << sight;
    EXPECT_FALSE(state.senses.has_record(0) || state.movements.has_record(0)) << sight;

    stage.step({command::Player{100, {20.5F + sight, 0, 2}}});
    stage.run(0.5F);
    EXPECT_EQ(stage.view(1).target, 100U) << sight;
  }
}

TEST(Bounds, ATriggerHoldsSoManyPlayersAndFillsUpAsTheyLeave) {
  Stage stage(room(30, 30));
  stage.add_mob(1, sentry(20), {15, 0, 15});
  command::Players raid;
  for (EntityId id = 100; id < 300; ++id)
    raid.players.push_back({id, Vec3(15, 0, 15) + lifted(direction_of(id) * 10.F)});
  stage.step({raid});
  stage.run(1);
  const auto entered = stage.events<event::Trigger>();
  ASSERT_EQ(entered.size(), limits::kPlayersInTrigger);
  for (const command::Player& player : raid.players)
    EXPECT_EQ(stage.world().nearby_enemies(player.id), std::vector<EntityId>{1});

  stage.step({command::Remove{entered.front().player}});
  stage.run(1);
  EXPECT_EQ(stage.events<event::Trigger>().size(), limits::kPlayersInTrigger + 2);
}

TEST(Bounds, ADinFarAwayDeafensNobodyToWhatIsBesideIt) {
  Stage stage(room(100, 10));
  Archetype blind = sentry(0);
  blind.hearing.radius = 90;
  stage.add_mob(1, blind, {5, 0, 5});
  stage.step({command::Player{100, {7, 0, 5}}});
  std::vector<Command> noises(100, command::Noise{{80, 0, 5}, 1});
  noises.emplace_back(command::Noise{{7, 0, 5}, 1, 100});
  stage.step(noises);
  EXPECT_EQ(stage.view(1).target, 100U);
}

TEST(Bounds, TheNearestThingsAreThoseThatSortingAllWouldGive) {
  Stage stage(room(4, 4));
  Random random(1);
  const auto spot = [&] {
    return Vec3(random.between(-900, 900), random.between(0, 50), random.between(-900, 900));
  };
  for (std::uint64_t id = 1; id <= 2000; ++id)
    stage.setup.things.push_back({id, id % 200 == 0 ? "rare" : "common", spot()});
  const Fixtures& fixtures = stage.world().state().fixtures;
  for (int round = 0; round < 50; ++round) {
    const std::string tag = round % 2 == 0 ? "rare" : "common";
    const Vec3 at = spot();
    std::vector<Fixtures::NearThing> all;
    for (const Thing& thing : fixtures.things()) {
      if (thing.tag == tag) all.push_back({glm::distance(at, thing.at), thing.id});
    }
    std::ranges::sort(all);
    all.resize(std::min<std::size_t>(all.size(), 16));
    std::vector<Fixtures::NearThing> found;
    EXPECT_LT(fixtures.find_nearest_things(tag, at, 16, found), 300U);
    EXPECT_EQ(found, all);
  }
}

TEST(Bounds, AnOutwardSearchMeetsEveryoneOnceUnlessTheyAreTooMany) {
  Random random(2);
  for (const Slot count : {200, 5000}) {
    Grid grid({{-300, 0, -300}, {900, 0, 300}});
    for (Slot slot = 0; slot < count; ++slot) {
      grid.add_slot();
      grid.insert(slot, 0, cell_at({random.between(-400, 1000), 0, random.between(-400, 400)}));
    }
    for (int round = 0; round < 50; ++round) {
      const Vec3 at(random.between(-400, 1000), 0, random.between(-400, 400));
      const float range = random.between(0, 1000);
      std::multiset<Slot> all;
      std::multiset<Slot> met;
      grid.for_each_near(at, range, 1, [&](Slot slot) { all.insert(slot); });
      grid.search_near(at, range, 1, [&](Slot slot) { return met.insert(slot) == met.end(); });
      EXPECT_TRUE(std::ranges::includes(all, met));
      EXPECT_GE(met.size(), std::min(all.size(), limits::kMetInSearch));
      EXPECT_LT(met.size(), 4 * limits::kMetInSearch);
    }
  }
}

}  // namespace
}  // namespace mobmind::testing
