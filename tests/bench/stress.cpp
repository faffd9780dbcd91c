// Bad days. Where there is no peer, `peer` is the 50 ms that a tick may take at 20 Hz.

#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>

#include <deque>

#include "bench/result.h"
#include "bench/workloads.h"

namespace mobmind::bench {

namespace {

Result against_the_clock(const Run& run, double mean_seconds) {
  Result result{run.slowest * 1000, 1000.0 / kTickRate, "ms in the slowest tick",
                "a tick at 20 Hz"};
  result.note("mean_tick_ms", mean_seconds * 1000);
  return result;
}

WorldSetup guards(float side, const Archetype& archetype, std::uint32_t count) {
  Rules rules;
  rules.archetypes = {archetype};
  return {
      .level = make_arena(side), .rules = std::make_shared<Rules>(rules), .spawners = {{0, count}}};
}

void settle(Run& run) {
  run.mean_step(kTickRate);
  run.slowest = 0;
}

}  // namespace

Result bench_war() {
  Rules rules;
  rules.archetypes = {watchman(), watchman()};
  rules.archetypes[1].name = Name("rebel");
  rules.archetypes[1].type = MobType::ally;
  WorldSetup setup{.level = make_arena(512), .rules = std::make_shared<Rules>(rules)};
  setup.spawners = {{.archetype = 0, .count = 25'000, .respawn = 2},
                    {.archetype = 1, .count = 25'000, .respawn = 2}};
  Run run(setup, Walkers(*setup.level, 0, 0));
  run.mean_step(kWarmUpTicks);
  run.slowest = 0;
  Result result = against_the_clock(run, run.mean_step(10 * kTickRate));
  const double living =
      (1 - run.share(MobState::dead)) * static_cast<double>(run.world.mob_count());
  const double fighting = run.frame.counts.mobs_by_rate[static_cast<std::size_t>(Rate::fighting)];
  result.note("living_mobs", living);
  result.note("fighting_mobs", fighting);
  result.check(fighting > living / 2, "most mobs are not fighting");
  return result;
}

Result bench_pile() {
  const WorldSetup setup = mixed_population(make_arena(kWorldSide), kWorldMobs);
  Run run(setup, Walkers(*setup.level, 0, 0));
  settle(run);
  Random random(4);
  const Vec2 centre(kWorldSide / 2 + kRoomSide / 2);
  double seconds = 0;
  constexpr int kTicks = 20 * kTickRate;
  for (int tick = 0; tick < kTicks; ++tick) {
    command::Players crowd;
    for (EntityId id = 1; id <= kWorldPlayers; ++id) {
      // They mill about on circles within one room.
      const float turn = static_cast<float>(id * 137 + tick * 2);
      crowd.players.push_back({id, lifted(centre + direction_of(turn) * static_cast<float>(id % 7)),
                               turn, Vec3(2, 0, 0)});
    }
    seconds += run.step({crowd});
  }
  Result result = against_the_clock(run, seconds / kTicks);
  result.check(run.share(MobState::combat) > 0, "no mob noticed the crowd");
  return result;
}

Result bench_noise() {
  Archetype listener = watchman();
  listener.hearing = {10, 1};
  listener.leash = 500;
  const WorldSetup setup = guards(512, listener, 100'000);
  Run run(setup, Walkers(*setup.level, 0, 0));
  settle(run);
  double seconds = run.step({command::Noise{{264, 0, 264}, 9.3F}});
  const double woken = run.share(MobState::search) * static_cast<double>(run.world.mob_count());
  int ticks = 1;
  for (; run.frame.counts.path_backlog > 0; ++ticks) seconds += run.step();
  const int backlog_ticks = ticks;
  // They all walk to the one spot, and jam the doorways on the way.
  for (; ticks < 30 * kTickRate; ++ticks) seconds += run.step();
  Result result = against_the_clock(run, seconds / ticks);
  result.note("mobs_woken", woken);
  result.note("ticks_until_all_have_paths", backlog_ticks);
  result.check(woken >= 10'000, "fewer than 10,000 mobs woke");
  return result;
}

Result bench_routes() {
  constexpr std::uint32_t kMobs = 2000;
  const WorldSetup setup = guards(512, watchman(), kMobs);
  Run run(setup, Walkers(*setup.level, 0, 0));
  settle(run);
  Random random(5);
  std::vector<Command> orders;
  std::vector<Vec3> goals;
  double metres = 0;
  for (EntityId id = kFirstServerId; id < kFirstServerId + kMobs; ++id) {
    const Vec3 from = run.world.view(id)->at;
    Vec3 to = from;
    while (within(from, to, 300)) to = random_spot(*setup.level, random);
    orders.emplace_back(command::OrderMove{id, to});
    goals.push_back(to);
    metres += glm::distance(from, to) / kMobs;
  }
  constexpr int kMostTicks = 2 * kTickRate;
  std::vector<bool> has_route(kMobs);
  double seconds = 0;
  int ticks = 0;
  do {
    seconds += run.step(std::exchange(orders, {}));
    for (std::uint32_t mob = 0; mob < kMobs; ++mob) {
      const auto view = *run.world.view(kFirstServerId + mob);
      if (view.motion && !view.motion->points.empty() && within(view.motion->to, goals[mob], 1))
        has_route[mob] = true;
    }
  } while (++ticks < kMostTicks && run.frame.counts.path_backlog > 0);
  Result result = against_the_clock(run, seconds / ticks);
  const auto routes = std::ranges::count(has_route, true);
  result.check(routes == kMobs, "some mobs had no route to their goal within 2 s");
  result.note("routes", static_cast<double>(routes));
  result.note("mean_metres_apart", metres);
  result.note("ticks_until_all_have_paths", ticks);
  return result;
}

Result bench_scale() {
  struct Sample {
    double tick_ms;
    double fighting;
    double patrolling;
  };
  const auto measure = [](float side, int tenths) {
    const WorldSetup setup = mixed_population(make_arena(side), kWorldMobs / 10 * tenths);
    Run run(setup, Walkers(*setup.level, kWorldPlayers / 10 * tenths, kPlayerSpeed));
    return Sample{settled_step(run) * 1000, run.share(MobState::combat),
                  run.share(MobState::patrol)};
  };
  // The arenas have 900 rooms and 9,025.
  const Sample small = measure(30 * kRoomSide, 1);
  const Sample large = measure(95 * kRoomSide, 10);
  Result result{large.tick_ms, 12 * small.tick_ms, "ms a tick",
                "12 times the time of a tenth of the world"};
  result.note("small_tick_ms", small.tick_ms);
  result.note("times_the_time", large.tick_ms / small.tick_ms);
  result.note("small_fighting_percent", 100 * small.fighting);
  result.note("fighting_percent", 100 * large.fighting);
  for (const Sample& world : {small, large}) {
    result.check(world.fighting > 0.02 && world.patrolling > 0.25, "too few mobs fight or patrol");
  }
  result.check(large.fighting < 1.5 * small.fighting && small.fighting < 1.5 * large.fighting,
               "the two worlds are not equally busy");
  return result;
}

Result bench_guards() {
  constexpr std::uint32_t kMobs = 1'000'000;
  WorldSetup setup = guards(1536, watchman(), kMobs);
  Run run(setup, Walkers(*setup.level, 0, 0));
  settle(run);
  const double seconds = run.mean_step(10 * kTickRate);
  Result result = against_the_clock(run, seconds);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  result.note("mobs", static_cast<double>(run.world.mob_count()));
  result.note("peak_memory_mib", static_cast<double>(usage.ru_maxrss) / 1024);
  result.check(usage.ru_maxrss <= 1024 * 1024, "a million mobs took more than 1 GiB");
  return result;
}

Result bench_instance() {
  constexpr float kSide = 8000;
  constexpr int kInstances = 20;
  LevelSource source{.name = "plain", .layers = {{"default"}}};
  source.mesh = {
      {{0, 0, 0}, {0, 0, kSide}, {kSide, 0, kSide}, {kSide, 0, 0}}, {{0, 1, 2}, {0, 2, 3}}, {0, 0}};
  source.navmesh_triangles = source.mesh;
  source.bounds = {{0, 0, 0}, {kSide, 3, kSide}};
  Rules rules;
  rules.archetypes = {watchman()};
  rules.archetypes[0].hearing.radius = 10;
  const WorldSetup setup{
      .level = std::make_shared<Level>(std::move(source), NavSpec{}, Workers(), BakeOptions{}),
      .rules = std::make_shared<Rules>(rules),
      .spawners = {{0, 10}}};

  const auto allocated = [] {
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd) / (1 << 20);
  };
  const double before = allocated();
  std::deque<Run> runs;
  while (runs.size() < kInstances)
    settle(runs.emplace_back(setup, Walkers(*setup.level, 1, kPlayerSpeed)));
  Result result{(allocated() - before) / kInstances, 0.5, "MiB an instance", "the target"};
  result.check(runs.back().world.mob_count() == 10, "the instance lacks its mobs");
  result.check(result.ours < result.peer, "an instance takes 0.5 MiB or more");
  return result;
}

Result bench_curve() {
  const std::shared_ptr<const Level> level = make_arena(kWorldSide);
  Result result{.unit = "ms a tick at 20,000 mobs", .peer_name = "Bullet and DetourCrowd"};
  for (const int mobs : {2500, 5000, 10'000, 20'000, 50'000, 100'000, 200'000, 400'000}) {
    const WorldSetup setup = mixed_population(level, mobs);
    Run run(setup, Walkers(*level, kWorldPlayers, kPlayerSpeed));
    const double ours = settled_step(run) * 1000;
    result.note(fmt::format("ours_ms_at_{}", mobs), ours);
    // DetourCrowd numbers its grid entries with 16 bits, and hangs on many more.
    if (mobs > 20'000) continue;
    result.ours = ours;
    result.peer = peers_step(setup, kWorldPlayers) * 1000;
    result.note(fmt::format("peer_ms_at_{}", mobs), result.peer);
  }
  return result;
}

}  // namespace mobmind::bench
