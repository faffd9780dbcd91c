#include "content/toml/file_limits.h"
#include "content/world_test.h"
#include "core/random.h"

namespace mobmind {
namespace {

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

class BadWorld : public WorldFileTest {
 protected:
  struct Case {
    std::string text;
    int line;
    std::string cause;
  };

  void expect_refused(std::initializer_list<Case> cases) {
    for (const Case& bad : cases) {
      SCOPED_TRACE(bad.text.substr(0, 200));
      const std::string error = error_in(write(bad.text + "\n[archetypes.rat]\n"));
      EXPECT_TRUE(error.starts_with("world.toml:" + std::to_string(bad.line) + ": ")) << error;
      EXPECT_TRUE(contains(error, bad.cause));
    }
  }

  const std::string rat = "[[mobs]]\narchetype = 'rat'\nat = [2, 0, 2]\n";
};

TEST_F(BadWorld, UnknownKeysSuggestTheNearest) {
  expect_refused(
      {{"tickrate = 5", 1, R"(did you mean "tick_rate"?)"},
       {"[archetypes.a]\n\narmor = 5", 3, R"("armor" in archetypes.a; did you mean "armour"?)"},
       {"[archetypes.a]\nsight = { raduis = 5 }", 2, R"(did you mean "radius"?)"},
       {"[archetypes.a]\ntactic = 'Bite'", 2, R"(did you mean "bite"?)"},
       {"[[script]]\ndo = 'remove'\nid = 1\ntmie = 2", 4, R"(did you mean "time"?)"},
       {"[[script]]\ndo = 'dammage'", 2, R"(did you mean "damage"?)"}});
}

TEST_F(BadWorld, LettersThatTheParserMishandlesNeverReachIt) {
  expect_refused({{"seed = 0n\"\u045C\"", 1, "in the middle of a word"},
                  {"seed = 0.'\u045C'", 1, "in the middle of a word"},
                  {"name = \"\"\"a\\\n\u045C\"\"\"", 1, "join the two lines"}});
}

TEST_F(BadWorld, ACommandsRouteHasNoActions) {
  expect_refused(
      {{"[[script]]\ndo = 'spawn'\narchetype = 'rat'\nat = [2, 0, 2]\n"
        "route = [{ at = [3, 0, 2], then = [{ do = 'say', text = 'hi' }] }]",
        5, "start a spawner instead"}});
}

TEST_F(BadWorld, SuggestionsKnowTheUsualWords) {
  const std::string kind = "[archetypes.a]\n";
  expect_refused(
      {{kind + "hp = 5", 2, R"(did you mean "health"?)"},
       {kind + "damage = 5", 2, R"(did you mean "attack.damage"?)"},
       {kind + "fov = 5", 2, R"(did you mean "sight.angle"?)"},
       {kind + "sight.fov = 5", 2, R"(did you mean "angle"?)"},
       {kind + "aggro_radius = 5", 2, R"(did you mean "sight.radius"?)"},
       {kind + "aggroRange = 5", 2, R"(did you mean "sight.radius"?)"},
       {kind + "tactic = 'melee'", 2, R"(did you mean "simple"?)"},
       {kind + "tactic = 'flee'", 2, R"(did you mean "run"?)"},
       {kind + "flee = 0.2", 2, R"(did you mean "flee_health"?)"},
       {kind + "rules = [{ health_below = 0.5 }]", 2, R"(did you mean "if.health_below"?)"},
       {kind + "rules = [{ on = 'aggro', then = [] }]", 2, R"(did you mean "engage"?)"},
       {"skills.a = { duration = 5 }", 1, R"(in skills.a; did you mean "lasts"?)"},
       {"[skills.a]\nduration = 5", 2, R"([section]; or did you mean "lasts"?)"}});
}

TEST_F(BadWorld, RulesAreCheckedWhoeverHoldsThem) {
  const std::string box = "[regions.r]\nmin = [1, 0, 1]\nmax = [3, 2, 3]\n";
  const std::pair<std::string, int> holders[] = {{"", 1},
                                                 {"[archetypes.a]\n", 2},
                                                 {"[archetypes.a.modes.m]\n", 2},
                                                 {"[groups.g]\n", 2},
                                                 {box, 4}};
  const std::string then = "then = [{ do = 'light', ambient = 1 }]";
  const std::pair<std::string, std::string> rules[] = {
      {"evry = 1, " + then, R"(did you mean "every"?)"},
      {"on = 'singal', " + then, R"(did you mean "signal"?)"},
      {"on = 'signal', " + then, "`signal` is missing"},
      {"every = [3, 2], " + then, "the least time first"},
      {"every = 1", "`then` is missing"},
      {"every = 1, then = []", "at least one action"},
      {"if.helth_below = 0.5, " + then, R"(did you mean "health_below"?)"},
      {"if.health_below = 50, " + then, "from 0 to 1"},
      {"if.has_effect = 'burn', " + then, "unknown effect"},
      {"if.state = 'angry', " + then, "unknown value"},
      {"if.counter.name = 'c', " + then, "give `at_least`"},
      {"if.counter = { name = 'c', over = 1 }, " + then, "unknown key"}};
  for (const auto& [holder, line] : holders) {
    for (const auto& [keys, cause] : rules)
      expect_refused({{holder + "rules = [{ " + keys + " }]", line, cause}});
  }
  expect_refused(
      {{"groups.g.rules = [{ on = 'hurt', " + then + " }]", 1, "unknown value"},
       {box + "rules = [{ on = 'enter', by = 'orcs', " + then + " }]", 4, "unknown faction"}});
}

TEST_F(BadWorld, ActionsAreCheckedWhereverTheyStand) {
  const std::pair<std::string, std::string> places[] = {
      {"archetypes.a.rules = [{ on = 'hurt', ", " }]"},
      {"skills.s = { ", " }"},
      {"routes.r = [{ at = [2, 0, 2], ", " }]"}};
  const std::pair<std::string, std::string> actions[] = {
      {"do = 'summon'", R"(did you mean "spawn"?)"},
      {"do = 'say', txet = 'Ho'", R"(did you mean "text"?)"},
      {"do = 'say', text = 'Ho', time = 1", "wait"},
      {"do = 'wait'", "`seconds` is missing"},
      {"do = 'cast', skill = 'kick'", "unknown skill"},
      {"do = 'mode', mode = 'wild'", "unknown mode"},
      {"do = 'effect', effect = 'burn'", "unknown effect"},
      {"do = 'faction', faction = 'orcs'", "unknown faction"},
      {"do = 'spawn', archetype = { rat = 1, bat = 1 }", R"(unknown archetype "bat")"},
      {"do = 'spawn', archetype = 'rat', group = 'g'", "unknown group"},
      {"do = 'spawn', archetype = 'rat', route = 'beat'", "unknown route"},
      {"do = 'spawn', archetype = 'rat', place = 'pit'", R"(unknown key "place")"},
      {"do = 'spawn', archetype = 'rat', count = 0", "from 1 to 1024"},
      {"do = 'signal', signal = 'go', group = 'g'", "unknown group"},
      {"do = 'door', id = 7, open = true", "unknown door 7"},
      {"do = 'lamp', id = 7, on = true", "unknown lamp 7"},
      {"do = 'spawner', name = 'wave', on = true", "unknown spawner"},
      {"do = 'region', name = 'town', safe = true", "unknown region"},
      {"do = 'count', counter = 'c', add = 1, set = 2", "either `add` or `set`"},
      {"do = 'stats', multiply.dmg = 2", R"(did you mean "damage"?)"},
      {"do = 'kill', target = 'slef'", R"(did you mean "self"?)"},
      {"do = 'kill', target = 'foes'", R"(write `{ of = "foes" }`)"},
      {"do = 'kill', target = { of = 'foes', pick = 'closest' }", R"(did you mean "nearest"?)"},
      {"do = 'kill', target = { of = 'foes', if.lacks_effect = 'burn' }", "unknown effect"}};
  for (const auto& [open, close] : places) {
    for (const auto& [keys, cause] : actions)
      expect_refused({{"\n" + open + "then = [{ " + keys + " }]" + close, 2, cause}});
  }
  expect_refused({{"[[script]]\ndo = 'wait'", 2, "only for a `then`"}});
}

TEST_F(BadWorld, ModesGroupsAndSensesAreChecked) {
  const std::string kind = "[archetypes.a]\n";
  expect_refused(
      {{kind + "modes.m.sped = 5", 2, R"(in archetypes.a.modes.m; did you mean "speed"?)"},
       {kind + "modes.m.extends = 'rat'", 2, "not of one of its modes"},
       {kind + "modes.m = 5", 2, "must be a table"},
       {kind + "modes.calm = {}\nmode = 'clam'", 3, R"(did you mean "calm"?)"},
       {kind + "immune = ['stuns']", 2, R"(did you mean "stun"?)"},
       {kind + "sight.cones = [{ radius = 3 }]", 2, "`angle` is missing"},
       {kind + "dialogue = [{ on = 'told', text = 'Ho' }]", 2, "unknown value"},
       {"[groups.g]\nformation = 'wegde'", 2, R"(did you mean "wedge"?)"},
       {"[skills.s]\nangle = 90\nradius = 3", 2, "a cone has no"},
       {"[effects.e]\nkind = 'modify'", 1, "`multiply` is missing"},
       {rat + "group = 'g'", 4, "unknown group"},
       {rat + "visible_to = [" + repeated("1,", 257) + "]", 4, "limit of 256"}});
}

TEST_F(BadWorld, SlipsOfTypingSayWhatToWrite) {
  expect_refused(
      {{"[archetypes.a]\ntype = enemy  # a foe", 2, R"(write "enemy")"},
       {"name = the old keep", 1, R"(write "the old keep")"},
       {"[archetypes.a]\ntactics = [{ use = flee }]", 2, R"(write "flee")"},
       {"[archetypes.a]\nskills = [\n  'a',\n  fire,\n]", 4, R"(write "fire")"},
       {"[[doors]]\nopen = True", 2, "write `true`"},
       {"[[doors]]\nopen = no", 2, "write `false`"},
       {"[archetypes.a]\nsight = {\n  radius = 5\n}", 2, "write it on one line"},
       {"seed = 1979-05-27Tx", 1, "no key takes a date"},
       {"seed: 1", 1, "write `=`"},
       {"include = [ }", 1, "closed with `]`"},
       {R"(include = ..\shared\a.toml)", 1, R"(write "../shared/a.toml")"},
       {R"(include = "shared\mobs.toml")", 1, "forward slashes"},
       {R"(include = "C:\Users\a.toml")", 1, "forward slashes"},
       {R"(include = "shared\beasts.toml")", 1, "forward slashes"},
       {R"(include = 'C:\game\a.toml')", 1, "from this file's folder"},
       {"[archetypes.a]\nseed = 1", 2, "before the first [section]"},
       {"[skills]\nkick = {}\nmobs = []", 3, "before the first [section]"},
       {"[archetypes.a]\nextends = 'b'\ninclude = 'b.toml'", 3, "before the first [section]"},
       {rat + "tick_rate = 10", 4, "before the first [section]"},
       {"[[script]]\ndo = 'remove'\nid = 1\nambient_light = 1", 4, "before the first [section]"}});
  EXPECT_EQ(load(R"(name = "a\\b\u00fc\U0001F43A")").name, "a\\bü🐺");
}

TEST_F(BadWorld, NumbersAreFiniteAndInRange) {
  expect_refused({{"[archetypes.a]\nspeed = nan", 2, "archetypes.a.speed: must be a finite number"},
                  {"[archetypes.a]\nsight.angle = 361", 2, "from 0 to 360 degrees, not 361"},
                  {"[archetypes.a]\nhealth = 0", 2, "health"},
                  {"[archetypes.a]\nspeed = '3'", 2, R"(must be a number, not "3")"},
                  {"[archetypes.a]\nspeed = 3,5", 2, "decimal point"},
                  {"[archetypes.a]\nranged_min = 9", 2, "above `ranged_max`"},
                  {"[effects.a]\nkind = 'slow'\nstrength = 2", 3, "from 0 to 1"},
                  {"tick_rate = 20.5", 1, "whole number"},
                  {"duration = 00:00:10", 1, "seconds"},
                  {"[[lamps]]\nat = [1, inf, 1]", 2, "finite"},
                  {"[[lamps]]\nat = [1, 1]", 2, "a point [x, y, z]"},
                  {"[[doors]]\nmin = [2, 0, 2]\nmax = [3, 0, 3]", 3, "its y"},
                  {"[[script]]\ndo = 'damage'\ntarget = 1\namount = -1", 4, "damage.amount"}});
}

TEST_F(BadWorld, NamesMustBeDefined) {
  expect_refused(
      {{"[[mobs]]\narchetype = 'bat'\nat = [2, 0, 2]", 2,
        R"(unknown archetype "bat"; did you mean "rat"?)"},
       {"[archetypes.a]\nextends = 'b'", 2, "unknown archetype"},
       {"[archetypes.a]\ndeath.split.archetype = 'b'", 2, "unknown archetype"},
       {"[archetypes.a]\nfaction = 'orcs'", 2, "unknown faction"},
       {"[factions.a]\nhostile = ['orcs']", 2, "unknown faction"},
       {"[archetypes.a]\nskills = ['kick']", 2, "unknown skill"},
       {"[skills.a]\neffect = 'burn'", 2, "unknown effect"},
       {"[archetypes.a]\nsight.blocked_by = ['fog']", 2, "unknown layer"},
       {rat + "route = 'beat'", 4, "unknown route"},
       {rat + "leader = 9", 4, "unknown leader 9"},
       {"[[script]]\ndo = 'door'\nid = 4\nopen = true", 3, "unknown door 4"},
       {"[[script]]\ndo = 'spawn'\narchetype = 'b'\nat = [2, 0, 2]", 3, "unknown archetype"},
       {"[[script]]\ndo = 'overload'\nlevel = 1", 2, "unknown value"},
       {"[[script]]\ndo = 'reload'", 2, "unknown value"}});
}

TEST_F(BadWorld, IdsAreUniqueAndNotTheServers) {
  expect_refused(
      {{rat + "id = 3\n" + rat + "id = 3", 8, "duplicate id 3, first used at world.toml:4"},
       {rat + "id = 4503599627370496", 4, "2^52"},
       {rat + "id = -1", 4, "whole number"},
       {rat + "id = 0", 4, "start at 1"},
       {rat + "id = 1\nleader = 1", 5, "follow itself"},
       {repeated("[[lamps]]\nat = [1, 1, 1]\nid = 2\n", 2), 6, "duplicate id 2"}});
}

TEST_F(BadWorld, MobsStopsAndSpawnersNeedGround) {
  expect_refused(
      {{"[[mobs]]\nid = 5\narchetype = 'rat'\nat = [12, 0, 2]", 4,
        "mob 5 at [12, 0, 2] is off the navmesh; the nearest"},
       {rat + "route = [[2, 0, 2], [2, 9, 2]]", 4, "stop 2 of the route"},
       {"[[spawners]]\narchetype = 'rat'\nat = [50, 0, 2]", 3, "no walkable ground within 5 m"},
       {"[[script]]\ndo = 'spawn'\narchetype = 'rat'\nat = [50, 0, 2]", 4, "off the navmesh"}});
  EXPECT_TRUE(contains(
      error_in(folder.write("wet.toml",
                            "level.rows = 'WW'\narchetypes.a = {}\n[[spawners]]\narchetype = 'a'")),
      "wet.toml:3: the spawner has no walkable ground"));
}

TEST_F(BadWorld, WhatIsIncompleteIsNamed) {
  expect_refused(
      {{"[[mobs]]\narchetype = 'rat'", 1, "`at` is missing"},
       {"[mobs]\narchetype = 'rat'", 1, "write [[mobs]]"},
       {"[[mobs]]\narchetype = 'a'\nat = [2, 0, 2]\n[archetypes.a]\nbehaviour = 'patrol'", 1,
        "needs a `route`"},
       {"[[spawners]]\narchetype = 'rat'\nradius = 2", 3, "needs `at`"},
       {"[archetypes.a]\ntactics = [{ use = 'seek' }]", 2, "needs a `tag`"},
       {"[[script]]\ndo = 'walk'\nid = 1", 1, "`to` is missing"},
       {"[[script]]\ndo = 'report'\nmobs = [{ mob = 1 }]", 3, "`at` is missing"}});
  EXPECT_TRUE(contains(error_in(folder.write("a.toml", "[level]\nrows = '.'\nseed = 2")),
                       R"(a.toml:3: unknown key "seed" in level; as a key of the whole world)"));
  EXPECT_TRUE(contains(error_in(folder.write("a.toml", "[archetypes.a]\nlevel.rows = '.'")),
                       "a.toml:2: archetypes.a.level: as a key of the whole world"));
  EXPECT_EQ(error_in(folder.write("empty.toml", "")), "empty.toml: the key `level` is missing");
  EXPECT_TRUE(contains(error_in(folder.write("a.toml", "[level]\nfile = 'gone.obj'")),
                       "a.toml:2: level.file: cannot open"));
}

TEST_F(BadWorld, ANewerVersionIsNamedBeforeItsKeys) {
  expect_refused({{"weather = 'rain'\nversion = 2", 2, "needs a newer Mobmind"}});
}

TEST_F(BadWorld, ABadRowIsNamedByItsLineInTheWorldFile) {
  EXPECT_TRUE(contains(error_in(folder.write("a.toml", "[level]\nrows = '''\n...\n.x.\n...\n'''")),
                       "a.toml:4: "));
  EXPECT_TRUE(contains(error_in(folder.write("a.toml", "[level]\r\nrows = \"\"\"...\r\n.x.\"\"\"")),
                       "a.toml:3: "));
}

TEST_F(BadWorld, CyclesAreSpeltOut) {
  expect_refused(
      {{"[archetypes.a]\nextends = 'b'\n[archetypes.b]\nextends = 'a'", 4, "a -> b -> a"}});
  folder.write("one.toml", "include = 'two.toml'");
  folder.write("two.toml", "\ninclude = './one.toml'");
  EXPECT_EQ(error_in(write("include = 'one.toml'")),
            "two.toml:2: include: the includes form a cycle: world.toml -> one.toml -> two.toml -> "
            "one.toml");
}

TEST_F(BadWorld, AFaultInAnIncludeNamesThatFile) {
  folder.write("one.toml", "[archetypes.a]\nspeed = -1");
  folder.write("two.toml", "[archetypes.a]");
  folder.write("three.toml", "seed = 4");
  EXPECT_TRUE(contains(error_in(write("include = 'one.toml'\n[archetypes.a]\nhealth = 1")),
                       "one.toml:2: "));
  EXPECT_TRUE(contains(error_in(write("include = ['one.toml', 'two.toml']")),
                       "also defined at one.toml:1"));
  EXPECT_TRUE(contains(error_in(write("include = 'three.toml'")),
                       "three.toml:1: seed: an included file holds only"));
}

TEST_F(BadWorld, ExpectationsThatCheckNothingAreErrors) {
  expect_refused(
      {{"[[expect]]\nevent = 'target_fuond'", 2, R"(did you mean "target_found"?)"},
       {"[[expect]]\nevent = 'died'\nkiler = 1", 3, R"(did you mean "killer"?)"},
       {"[[expect]]\nevent = 'target_lost'\nreason = 'bored'", 3, "unknown value"},
       {"[[expect]]\nevent = 'spawned'\narchetype = 'bat'", 3, "unknown archetype"},
       {"[[expect]]\nevent = 'landed'\nskill = 'kick'", 3, "unknown skill"},
       {"[[expect]]\nevent = 'died'\nfrom = 11\ncount = 0", 3, "after the end of the run"},
       {"[[expect]]\nevent = 'died'\nfrom = 2\nuntil = 1", 4, "before the start"},
       {"[[expect]]\nevent = 'died'\nfrom = 1.01\nuntil = 1.02", 1, "no tick"},
       {"[[expect]]\ntime = 1\nmob = 1", 1, "nothing is checked"},
       {"[[expect]]\ntime = 1\nmob = 1\nwithin = 2", 1, "`near` is missing"},
       {"[[expect]]\nmob = 1\nstate = 'idle'", 1, "give `event`"}});
}

TEST_F(BadWorld, LimitsRefuseBeforeTheWorkIsDone) {
  std::string factions;
  for (int i = 0; i < 29; ++i) factions += "[factions.f" + std::to_string(i) + "]\n";
  expect_refused(
      {{"a = " + repeated("[", 100'000), 1, "levels of nesting"},
       {repeated("a.", 100'000) + "a = 1", 1, "parts in one key"},
       {"[" + repeated("'a'.", 100'000) + "a]", 1, "parts in one key"},
       {"a = [" + repeated("1,", limits::kValuesInFile), 1, "values in one file"},
       {factions, 29, "over the limit of 32"},
       {repeated("[[spawners]]\narchetype = 'rat'\ncount = 3000000\n", 2), 4, "4000000 mobs"},
       {"[archetypes." + repeated("a", 129) + "]", 1, "128 bytes"}});
  const std::filesystem::path huge = write("");
  std::filesystem::resize_file(huge, limits::kWorldFileBytes + 1);
  EXPECT_TRUE(contains(error_in(huge), "over the limit"));
}

TEST_F(BadWorld, ModesAreLimited) {
  std::string modes;
  for (std::size_t i = 0; i <= limits::kModes; ++i) modes += "m" + std::to_string(i) + " = {}\n";
  expect_refused({{"[archetypes.a.modes]\n" + modes, 66, "limit of 64 modes"}});
}

TEST_F(BadWorld, BrokenSyntaxIsNamed) {
  expect_refused({{"\n[", 2, "a name must follow"},
                  {"[[.]]", 1, "a name must follow"},
                  {"name = “keep”", 1, "straight quotes"},
                  {"seed = 1\nseed = 2", 2, "seed"},
                  {"```toml", 1, "Markdown fence"},
                  {"\n# Gr\xFC\xDF", 2, R"("\xfc" is not UTF-8)"},
                  {"name = \"keep", 1, "string"}});
  EXPECT_TRUE(contains(error_in(folder.write("a.toml", "[level]\rrows = '.'\r")),
                       "a.toml:1: its lines end in a lone carriage return"));
}

TEST_F(BadWorld, DamagedFilesLoadOrNameThemselves) {
  const std::string sound = R"(name = "a\tb" # note
script = [{ time = 1e0, do = 'noise', at = [1, -2.5, 0x3] }]
expect = [{ event = """died""", count = 0 }]
[archetypes."rat"]
sight.radius = +1_0
tactics = [{ use = "run", health_below = 0.5 }]
[[mobs]]
archetype = '''rat'''
at = [2, 0, 2]
route = { stops = [{ at = [3, 0, 2], wait = 1 }] }
)";
  const LoadedWorld keeps_the_level = load(sound);
  const std::string_view marks = "[]{}=,.\"'\\#\n\r\t -+_:0179eTZa\xC3\xA9";
  int refused = 0;
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    Random random(seed);
    std::string text = sound;
    for (std::uint32_t edits = 1 + random.below(3); edits > 0; --edits) {
      text.replace(random.below(text.size()), random.below(3), random.below(3),
                   marks[random.below(marks.size())]);
    }
    // Overwriting would make some file systems wait for the disk.
    std::filesystem::remove(keeps_the_level.files.front());
    const std::string error = error_in(write(text));
    EXPECT_TRUE(error.empty() || error.starts_with("world.toml:"))
        << "seed " << seed << ": " << error;
    refused += error.empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 2000);
}

}  // namespace
}  // namespace mobmind
