// What rules and skills cost on top of the `world` workload.

#include "bench/result.h"
#include "bench/workloads.h"
#include "sim/api/actions.h"

namespace mobmind::bench {

namespace {

Actions saying(const char* text) {
  return std::make_shared<ActionList>(
      ActionList{{{command::SayText{.text = text}, {{"mob", Selector{Pool::self}}}}}});
}

template <class Body>
double count_in(const Frame& frame) {
  return static_cast<double>(std::ranges::count_if(
      frame.events, [](const Event& event) { return std::holds_alternative<Body>(event.body); }));
}

}  // namespace

// Most creatures of real games have this much: a timer, a health threshold and two skills.
WorldSetup with_rules(WorldSetup setup) {
  Rules rules = *setup.rules;
  rules.skills = {{.name = Name("cleave"),
                   .range = 3,
                   .cooldown = Seconds(8, 12),
                   .first = Seconds(1, 3),
                   .aim = Aim::direction,
                   .angle = 90},
                  {.name = Name("bolt"),
                   .range = 12,
                   .cooldown = Seconds(6, 10),
                   .when = Condition{.distance_above = 4},
                   .speed = 15}};
  Archetype& soldier = rules.archetypes.front();
  soldier.skills = {0, 1};
  soldier.rules = {{.name = Name("jeer"), .every = Seconds(3, 8), .then = saying("Stand still!")},
                   {.name = Name("plead"),
                    .when = Condition{.health_below = 0.3F},
                    .once = true,
                    .then = saying("Mercy!")}};
  setup.rules = std::make_shared<Rules>(std::move(rules));
  return setup;
}

Result bench_rules() {
  const std::shared_ptr<const Level> level = make_arena(kWorldSide);
  const WorldSetup setup = mixed_population(level, kWorldMobs);
  Run plain(setup, Walkers(*level, kWorldPlayers, kPlayerSpeed));
  Run ruled(with_rules(setup), Walkers(*level, kWorldPlayers, kPlayerSpeed));
  plain.mean_step(kWarmUpTicks);
  ruled.mean_step(kWarmUpTicks);

  Result result{1e9, 1e9, "ms a tick", "the same mobs without rules or skills"};
  // By turns, so that a busy spell of the machine cannot fall on one side alone.
  for (int round = 0; round < 8; ++round) {
    result.peer = std::min(result.peer, plain.mean_step(kStretchTicks) * 1000);
    result.ours = std::min(result.ours, ruled.mean_step(kStretchTicks) * 1000);
  }
  const double extra_lines = count_in<event::Say>(ruled.frame) - count_in<event::Say>(plain.frame);
  const double projectiles = count_in<event::Projectile>(ruled.frame);
  result.note("times_the_cost", result.ours / result.peer);
  result.note("fighting_percent", 100 * ruled.share(MobState::combat));
  result.note("peer_fighting_percent", 100 * plain.share(MobState::combat));
  result.note("extra_lines_a_tick", extra_lines);
  result.note("projectile_events_a_tick", projectiles);
  result.check(extra_lines > 0 && projectiles > 0, "no rule fired, or no skill was used");
  return result;
}

}  // namespace mobmind::bench
