#include <gtest/gtest.h>

#include "sim/stage.h"

namespace mobmind::testing {
namespace {

constexpr int kRates[] = {5, 20, 60};

// Runs at each tick rate, and wants the same number of moments, each within the tolerance.
template <class Run>
void expect_same_times(double tolerance, std::size_t least, Run run) {
  const std::vector<double> finest = run(60);
  ASSERT_GE(finest.size(), least);
  for (const int rate : {5, 20}) {
    const std::vector<double> times = run(rate);
    ASSERT_GE(times.size(), least) << rate;
    for (std::size_t i = 0; i < least; ++i)
      EXPECT_NEAR(times[i], finest[i], tolerance + 1e-6) << rate << " at " << i;
  }
}

template <class T>
std::vector<double> times_of(const Stage& stage) {
  std::vector<double> times;
  for (const auto& event : stage.events<T>()) times.push_back(event.time);
  return times;
}

TEST(TickRates, PatrolsKeepTheSameTimeOverManyLaps) {
  expect_same_times(0.2, 30, [](int rate) {
    Stage stage(
        "@@@@@@@@@@@@\n@..........@\n@....@@....@\n@....@@....@\n@..........@\n@@@@@@@@@@@@\n");
    stage.setup.tick_rate = rate;
    stage.add_mob(1, archetype("guard"), {1.5, 0, 2.5});
    stage.setup.mobs[0].route.stops = {
        {{1.5, 0, 2.5}, 0.33F}, {{9.7, 0, 3.1}}, {{8.9, 0, 3.3}}, {{3.1, 0, 4.4}, 0.07F}};
    stage.run(70);
    return times_of<event::Arrived>(stage);
  });
}

TEST(TickRates, AttacksKeepTheSameTime) {
  expect_same_times(0.2, 20, [](int rate) {
    Stage stage(room(8, 8));
    stage.setup.tick_rate = rate;
    Archetype brute = archetype("brute");
    brute.attack.cooldown = 0.73F;
    stage.add_mob(1, brute, {2.5, 0, 2.5}, 90);
    stage.step({command::Player{100, {3.5, 0, 2.5}}, command::Recalculate{1}});
    stage.run(16);
    return times_of<event::Damaged>(stage);
  });
}

TEST(TickRates, MemoryAndEffectsRunOutAtTheSameTime) {
  expect_same_times(0.2, 3, [](int rate) {
    Stage stage(room(30, 6));
    stage.setup.tick_rate = rate;
    Archetype post = archetype("post");
    post.speed = 0;
    post.memory = 2.4F;
    post.reset.heal = false;
    stage.rules.effects = {{Name("burn"), EffectKind::damage, 2.5F, 8}};
    stage.add_mob(1, post, {2.5, 0, 2.5});
    stage.step({command::Player{100, {20, 0, 2.5}}, command::Damage{1, 100, 1},
                command::ApplyEffect{1, 0, "burn"}});
    stage.run(6);
    EXPECT_NEAR(stage.view(1).health, 79, 1e-3) << rate;
    return std::vector{times_of<event::TargetLost>(stage).at(0),
                       times_of<event::Aggression>(stage).at(1),
                       times_of<event::EffectChanged>(stage).at(1)};
  });
}

TEST(TickRates, AChaseEndsAtTheSameTimeWithoutOvershootOrBacktracking) {
  expect_same_times(0.5, 1, [](int rate) {
    Stage stage(
        "@@@@@@@@@@@@@@@@\n@......W.......@\n@......W.......@\n@......W.......@\n@..............@"
        "\n@@@@@@@@@@@@@@@@\n");
    stage.setup.tick_rate = rate;
    Archetype ghoul = archetype("ghoul");
    ghoul.sight.radius = 15;
    stage.add_mob(1, ghoul, {2.5, 0, 1.5}, 90);
    const Vec3 target(13.5, 0, 1.5);
    stage.step({command::Player{100, target}});
    float left = 1e9F;
    for (int tick = 0; tick < 8 * rate; ++tick) {
      const float now_left = stage.world().find_path(stage.view(1).at, target).length;
      EXPECT_LE(now_left, left + 1e-3F) << rate << " at " << stage.time();
      left = now_left;
      stage.step();
    }
    EXPECT_TRUE(left > 1.19F && left <= 1.5F) << rate << ": " << left;
    return times_of<event::Attack>(stage);
  });
}

TEST(Rates, SteadyExposureIsNoticedWithinTheIntervalFromAnyPhase) {
  for (const int rate : kRates) {
    for (int delay = 0; delay < 25; ++delay) {
      Stage stage(room(60, 4));
      stage.setup.tick_rate = rate;
      Archetype guard = archetype("guard");
      guard.sight.interval = 0.4F;
      stage.add_mob(1, guard, {2.5, 0, 1.5}, 90);
      // Every other run starts with it awake, and the rest with it asleep.
      stage.step({command::Player{100, {delay % 2 == 0 ? 58 : 12, 0, 1.5}}});
      for (int tick = 0; tick < rate + delay; ++tick) stage.step();
      EXPECT_EQ(stage.view(1).rate, delay % 2 == 0 ? Rate::far : Rate::watched);
      stage.step({command::Player{100, {4.5, 0, 1.5}}});
      const double exposed = stage.time();
      stage.run(1);
      EXPECT_LT(times_of<event::TargetFound>(stage).at(0) - exposed, 0.4) << rate << " " << delay;
    }
  }
}

TEST(Rates, SleepingGuardsNeverThink) {
  Stage stage(room(80, 20));
  stage.rules.archetypes = {archetype("guard")};
  stage.setup.spawners = {{0, 300, Vec3(10, 0, 10), 8}};
  stage.step({command::Player{100, {75, 0, 10}}});
  stage.run(1);
  for (int tick = 0; tick < 20; ++tick) {
    stage.step();
    EXPECT_EQ(stage.frame().counts.thinks, 0);
  }
}

TEST(Rates, OverloadSlowsUnwatchedMobsFirstAndFightsLast) {
  Stage stage(room(200, 6));
  Archetype post = archetype("post");
  post.speed = post.turn_rate = 0;
  stage.add_mob(1, post, {2.5, 0, 2.5}, 90);
  stage.add_mob(2, post, {7.5, 0, 2.5}, 90);
  stage.add_mob(3, post, {190.5, 0, 2.5}, 90);
  post.name = Name("friend");
  post.type = MobType::ally;
  stage.add_mob(4, post, {185.5, 0, 2.5}, 270);
  stage.step({command::Player{100, {5, 0, 2.5}}});
  const char* const periods[][3] = {{"0.1 s", "0.1 s", "0.2 s"},
                                    {"0.1 s", "0.1 s", "0.4 s"},
                                    {"0.1 s", "0.2 s", "0.8 s"},
                                    {"0.2 s", "0.4 s", "1.6 s"}};
  for (std::uint32_t level = 0; level <= command::kMaxOverload; ++level) {
    stage.step({command::SetOverload{level}});
    stage.run(1);
    for (EntityId mob = 1; mob <= 3; ++mob) {
      const std::string why = stage.world().explain(mob)->why_rate;
      EXPECT_NE(why.find(periods[level][mob - 1]), std::string::npos) << level << ": " << why;
    }
  }
}

}  // namespace
}  // namespace mobmind::testing
