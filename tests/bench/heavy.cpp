// No legal value may stall a tick. Each pair of worlds differs in one value, and the one where that
// is extreme may take at most three times as long.

#include <fmt/core.h>

#include <cstdlib>

#include "bench/result.h"
#include "content/loading/world_loader.h"
#include "core/random.h"
#include "support/files.h"

namespace mobmind::bench {

namespace {

struct Pair {
  const char* name;
  int seconds;
  // It writes the world that has this value.
  std::function<std::string(int)> world;
  int usual;
  int extreme;
};

std::string kind(const char* name, int count, float radius, const std::string& keys) {
  const std::string area =
      radius > 0 ? fmt::format("at = [500, 0, 500]\nradius = {}\n", radius) : "";
  return fmt::format("[archetypes.{0}]\n{1}\n[[spawners]]\narchetype = '{0}'\ncount = {2}\n{3}",
                     name, keys, count, area);
}

std::string scripted(const char* verb, int player, const char* key, float x, float z) {
  return fmt::format("[[script]]\ntime = 0\ndo = '{}'\nid = {}\n{} = [{}, 0, {}]\n", verb, player,
                     key, x, z);
}

// Two armies of 2,500 are mixed, with four square metres for each mob.
std::string armies(const std::string& keys, int sight = 10) {
  const std::string own =
      fmt::format("health = 1e9\nsight.radius = {}\nsight.angle = 360\n{}", sight, keys);
  return kind("red", 2500, 80, own) + kind("blue", 2500, 80, "extends = 'red'\ntype = 'ally'");
}

std::string throng(const std::string& keys, int mobs, int players) {
  std::string text = kind("mob", mobs, 25, "sight = { radius = 30, angle = 360 }\n" + keys);
  Random random(1);
  for (int id = 1; id <= players; ++id) {
    const float x = random.between(490, 510);
    text += scripted("player", id, "at", x, random.between(490, 510));
  }
  return text;
}

std::string scattered(const char* table, int count, const std::string& keys) {
  std::string text;
  Random random(2);
  while (count-- > 0) {
    const float x = random.between(5, 995);
    text += fmt::format("[[{}]]\nat = [{}, 0, {}]\n{}\n", table, x, random.between(5, 995), keys);
  }
  return text;
}

// Two hundred players walk east, in a line abreast.
std::string marchers() {
  std::string text;
  for (int id = 1; id <= 200; ++id) {
    const auto z = static_cast<float>(1 + 4 * id);
    text += scripted("player", id, "at", 10, z) + scripted("walk", id, "to", 990, z);
  }
  return text;
}

std::vector<Pair> all_pairs() {
  using fmt::format;
  const auto in_battle = [](const char* keys) {
    return [keys](int value) { return armies(format(fmt::runtime(keys), value)); };
  };
  const auto among_marchers = [](const char* keys) {
    return [keys](int value) {
      return kind("mob", 50'000, 0, format(fmt::runtime(keys), value)) + marchers();
    };
  };
  const auto with_skill = [](const char* keys) {
    return [keys](int value) {
      return armies("skills = ['it']") + "[skills.it]\n" + format(fmt::runtime(keys), value) + "\n";
    };
  };
  return {
      {"hearing", 2, in_battle("hearing.radius = {}"), 0, 30},
      {"keen_hearing", 2, in_battle("hearing.radius = {}"), 0, 300},
      {"calls", 2, in_battle("call_radius = {}"), 0, 30},
      {"far_calls", 2, in_battle("call_radius = {}"), 0, 300},
      {"pack_radius", 1,
       [](int radius) {
         return throng(
             format("pack_radius = {}\ntactics = [{{ use = 'back', packmates_at_least = 3 }}]",
                    radius),
             4000, 1);
       },
       2, 1000},
      {"things", 1,
       [](int count) {
         return throng("tactics = [{ use = 'seek', tag = 'cover' }]", 1000, 1) +
                scattered("things", count, "tag = 'cover'");
       },
       160, 16'000},
      {"keen_ear", 3,
       [](int radius) {
         return kind("deaf", 50'000, 0, "") +
                kind("keen", 1, 0, format("hearing.radius = {}", radius)) + marchers();
       },
       10, 1000},
      {"far_sight", 20,
       [](int radius) { return kind("mob", 100'000, 0, format("sight.radius = {}", radius)); }, 64,
       65},
      {"raid", 1, [](int players) { return throng("", 3000, players); }, 60, 600},
      {"sight", 2, [](int radius) { return armies("", radius); }, 10, 100},
      {"lose_distance", 2, in_battle("sight.lose_distance = {}"), 2, 20},
      {"attack_range", 2, in_battle("attack.range = {}"), 2, 20},
      {"attack_radius", 2, in_battle("attack.radius = {}"), 3, 30},
      {"back_distance", 2, in_battle("tactic = 'back'\nback_distance = {}"), 2, 20},
      {"run_distance", 2, in_battle("tactic = 'run'\nrun_distance = {}"), 5, 50},
      {"foes_at_least", 2, in_battle("tactics = [{{ use = 'back', foes_at_least = {} }}]"), 3, 30},
      {"packmates_at_least", 2,
       in_battle("tactics = [{{ use = 'back', packmates_at_least = {} }}]"), 3, 30},
      {"heal_range", 2, with_skill("heal = 5\ncooldown = 3\nrange = {}"), 10, 100},
      {"targets", 2, with_skill("range = 10\ncooldown = 3\ntarget = {{ of = 'foes', count = {} }}"),
       3, 30},
      {"wander_radius", 5, among_marchers("behaviour = 'wander'\nwander_radius = {}"), 8, 80},
      {"search_radius", 5, among_marchers("speed = 2\nhearing.radius = 6\nsearch_radius = {}"), 8,
       80},
      {"view_radius", 5,
       [](int radius) {
         return format("players.view_radius = {}\n", radius) + kind("mob", 50'000, 0, "") +
                marchers();
       },
       30, 300},
      {"lamp_radius", 2,
       [](int radius) {
         return "ambient_light = 0.2\n" + armies("") +
                scattered("lamps", 2000, format("radius = {}", radius));
       },
       8, 80}};
}

double seconds_of_ticks(const LoadedWorld& loaded, int game_seconds) {
  World world(loaded.setup);
  ScriptPlayer script(loaded.script);
  Frame frame;
  double seconds = 0;
  for (Tick tick = 0; tick < static_cast<Tick>(game_seconds * world.tick_rate()); ++tick) {
    std::vector<Command> commands;
    script.take(tick, commands);
    seconds += seconds_for([&] { world.step(commands, frame); });
  }
  return seconds;
}

}  // namespace

Result bench_heavy() {
  const testing::TempDir folder;
  folder.write("plain.obj", "v 0 0 0\nv 0 0 1000\nv 1000 0 1000\nv 1000 0 0\nf 1 2 3 4\n");
  const Workers workers;
  const char* cache = std::getenv("MOBMIND_BENCH_CACHE");
  WorldLoader loader(workers, {cache != nullptr ? cache : ""});
  // The loader keeps the level for as long as a world uses it.
  LoadedWorld loaded;

  Result result{0, 3, "times its control, for the worst", "the limit"};
  for (const Pair& pair : all_pairs()) {
    const auto measure = [&](int value) {
      loaded =
          loader.load(folder.write("world.toml", "level.file = 'plain.obj'\n" + pair.world(value)));
      return best_of(2, [&] { return seconds_of_ticks(loaded, pair.seconds); });
    };
    const double control = measure(pair.usual);
    const double times = measure(pair.extreme) / control;
    result.note(pair.name, times);
    result.check(times <= result.peer,
                 fmt::format("{} takes more than 3 times its control", pair.name));
    result.ours = std::max(result.ours, times);
  }
  return result;
}

}  // namespace mobmind::bench
