#include <gmock/gmock.h>

#include "content/world_test.h"

namespace mobmind {
namespace {

class Advice : public WorldFileTest {
 protected:
  // With `bad` in place of the `%` there is one warning, and with `good` there is none.
  struct Case {
    std::string text;
    std::string bad;
    std::string good;
    int line;
    std::string words;
  };

  std::vector<std::string> warnings_of(const std::string& text) {
    std::vector<std::string> warnings = loader.inspect(write(text + "\n")).world.warnings;
    for (std::string& warning : warnings) warning = without_folder(warning);
    return warnings;
  }

  void expect_warned(std::initializer_list<Case> cases) {
    for (const Case& each : cases) {
      SCOPED_TRACE(each.text);
      const auto with = [&](const std::string& value) {
        return std::string(each.text).replace(each.text.find('%'), 1, value);
      };
      const std::string place = "world.toml:" + std::to_string(each.line) + ": ";
      EXPECT_THAT(warnings_of(with(each.bad)),
                  ::testing::ElementsAre(::testing::AllOf(::testing::StartsWith(place),
                                                          ::testing::HasSubstr(each.words))));
      EXPECT_THAT(warnings_of(with(each.good)), ::testing::IsEmpty());
    }
  }

  const std::string kind = "[archetypes.a]\n";
  const std::string say = "then = [{ do = 'say', text = 'Ho' }]";
  const std::string altar = "things = [{ tag = 'altar', at = [2, 0, 2] }]\n";
};

TEST_F(Advice, NumbersInTheWrongUnit) {
  expect_warned(
      {{kind + "attack.windup = %", "400", "12", 2, "write 0.4"},
       {kind + "skills = 's'\n[skills.s]\nwindup = [1, %]", "1500", "1.5", 4, "write 1.5"},
       {kind + "sight.angle = %", "1.57", "22.5", 2, "write 90"},
       {kind + "sight.cones = [{ radius = 3, angle = % }]", "3.14", "3", 2, "write 180"},
       {"mobs = [{ archetype = 'a', at = [2, 0, 2], yaw = % }]\n" + kind, "-1.571", "2.5", 1,
        "write -90"}});
}

TEST_F(Advice, DefaultsLeftByOversight) {
  expect_warned(
      {{kind + "skills = 's'\n[skills.s]\ntaunt = 3\n%", "", "damage = 10", 4, "damage = 0"},
       {kind + "attack = { taunt = 3% }", "", ", damage = 4", 2, "damage = 0"},
       {kind + "attack = { pulse = 3% }", "", ", lasts = 9", 2, "only a zone"},
       {"ambient_light = [[0, 0], [12, 1]]\n%", "", "day_length = 600", 1, "never changes"},
       {"[effects.ward]\nkind = 'shield'\n%", "", "strength = 50", 1, "absorbs only"},
       {kind + "tactic = 'ranged'\nranged_min = 8\nranged_max = 12\nattack.range = %", "5", "12", 4,
        "beyond the longest `range`"},
       {kind + "tactic = 'ranged'\nranged_min = 8\nranged_max = 12\nskills = "
               "'s'\n[skills.s]\nrange = %",
        "7", "15", 4, "7 m"}});
}

TEST_F(Advice, WordsThatNothingMatches) {
  const std::string listener =
      "[[rules]]\non = 'signal'\nsignal = 'go'\nthen = [{ do = 'light', ambient = 0 }]\n";
  expect_warned(
      {{altar + kind + "tactics = [{ use = 'seek', tag = '%' }]", "alter", "altar", 3,
        R"(no thing has the tag "alter"; did you mean "altar"?)"},
       {altar + kind + "rules = [{ on = 'hurt', then = [{ do = 'teleport', to = '%' }] }]", "alter",
        "altar", 3, "no region, tag or selector"},
       {kind + "rules = [{ on = 'hurt', then = [{ do = 'spawn', archetype = 'a', at = '%' }] }]",
        "targt", "target", 2, R"(did you mean "target"?)"},
       {"%\n" + listener, "", "script = [{ do = 'signal', signal = 'go' }]", 4,
        R"(sends the signal "go")"},
       {"script = [{ do = 'signal', signal = 'go' }]\n%", "", listener, 1, "waits for the signal"},
       {"script = [{ do = 'count', counter = 'waves' }]\n" + kind +
            "rules = [{ if.counter = { name = '%', at_least = 1 }, " + say + " }]",
        "wave", "waves", 3, "changes the counter"},
       {"expect = [{ event = 'attack', skill = '%' }]\n" + kind + "attack.name = 'nip'", "nipp",
        "nip", 1, "no skill or attack"},
       {"groups.g = {}\nspawners = [{ archetype = 'a'% }]\n" + kind, "", ", group = 'g'", 1,
        "has this `group`"},
       {"skills.s = {}\n" + kind + "%", "",
        "rules = [{ on = 'hurt', then = [{ do = 'cast', skill = 's' }] }]", 1, "unused"}});
}

TEST_F(Advice, ModesThatNothingMatches) {
  const std::string moody = kind + "mode = 'calm'\nmodes.calm = {}\n";
  expect_warned(
      {{moody + "tactics = [{ use = 'run', mode = '%' }]", "clam", "calm", 4,
        R"(did you mean "calm"?)"},
       {moody + "skills = 's'\n[skills.s]\nif.mode = '%'", "clam", "", 6,
        "no archetype has the mode"},
       {moody +
            "[archetypes.b]\nrules = [{ on = 'hurt', then = [{ do = 'mode', mode = 'calm'% }] }]",
        "", ", mob = { of = 'friends' }", 5, "this archetype has no mode"},
       {kind + "modes.wild = {}\n%", "",
        "rules = [{ on = 'hurt', then = [{ do = 'mode', mode = 'wild' }] }]", 2,
        "changes to this mode"}});
}

TEST_F(Advice, PacksThatNothingMatches) {
  const std::string wolves =
      "spawners = [{ archetype = 'a', count = 3 }]\n" + kind + "pack = 'wolves'\ncall_radius = 9\n";
  expect_warned({{wolves + "[archetypes.c]\nextends = 'a'\n[archetypes.b]\npack = '%'", "wovles",
                  "bears", 8, R"(did you mean "wolves"?)"},
                 {"mobs = [{ archetype = 'b', at = [2, 0, 2] }]\n" + wolves +
                      "[archetypes.b]\ncall_radius = 9\npack = '%'",
                  "hunt", "wolves", 8, R"(of the pack "hunt")"}});
  EXPECT_THAT(warnings_of("archetypes = { a.pack = 'camp_a', b.pack = 'camp_b' }"),
              ::testing::IsEmpty());
}

TEST_F(Advice, WhatCanNeverApply) {
  const auto rule = [&](const std::string& keys) {
    return kind + "rules = [{ " + keys + ", " + say + " }]";
  };
  expect_warned(
      {{rule("if = { health_above = %, health_below = 0.3 }"), "0.7", "0.1", 2,
        "above 0.7 and below 0.3"},
       {rule("on = '%', if.health_above = 0.5"), "death", "hurt", 2, "the dead have no health"},
       {rule("once = true%"), "", ", on = 'hurt'", 2, "as the mob appears"},
       {rule("on = 'body'") + "\ntype = '%'", "dummy", "ally", 2, "senses nothing"},
       {kind + "type = 'dummy'\ntactics = [{ use = 'back' }]\n%", "",
        "mode = 'm'\nmodes.m.type = 'enemy'", 3, "does not fight"},
       {kind + "flee_health = 0.3\ntactics = [{ use = 'back', health_below = % }]", "0.3", "0.5", 3,
        "`flee_health`"},
       {kind + "tactics = [{ use = 'back', state = '%' }]", "idle", "combat", 2, "only in a fight"},
       {rule("if.health_below = %"), "0", "1", 2, "`health_below` is 0"},
       {rule("if = { players_at_least = 3, players_at_most = % }"), "2", "3", 2,
        "`players_at_least`"},
       {rule("on = 'hurt', chance = %"), "0", "0.1", 2, "`chance` is 0"},
       {"%\n" + rule("if.hours = [20, 6]"), "", "day_length = 60", 3, "the hour is always 12"},
       {"%\n" + rule("if.hours = [20, 6]"), "start_hour = 6", "start_hour = 5", 3, "always 6"},
       {"rules = [{ every = 5, then = [{ do = 'heal', amount = 5% }] }]", "",
        ", target.of = 'players'", 1, "give `target` a selector"},
       {kind + "attack = { if.distance_above = 8, range = % }", "2", "20", 2, "only 2 m"},
       {kind + "tactics = [{ use = 'run', distance_above = 5, if.distance_below = % }]", "5", "6",
        2, "never apply"},
       {kind + "tactics = [\n{ use = 'back'% },\n{ use = 'run', health_below = 0.2 }]", "",
        ", distance_below = 3", 4, "entry 1 comes first"},
       {kind + "tactics = [\n{ use = 'back', health_below = % },\n{ use = 'run', if.health_below = "
               "0.2 }]",
        "0.5", "0.1", 4, "entry 1 comes first"},
       {altar + kind + "tactics = [\n{ use = 'seek', tag = 'altar', stay = % },\n{ use = 'run' }]",
        "true", "false", 5, "entry 1 comes first"}});
}

TEST_F(Advice, ScriptEntriesWithoutEffect) {
  expect_warned(
      {{"[[script]]\ndo = 'player'\nid = 9\nat = %", "[50, 0, 2]", "[5, 2, 2]", 4, "off the map"},
       {"[[script]]\ndo = 'walk'\nid = 9\nto = %", "[5, 30, 0]", "[5, 0, 3]", 4, "with y up"},
       {"[[script]]\ndo = 'players'\nplayers = [{ id = 9, at = [%, 0, 2] }]", "-5", "5", 3,
        "off the map"},
       {kind + "rules = [{ on = 'hurt', then = [{ do = 'dash', to = [%, 0, 2] }] }]", "90", "8", 2,
        "this point is off"},
       {"duration = 5\n[[script]]\ndo = 'light'\nambient = 0\ntime = %", "5.1", "5", 5,
        "`duration` is 5"}});
}

TEST_F(Advice, AnIncludedFileCountsOnlyForWhatIsUsed) {
  folder.write("shared.toml", R"([archetypes.ghoul]
tactics = [{ use = "seek", tag = "altar" }]
[archetypes.heir]
extends = "ghoul"
[archetypes.porter]
rules = [{ on = "hurt", then = [{ do = "door", id = 7, open = true }] }]
[skills.raise]
then = [{ do = "spawn", archetype = { ghoul = 1, heir = 1 } }]
)");
  EXPECT_THAT(warnings_of("include = 'shared.toml'"), ::testing::IsEmpty());
  EXPECT_THAT(warnings_of("include = 'shared.toml'\narchetypes.a.skills = 'raise'"),
              ::testing::ElementsAre(::testing::StartsWith("shared.toml:2: ")));
  EXPECT_TRUE(contains(error_in(write("include = 'shared.toml'\narchetypes.a.extends = 'porter'")),
                       "shared.toml:6: "));
}

TEST_F(Advice, ItIsBoundedAndOnlyForCheck) {
  std::string skills;
  for (int index = 0; index < 150; ++index) skills += "[skills.s" + std::to_string(index) + "]\n";
  EXPECT_EQ(warnings_of(skills).size(), 101U);
  EXPECT_THAT(load(skills).warnings, ::testing::IsEmpty());
}

TEST_F(Advice, TheExamplesOfTodayAndOfTheReleaseGetNone) {
  for (const char* examples : {"worlds", "tests/store/samples/release-0.1.0/worlds"}) {
    for (const auto& entry :
         std::filesystem::directory_iterator(testing::source_dir() / examples)) {
      if (entry.path().extension() != ".toml") continue;
      const Inspection inspection = loader.inspect(entry.path());
      EXPECT_EQ(inspection.world.warnings, loader.load(entry.path()).warnings) << entry.path();
    }
  }
}

}  // namespace
}  // namespace mobmind
