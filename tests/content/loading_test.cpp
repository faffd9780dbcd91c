#include "content/loading/level_advice.h"
#include "content/world_test.h"
#include "sim/api/actions.h"

namespace mobmind {
namespace {

using Loading = WorldFileTest;

TEST_F(Loading, OnlyTheLevelIsRequired) {
  const LoadedWorld world = load("");
  EXPECT_EQ(world.name, "world");
  EXPECT_EQ(world.duration, 10);
  EXPECT_EQ(world.setup.tick_rate, 20);
  EXPECT_GT(world.setup.level->navmesh().walkable_area(), 15);
  EXPECT_TRUE(world.warnings.empty());
}

TEST_F(Loading, TakesFilesAsWindowsSavesThem) {
  const LoadedWorld world = loader.load(folder.write(
      "Höhle.TOML",
      "\xEF\xBB\xBFtick_rate\t= 10.0\r\n[level]\r\nrows = \"\"\"\r\n...\r\n...\r\n\"\"\"\r\n"
      "[archetypes.\"größe\"]\r\nspeed = 2\r\n"));
  EXPECT_EQ(world.name, "Höhle");
  EXPECT_EQ(world.setup.tick_rate, 10);
  EXPECT_EQ(world.setup.rules->archetypes.at(0).name.text(), "größe");
  EXPECT_EQ(world.setup.rules->archetypes.at(0).speed, 2);
}

TEST_F(Loading, ExtendsMergesTablesAndReplacesLists) {
  const LoadedWorld world = load(R"(
[archetypes.child]
extends = "parent"
sight.angle = 10
tactics = [{ use = "run" }]
death = { explode = false, split = { count = 5 } }
[archetypes.parent]
health = 7
sight = { radius = 9, angle = 200 }
tactics = [{ use = "back" }, { use = "bite" }]
death = { explode = {}, split = { archetype = "parent" } }
)");
  const Archetype& child = world.setup.rules->archetypes.at(0);
  EXPECT_EQ(child.name.text(), "child");
  EXPECT_EQ(child.health, 7);
  EXPECT_EQ(child.sight.radius, 9);
  EXPECT_EQ(child.sight.angle, 10);
  ASSERT_EQ(child.tactics.size(), 1);
  EXPECT_EQ(child.tactics[0].use, Tactic::run);
  EXPECT_FALSE(child.death.explode);
  EXPECT_EQ(child.death.split.value().archetype, 1);
  EXPECT_EQ(child.death.split.value().count, 5);
  EXPECT_TRUE(world.setup.rules->archetypes.at(1).death.explode);
}

TEST_F(Loading, AWorldChangesWhatItIncludesAndReadsEachFileOnce) {
  std::filesystem::create_directory(folder.path() / "shared");
  folder.write("shared/base.toml", "[archetypes.base]\nhealth = 5\nspeed = 1");
  folder.write("shared/a.toml", "include = 'base.toml'\n[archetypes.a]\nextends = 'base'");
  folder.write("shared/b.toml", "include = '../shared/base.toml'\n[archetypes.b]");
  const LoadedWorld world =
      load("include = ['shared/a.toml', 'shared\\b.toml']\narchetypes.base.speed = 2");
  EXPECT_EQ(world.files.size(), 4);
  ASSERT_EQ(world.setup.rules->archetypes.size(), 3);
  EXPECT_EQ(world.setup.rules->archetypes[1].health, 5);
  EXPECT_EQ(world.setup.rules->archetypes[1].speed, 2);
}

TEST_F(Loading, ReloadTakesTheRulesAndNamesWhatNeedsARestart) {
  const LoadedWorld world = load("archetypes.rat.speed = 1");
  folder.write("more.toml", "archetypes.rat.speed = 2");
  const ReloadedRules again =
      reload_rules(write("include = 'more.toml'\ncombat = 'host'\nambient_light = 0.5"), world);
  EXPECT_EQ(again.rules->archetypes.at(0).speed, 2);
  EXPECT_EQ(again.rules->combat, Authority::host);
  EXPECT_EQ(again.files.size(), 2);
  EXPECT_EQ(again.needs_restart, std::vector<std::string>{"ambient_light"});
  EXPECT_THROW(reload_rules(write("archetypes.rat.speed = -1"), world), InputError);
  EXPECT_THROW(reload_rules(write("mobs = [{ archetype = 'rta', at = [1, 0, 1] }]"), world),
               InputError);
}

TEST_F(Loading, ScriptRunsAtTheFirstTickFromItsTimeInFileOrder) {
  const LoadedWorld world = load(R"(script = [
  { time = 0.15, do = "remove", id = 1 },
  { time = 0.11, do = "remove", id = "18446744073709551615" },
  { time = 0.1, do = "remove", id = 3 },
])");
  std::vector<std::pair<Tick, EntityId>> order;
  for (const ScriptCommand& entry : world.script) {
    order.emplace_back(entry.tick, std::get<command::Remove>(entry.command).id);
  }
  EXPECT_EQ(order, (decltype(order){{2, 3}, {3, 1}, {3, UINT64_MAX}}));
  EXPECT_EQ(world.script.at(0).origin.line, 4);
}

TEST_F(Loading, RoutesAreNamedListedOrTables) {
  const LoadedWorld world = load(R"(archetypes.a = {}
routes.beat = { mode = "back_and_forth", wait = 2, stops = [[2, 0, 2], { at = [5, 0, 2], wait = 7 }] }
mobs = [
  { archetype = "a", at = [2, 0, 2], route = "beat" },
  { archetype = "a", at = [2, 0, 2], route = [[3, 0, 2]] },
  { archetype = "a", at = [2, 0, 2], route = { stops = [[4, 0, 2]], wait = 1 } },
])");
  const std::vector<MobSetup>& mobs = world.setup.mobs;
  EXPECT_EQ(mobs.at(0).route.mode, RouteMode::back_and_forth);
  EXPECT_EQ(mobs.at(0).route.stops.at(0).wait, 2);
  EXPECT_EQ(mobs.at(0).route.stops.at(1).wait, 7);
  EXPECT_EQ(mobs.at(1).route.mode, RouteMode::loop);
  EXPECT_EQ(mobs.at(1).route.stops.at(0).at.x, 3);
  EXPECT_EQ(mobs.at(2).route.stops.at(0).wait, 1);
}

TEST_F(Loading, WorldsShareALevelUnlessTheirNavmeshesDiffer) {
  const LoadedWorld first = load("seed = 1");
  EXPECT_EQ(load("seed = 2").setup.level, first.setup.level);
  const LoadedWorld with_door = load("doors = [{ min = [4, 0, 1], max = [5, 3, 4] }]");
  EXPECT_NE(with_door.setup.level, first.setup.level);
  EXPECT_EQ(with_door.setup.level->nav_spec().doors.size(), 1);
  EXPECT_EQ(with_door.setup.doors.at(0).id, 1);
}

TEST_F(Loading, ALevelFileThatChangedIsReadAgain) {
  const LoadedWorld small = loader.load(folder.write("a.map", "height 1\nwidth 2\nmap\n..\n"));
  const LoadedWorld large = loader.load(folder.write("a.map", "height 1\nwidth 3\nmap\n...\n"));
  EXPECT_EQ(small.setup.level->bounds().max.x, 2);
  EXPECT_EQ(large.setup.level->bounds().max.x, 3);
}

TEST_F(Loading, LevelFilesAreCachedOnDiskAndTinyGridsAreNot) {
  const std::filesystem::path cache = folder.path() / "cache";
  WorldLoader(workers, {.cache_dir = cache}).load(write(""));
  EXPECT_FALSE(exists(cache));
  const std::filesystem::path map = folder.write("a.map", "height 2\nwidth 2\nmap\n..\n..\n");
  for (const bool is_second : {false, true}) {
    const LoadedWorld world = WorldLoader(workers, {.cache_dir = cache}).load(map);
    EXPECT_EQ(world.setup.level->navmesh().came_from_cache(), is_second);
  }
}

TEST_F(Loading, NearSizesShareANavmeshThatFitsThemAll) {
  const LoadedWorld world = load("archetypes = { a.radius = 0.2, b.radius = 0.5, c.radius = 0.6 }");
  EXPECT_EQ(world.setup.level->nav_spec().agent_radii, (std::vector{0.25F, 0.6F}));

  std::string many;
  float radius = 0.3F;
  for (char name = 'a'; name < 'm'; ++name, radius *= 1.4F) {
    many += std::string("archetypes.") + name + ".radius = " + std::to_string(radius) + "\n";
  }
  const LoadedWorld crowded = load(many);
  EXPECT_LE(crowded.setup.level->nav_spec().agent_radii.size(), kMaxAgentSizes);
  for (const Archetype& archetype : crowded.setup.rules->archetypes) {
    EXPECT_GE(navmesh_of(*crowded.setup.level, archetype).agent_radius(), archetype.radius);
  }
}

TEST_F(Loading, TheMainAreaIsWherePlayersOrMostMobsAre) {
  // The roof is larger than the floor.
  folder.write("a.obj",
               "v 0 0 0\nv 0 0 10\nv 10 0 10\nv 10 0 0\nf 1 2 3 4\nv 0 5 0\nv 0 5 20\nv 20 5 20\nv "
               "20 5 0\nf 5 6 7 8\n");
  const std::string start = "level.file = 'a.obj'\narchetypes.a = {}\n";
  const std::string below = "[[spawners]]\narchetype = 'a'\ncount = 2\nat = [5, 0, 5]\n";
  const std::string above = "[[mobs]]\nid = 4\narchetype = 'a'\nat = [5, 5, 5]\n";
  const LoadedWorld indoors = loader.load(folder.write("a.toml", start + below));
  EXPECT_TRUE(indoors.warnings.empty());
  ASSERT_EQ(advise_on(indoors).size(), 1);
  EXPECT_TRUE(contains(advise_on(indoors)[0], ", 5.0, "));

  const LoadedWorld both = loader.load(folder.write("a.toml", start + below + above));
  ASSERT_EQ(both.warnings.size(), 1);
  EXPECT_TRUE(contains(both.warnings[0], "mob 4 is sealed"));

  const std::string player = "[[script]]\ndo = 'player'\nid = 100\nat = [9, 5, 9]\n";
  const LoadedWorld played = loader.load(folder.write("a.toml", start + below + above + player));
  ASSERT_EQ(played.warnings.size(), 1);
  EXPECT_TRUE(contains(played.warnings[0], "the spawner is sealed"));
}

TEST_F(Loading, GroundThatFacesDownIsNamedAsTheCause) {
  const std::string floor = "v 0 0 0\nv 0 0 10\nv 10 0 10\nv 10 0 0\n";
  const LoadedWorld flipped = loader.load(folder.write("a.obj", floor + "f 4 3 2 1\n"));
  EXPECT_TRUE(contains(flipped.warnings.at(0), "100 m² of flat ground faces down"));
  EXPECT_TRUE(advise_on(flipped).empty());
  const std::string error = error_in(folder.write(
      "a.toml",
      "level.file = 'a.obj'\narchetypes.a = {}\nmobs = [{ archetype = 'a', at = [5, 0, 5] }]"));
  EXPECT_TRUE(contains(error, "faces down"));
  EXPECT_FALSE(contains(error, "`scale`"));
  const std::string ceiling = "v 0 3 0\nv 0 3 10\nv 10 3 10\nv 10 3 0\nf 8 7 6 5\n";
  EXPECT_TRUE(
      loader.load(folder.write("room.obj", floor + "f 1 2 3 4\n" + ceiling)).warnings.empty());
}

TEST_F(Loading, ANavmeshNeedsNoFile) {
  folder.write("nav.obj", "v 0 0 0\nv 0 0 10\nv 10 0 10\nv 10 0 0\nf 1 2 3 4\n");
  const std::string text =
      "level = { navmesh = 'nav.obj', preset = 'unity' }\narchetypes.a = {}\nmobs = [{ archetype = "
      "'a', at = [-5, 0, 5] }]";
  const LoadedWorld world = loader.load(folder.write("a.toml", text));
  EXPECT_EQ(world.setup.level->navmesh().walkable_area(), 100);
  EXPECT_EQ(world.setup.level->bounds().min, Vec3(-10, 0, 0));
  EXPECT_TRUE(world.warnings.empty() && advise_on(world).empty());
  EXPECT_TRUE(contains(
      error_in(folder.write("a.toml", "level = { navmesh = 'nav.obj', auto_links.gap = 2 }")),
      "needs the level's triangles"));
}

TEST_F(Loading, AutoLinksMakeAnotherLevel) {
  const std::string text = "[level]\nrows = '...W...'\n";
  const LoadedWorld plain = loader.load(folder.write("a.toml", text));
  const LoadedWorld linked =
      loader.load(folder.write("a.toml", text + "auto_links = { drop = 2, gap = 1 }"));
  EXPECT_EQ(plain.setup.level->navmesh().island_areas().size(), 2);
  EXPECT_EQ(linked.setup.level->navmesh().island_areas().size(), 1);
  EXPECT_NE(plain.level_hash, linked.level_hash);
}

TEST_F(Loading, WarnsOfSealedRoomsAndAWrongScale) {
  const LoadedWorld world = loader.load(folder.write("a.toml", R"(level.rows = """
......@...
......@...
......@...
"""
archetypes.a = {}
mobs = [{ id = 4, archetype = "a", at = [8, 0, 1], route = [[1, 0, 1]] }])"));
  ASSERT_EQ(world.warnings.size(), 2);
  EXPECT_TRUE(contains(world.warnings[0], "a.toml:7: mob 4 is sealed in"));
  EXPECT_TRUE(contains(world.warnings[1], "stop 1 of the route is cut off"));
  EXPECT_TRUE(contains(advise_on(world).at(0), "sealed off from the main area"));
  EXPECT_TRUE(advise_on(load("")).empty());

  const auto tiny = folder.write("tiny.obj", "v 0 0 0\nv 0 0 0.2\nv 0.2 0 0\nf 1 2 3\n");
  EXPECT_TRUE(contains(advise_on(loader.load(tiny)).at(0), "`scale`"));
}

class Markers : public WorldFileTest {
 protected:
  const std::filesystem::path map = folder.write("town.tmx", R"(
<map orientation="orthogonal" width="4" height="4" tilewidth="10" tileheight="10">
 <tileset firstgid="1" name="t" tilewidth="10" tileheight="10" tilecount="1" columns="1"/>
 <layer name="ground" width="4" height="4"><data encoding="csv">1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1</data></layer>
 <objectgroup name="cast">
  <object id="1" name="mob:guard" x="10" y="10"><point/>
   <properties><property name="id" value="12"/><property name="route" value="beat"/></properties>
  </object>
  <object id="2" name="route:beat" x="10" y="10"><polyline points="0,0 20,0"/></object>
  <object id="3" name="spawner:rat" x="10" y="10" width="20" height="20">
   <properties><property name="count" type="int" value="3"/></properties>
  </object>
  <object id="4" name="door:" x="0" y="30" width="10" height="10">
   <properties><property name="open" type="bool" value="true"/></properties>
  </object>
  <object id="5" name="lamp:" x="20" y="20"><point/></object>
  <object id="6" name="thing:well" x="30" y="30"><point/></object>
  <object id="7" name="link:" x="10" y="20"><polyline points="0,0 20,0"/></object>
 </objectgroup>
</map>)");
};

TEST_F(Markers, JoinWhatTheWorldFilePlaces) {
  const WorldSetup setup = loader
                               .load(folder.write("a.toml", R"(level.file = "town.tmx"
archetypes = { rat = {}, guard = {} }
doors = [{ id = 1, min = [3, 0, 3], max = [4, 3, 4] }])"))
                               .setup;
  EXPECT_EQ(setup.mobs.at(0).id, 12);
  EXPECT_EQ(setup.mobs.at(0).archetype, 1);
  EXPECT_EQ(setup.mobs.at(0).route.stops.at(1).at.x, 3);
  EXPECT_EQ(setup.spawners.at(0).count, 3);
  EXPECT_EQ(setup.spawners.at(0).radius, 1);
  EXPECT_EQ(setup.doors.at(1).id, 2);
  EXPECT_TRUE(setup.doors.at(1).open);
  EXPECT_EQ(setup.lamps.size(), 1);
  EXPECT_EQ(setup.things.at(0).tag, "well");
  EXPECT_EQ(setup.level->nav_spec().links.size(), 1);
}

TEST_F(Markers, ABareLevelGetsDefaultArchetypes) {
  const LoadedWorld world = loader.load(map);
  EXPECT_EQ(world.name, "town");
  EXPECT_EQ(world.setup.rules->archetypes.at(world.setup.mobs.at(0).archetype).name.text(),
            "guard");
}

TEST_F(Markers, NeedTheirArchetypesInAWorldFileUnlessTurnedOff) {
  const std::string error = error_in(folder.write("a.toml", "level.file = 'town.tmx'"));
  EXPECT_TRUE(error.starts_with("town.tmx:6")) << error;
  EXPECT_TRUE(contains(error, R"(unknown archetype "guard")"));
  EXPECT_TRUE(loader.load(folder.write("a.toml", "level = { file = 'town.tmx', markers = false }"))
                  .setup.mobs.empty());
}

TEST_F(WorldFileTest, AnActionMayNameARouteAPlainAttackAndWhatAnotherAdds) {
  const LoadedWorld world = load(R"(
script = [{ do = "spawner", name = "wave", archetype = "rat", on = false }]
routes.beat = [[2, 0, 2], [7, 0, 2]]
[archetypes.rat]
attack.name = "nip"
[[archetypes.rat.rules]]
on = "hurt"
then = [
  { do = "spawn", archetype = "rat", route = "beat" },
  { do = "cast", skill = "nip" },
  { do = "spawner", name = "wave", on = true },
]
)");
  const std::vector<Action>& actions = world.setup.rules->archetypes[0].rules[0].then->actions;
  EXPECT_EQ(actions[0].as<command::Spawn>()->route.stops.size(), 2U);
  EXPECT_EQ(actions[1].as<command::Cast>()->skill, "nip");
}

TEST_F(WorldFileTest, AReloadTakesTheRulesOfARegionButNotItsBox) {
  const std::string region = "[regions.r]\nmin = [1, 0, 1]\nmax = [3, 2, 3]\n";
  const LoadedWorld world = load(region);
  const ReloadedRules reloaded =
      reload_rules(write(region + "rules = [{ on = 'enter', then = [{ do = 'kill' }] }]"), world);
  EXPECT_EQ(reloaded.rules->regions.size(), 1U);
  EXPECT_TRUE(reloaded.needs_restart.empty());
  EXPECT_EQ(reload_rules(write(region + "safe = true"), world).needs_restart,
            std::vector<std::string>{"regions"});
}

}  // namespace
}  // namespace mobmind
