#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/input_error.h"
#include "core/named.h"
#include "sim/api/actions.h"
#include "sim/event_text.h"
#include "sim/random_world.h"
#include "sim/stage.h"

namespace mobmind::testing {
namespace {

using namespace command;
using ::testing::ElementsAre;

std::string bytes_of_all(const Frame& frame) {
  std::string bytes;
  for (const Event& event : frame.events) bytes += bytes_of(event);
  return bytes;
}

// Steps the world, and keeps `setup.rules` the ones in force.
void step(World& world, const std::vector<Command>& commands, WorldSetup& setup, Frame& frame) {
  world.step(commands, frame);
  for (std::size_t i = 0; i < commands.size(); ++i) {
    const auto* reload = std::get_if<ReloadRules>(&commands[i]);
    if (reload != nullptr && frame.results[i].refusal == Refusal::none) setup.rules = reload->rules;
  }
}

TEST(Saving, RestoringAtRandomTicksGoesOnWithTheSameEvents) {
  for (std::uint64_t seed = 1; seed <= seed_count(); ++seed) {
    RandomWorld random(seed);
    WorldSetup setup = random.setup();
    World unbroken(setup);
    auto broken = std::make_unique<World>(setup);
    Random dice(seed);
    std::vector<std::string> losses;
    Frame expected;
    Frame got;
    for (int tick = 0; tick < 300; ++tick) {
      const std::vector<Command> commands = random.next_commands();
      step(unbroken, commands, setup, expected);
      broken->step(commands, got);
      ASSERT_EQ(validate(*broken), std::vector<std::string>()) << "seed " << seed;
      ASSERT_TRUE(bytes_of_all(got) == bytes_of_all(expected))
          << "seed " << seed << ", tick " << tick;
      if (dice.chance(0.1F)) broken = std::make_unique<World>(setup, broken->save(), losses);
      ASSERT_EQ(broken->state_hash(), unbroken.state_hash())
          << "seed " << seed << ", tick " << tick;
    }
    EXPECT_THAT(losses, ElementsAre());
  }
}

TEST(Saving, TheEssentialsKeepEveryLivingEntity) {
  for (std::uint64_t seed = 1; seed <= seed_count(); ++seed) {
    RandomWorld random(seed);
    WorldSetup setup = random.setup();
    World old(setup);
    Frame frame;
    for (int tick = 0; tick < 100; ++tick) step(old, random.next_commands(), setup, frame);
    std::vector<std::string> losses;
    World restored(setup, {old.save().essentials}, losses);
    old.for_each_entity([&](const EntityState& was) {
      if (was.state == MobState::dead && !was.is_player) return;
      const EntityState is = restored.view(was.id).value();
      SCOPED_TRACE(::testing::Message() << "seed " << seed << ", id " << was.id);
      EXPECT_TRUE(is.archetype == was.archetype && is.mode == was.mode &&
                  is.faction == was.faction);
      EXPECT_FLOAT_EQ(is.health, was.health);
      EXPECT_FLOAT_EQ(is.max_health, was.max_health);
      EXPECT_TRUE(is.untargetable == was.untargetable && is.effects == was.effects);
      EXPECT_TRUE(is.at == was.at ||
                  (was.motion && (was.motion->gait == Gait::jump ||
                                  was.motion->gait == Gait::climb || was.motion->advisory)));
    });
    for (int tick = 0; tick < 50; ++tick) restored.step(random.next_commands(), frame);
    EXPECT_EQ(frame.tick, 149);
  }
}

class BossFight : public ::testing::Test {
 protected:
  void SetUp() override {
    stage.rules.effects.push_back({Name("chill"), EffectKind::slow, 60});
    stage.add_mob(1, archetype("boss"), {5.5, 0, 5.5});
    stage.add_mob(2, archetype("bat"), {25.5, 0, 5.5});
    stage.step({Player{100, {7, 0, 5.5}}, Player{101, {5.5, 0, 7}}, SetDoor{7, false}});
    stage.step({Damage{1, 100, 10}, Damage{1, 101, 30}, ApplyEffect{1, 100, "chill"}});
    stage.run(0.7F);
  }

