#include "content/scenarios/scenario.h"

#include "content/json/json.h"
#include "content/json/json_lines.h"
#include "content/toml/toml_file.h"
#include "content/world_test.h"

namespace mobmind {
namespace {

class Expectations : public WorldFileTest {
 protected:
  // The mob is hit for 30 at 1 s and killed at 2 s, and its body goes at once.
  ScenarioResult run(const std::string& expectations) {
    return run_scenario(load("expect = [" + expectations + R"(]
duration = 3
archetypes.post = { speed = 0, turn_rate = 0, death.corpse_time = 0 }
mobs = [{ id = 1, archetype = "post", at = [2.5, 0, 2.5] }]
script = [
  { time = 0, do = "player", id = 100, at = [8.5, 0, 2.5] },
  { time = 1, do = "damage", target = 1, source = 100, amount = 30 },
  { time = 2, do = "kill", target = 1 },
  { time = 3, do = "remove", id = 55 },
])"));
  }
};

TEST_F(Expectations, HoldWhenTheyAreTrue) {
  const ScenarioResult result = run(R"(
{ event = "damaged", mob = 1, amount = 30.001, from = 1, until = 1, count = 1 },
{ event = "damaged", amount = 28, within = 3 },
{ event = "attack", at_most = 1 },
{ event = "player_joined", player = 100, at = [8.5, 0, 2.5] },
{ event = "refused", command = "remove", reason = "unknown_id", from = 3 },
{ time = 1, until = 1.95, mob = 1, health = 70, near = 100, beyond = 5.9, within = 6.1 },
{ time = 3, mob = 1, state = "dead", near = [2.5, 0, 2.5] },
)");
  EXPECT_EQ(result.failures, std::vector<std::string>());
  EXPECT_EQ(result.refusals, std::vector<std::string>());
}

TEST_F(Expectations, SayWhatHappenedInstead) {
  const std::pair<std::string, std::string> cases[] = {
      {R"(event = "damaged", amount = 31)", R"("amount":30)"},
      {R"(event = "damaged", until = 0.95)", R"("time":1,"event":"damaged")"},
      {R"(event = "damaged", amount = 30, count = 0)", "1 matched"},
      {R"(event = "died", at_least = 2)", "1 matched"},
      {R"(event = "died", at_most = 0)", "1 matched"},
      {R"(event = "died", player = 100)", "0 matched"},
      {R"(event = "attack", mob = 1, until = 1)", R"("event":"why")"},
      {R"(event = "attack", mob = 2, count = 0)", "there has been no mob 2"},
      {R"(event = "refused", reason = "dead")", "unknown_id"},
      {R"(time = 0, mob = 100, state = "idle")", "there has been no mob 100"},
      {R"(time = 0, mob = 1, state = "flee")", R"(state is "idle")"},
      {R"(time = 0, mob = 1, target = 100)", R"("event":"why")"},
      {R"(time = 0, until = 2, mob = 1, health = 100)", "at 1 s health is 70"},
      {R"(time = 0, mob = 1, health_below = 100)", "health is 100"},
      {R"(time = 0, mob = 1, health_above = 100)", "health is 100"},
      {R"(time = 0, mob = 1, near = 100)", "the distance is 6"},
      {R"(time = 0, mob = 1, near = 100, beyond = 7)", "the distance is 6"},
      {R"(time = 0, mob = 1, yaw = 90)", "yaw is 0"},
      {R"(time = 0, mob = 1, detected = true)", "detected is false"},
      {R"(time = 0, mob = 1, aggression = true)", "aggression is false"},
      {R"(time = 0, mob = 1, action_delay = true)", "action_delay is false"},
      {R"(time = 0, mob = 1, rate = "fighting")", "rate is"},
      {R"(time = 0, mob = 1, tactic = "run")", R"(tactic is "simple")"},
      {R"(time = 0, mob = 1, visible = [100])", "visible is []"},
      {R"(time = 0, player = 100, nearby_enemies = [1])", "nearby_enemies is []"},
      {R"(time = 0, mob = 1, why = "blocked by door")", "why is"}};
  for (const auto& [keys, instead] : cases) {
    const ScenarioResult result = run("{ " + keys + " }");
    ASSERT_EQ(result.failures.size(), 1) << keys;
    EXPECT_TRUE(contains(result.failures[0], "world.toml:1: expected { " + keys + " }"));
    EXPECT_TRUE(contains(result.failures[0], instead));
  }
}

TEST_F(Expectations, ARefusedCommandIsReportedWithItsLine) {
  EXPECT_TRUE(contains(run("").refusals.at(0), "world.toml:9: refused: remove"));
}

TEST_F(Expectations, TheGuidesExamplesHoldWhenPutTogether) {
  const std::string guide =
      content::read_text_file(testing::source_dir() / "docs/first-mob.md", 1 << 20);
  const std::string fence = "```toml\n";
  std::string text;
  for (std::size_t at = 0; (at = guide.find(fence, at)) != std::string::npos;) {
    at += fence.size();
    text += guide.substr(at, guide.find("```", at) - at);
  }
  const LoadedWorld world = loader.load(folder.write("cave.toml", text));
  EXPECT_FALSE(world.expectations.empty());
  EXPECT_EQ(run_scenario(world).failures, std::vector<std::string>());
}

std::string line_of(const Event& event) {
  std::string line;
  write_event_line(line, {3, 20}, event);
  return line;
}

TEST(JsonLines, NameTheSubjectAndWriteHugeIdsAsText) {
  constexpr EntityId kHuge = EntityId{1} << 53;
  EXPECT_EQ(
      line_of({kHuge - 1, 0, Subject::mob, event::TargetLost{kHuge, Reason::leash}}),
      R"({"tick":3,"time":0.15,"event":"target_lost","mob":9007199254740991,"target":"9007199254740992","reason":"leash"})"
      "\n");
  EXPECT_EQ(line_of({7, 0, Subject::player, event::PlayerLeft{{0.1F, -0.0F, 1e-7F}}}),
            R"({"tick":3,"time":0.15,"event":"player_left","player":7,"at":[0.1,0,1e-07]})"
            "\n");
  EXPECT_EQ(
      line_of({0, 0, Subject::world, event::ThingChanged{2, "a\"\\\né{"}}),
      R"({"tick":3,"time":0.15,"event":"thing","id":2,"tag":"a\"\\\u000aé{","at":[0,0,0],"present":true})"
      "\n");
}

TEST(JsonLines, NestListsAndObjects) {
  std::string text;
  json::write(text, Route{.stops = {{{1, 2, 3}, 4}, {}}});
  EXPECT_EQ(text, R"({"stops":[{"at":[1,2,3],"wait":4},{"at":[0,0,0],"wait":0}],"mode":"loop"})");
}

}  // namespace
}  // namespace mobmind