  Stage stage{room(30, 12), {{7, {{20, 0, 1}, {21, 3, 11}}, true}}};
  std::vector<std::string> losses;
  Frame frame;
};

TEST_F(BossFight, GoesOnAfterTheContentHasChanged) {
  Rules next = stage.rules;
  next.archetypes = {archetype("rat"), archetype("boss")};
  next.archetypes[1].health = 1000;
  WorldSetup setup = stage.setup;
  setup.rules = std::make_shared<Rules>(next);
  setup.spawners.push_back({.archetype = 0, .count = 3, .at = Vec3(25, 0, 5), .radius = 2});
  World world(setup, {stage.world().save().essentials}, losses);
  world.step({}, frame);

  const EntityState boss = world.view(1).value();
  EXPECT_FLOAT_EQ(boss.health, 600);
  EXPECT_EQ(boss.target, 101);
  EXPECT_EQ(boss.state, MobState::combat);
  EXPECT_THAT(boss.effects, ElementsAre(Name("chill")));
  EXPECT_EQ(world.explain(1).value().threats.size(), 2);
  EXPECT_FALSE(world.doors()[0].open);
  EXPECT_EQ(world.mob_count(), 4);
  EXPECT_THAT(losses,
              ElementsAre(R"(not restored: mobs of the archetype "bat", which has gone (1))"));
}

TEST_F(BossFight, MovesToAnotherWorld) {
  const std::string packed = stage.world().pack_mob(1).value();
  Stage other(room(12, 12));
  other.rules = stage.rules;
  EXPECT_EQ(other.step({Admit{packed, 0, {50, 0, 50}}}).refusal, Refusal::off_navmesh);
  EXPECT_EQ(other.step({Admit{packed.substr(1), 0, {3, 0, 3}}}).refusal, Refusal::bad_value);
  EXPECT_EQ(other.step({Admit{packed, kFirstServerId, {3, 0, 3}}}).refusal, Refusal::bad_value);
  other.step({Player{101, {3, 0, 5}}});
  const EntityId id = other.step({Admit{packed, 0, {3, 0, 3}, 0}}).id;
  EXPECT_EQ(other.view(id).health, 60);
  EXPECT_THAT(other.view(id).effects, ElementsAre(Name("chill")));
  EXPECT_EQ(other.world().explain(id).value().threats.at(0).threat, 30);
  EXPECT_FALSE(other.world().pack_mob(101));
}

TEST_F(BossFight, RefusesBytesThatAreCutShort) {
  const SavedWorld whole = stage.world().save();
  for (std::size_t size = 1; size < whole.essentials.size(); size += 7) {
    EXPECT_THROW(World(stage.setup, {whole.essentials.substr(0, size)}, losses), InputError);
    EXPECT_THROW(World(stage.setup,
                       {"", whole.image.substr(0, 1 + size % (whole.image.size() - 1))}, losses),
                 InputError);
  }
}

// The boss changes mode as the fight starts, and from then on roars every four seconds.
class PhasedFight : public ::testing::Test {
 protected:
  void SetUp() override {
    const auto doing = [](Command command) {
      return std::make_shared<ActionList>(ActionList{{{std::move(command), {{"mob"}}}}});
    };
    Archetype boss = archetype("boss");
    boss.rules = {{.name = Name("rage"),
                   .on = RuleTrigger::engage,
                   .then = doing(SetMode{.mode = "furious"})}};
    stage.add_mob(1, boss, {5.5, 0, 5.5});
    boss.mode = Name("furious");
    boss.rules = {{.name = Name("roar"), .every = 4, .then = doing(SayText{.text = "Raah"})}};
    stage.rules.archetypes.push_back(boss);
    stage.step({Player{100, {5.5, 0, 7}}});
    stage.step({Damage{1, 100, 10}});
    stage.run(3);

    next = stage.rules;
    next.archetypes.insert(next.archetypes.begin(), archetype("rat"));
    std::vector<Rule>& rules = next.archetypes.back().rules;
    rules.insert(rules.begin(), {.name = Name("new"), .on = RuleTrigger::death});
  }

  Stage stage{room(12, 12)};
  Rules next;
};

TEST_F(PhasedFight, KeepsItsModeAndTimerThroughAReload) {
  ASSERT_EQ(stage.step({ReloadRules{std::make_shared<Rules>(next)}}).refusal, Refusal::none);
  stage.run(2);
  EXPECT_EQ(stage.view(1).mode, Name("furious"));
  EXPECT_EQ(stage.events<event::ModeChanged>().size(), 1);
  const auto roars = stage.events<event::Say>();
  ASSERT_EQ(roars.size(), 1);
  EXPECT_NEAR(roars[0].time, 4.1, 0.15);
}

TEST_F(PhasedFight, KeepsItsModeAndTimerThroughAnUpgrade) {
  WorldSetup setup = stage.setup;
  setup.rules = std::make_shared<Rules>(next);
  std::vector<std::string> losses;
  World world(setup, {stage.world().save().essentials}, losses);
  Frame frame;
  const auto is_roar = [](const Event& event) { return kind_of(event) == "say"; };
  while (frame.tick < 200 && std::ranges::none_of(frame.events, is_roar)) world.step({}, frame);
  EXPECT_EQ(world.view(1).value().mode, Name("furious"));
  EXPECT_NEAR(frame.tick, 82, 3);
}

struct Before {
  std::uint64_t id = 0;
  std::vector<RouteStop> dropped;
  Stance stance = Stance::standing;
  MOBMIND_FIELDS(id, dropped, stance)
};
struct After {
  Stance stance = Stance::standing;
  float added = 7;
  std::uint64_t id = 0;
  MOBMIND_FIELDS(stance, added, id)
};
struct NewerWorld {
  std::uint32_t version = 2;
  std::string mobs;
  MOBMIND_FIELDS(version, mobs)
};

TEST(NamedForm, SurvivesFieldsBeingAddedDroppedAndReordered) {
  const auto after = decode_named<After>(encode_named(Before{~0ULL, {{}, {}}, Stance::crouching}));
  EXPECT_EQ(after.id, ~0ULL);
  EXPECT_EQ(after.stance, Stance::crouching);
  EXPECT_EQ(after.added, 7);
}

TEST_F(BossFight, SaysThatANewerFormatIsNewer) {
  EXPECT_THAT([&] { World(stage.setup, {encode_named(NewerWorld{})}, losses).mob_count(); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("saved in format 2")));
}

}  // namespace
}  // namespace mobmind::testing
