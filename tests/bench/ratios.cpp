#include <barrier>
#include <cmath>
#include <future>

#include "bench/bullet_peer.h"
#include "bench/crowd_peer.h"
#include "bench/result.h"
#include "bench/workloads.h"
#include "sim/entities/state.h"

namespace mobmind::bench {

namespace {

constexpr double kNanoseconds = 1e9;

constexpr int kStretches = 5;

std::vector<EntityState> mobs_of(const World& world) {
  std::vector<EntityState> mobs;
  world.for_each_entity([&](const EntityState& view) {
    if (!view.is_player) mobs.push_back(view);
  });
  return mobs;
}

// The share of mobs whose disc cuts into another's by more than a centimetre.
double overlapping_share(std::vector<Vec3> spots) {
  constexpr float kTouching = 2 * 0.25F - 0.01F;
  std::ranges::sort(spots, {}, [](Vec3 at) { return at.x; });
  std::vector<bool> overlaps(spots.size());
  for (std::size_t a = 0; a < spots.size(); ++a) {
    for (std::size_t b = a + 1; b < spots.size() && spots[b].x - spots[a].x < kTouching; ++b) {
      if (within(spots[a], spots[b], kTouching)) overlaps[a] = overlaps[b] = true;
    }
  }
  return static_cast<double>(std::ranges::count(overlaps, true)) /
         static_cast<double>(spots.size());
}

// What a chase looks like after each stretch.
struct ChaseQuality {
  double overlap = 0;
  double distance = 0;

  void sample(const std::vector<Vec3>& mobs, const command::Players& targets) {
    overlap += overlapping_share(mobs) / kStretches;
    for (std::size_t mob = 0; mob < mobs.size(); ++mob) {
      const Vec3 target = targets.players[mob * targets.players.size() / mobs.size()].at;
      distance += glm::distance(mobs[mob], target) / static_cast<double>(mobs.size() * kStretches);
    }
  }
};

constexpr int kChaseWarmUpTicks = 4 * kTickRate;

double chase_ours(const WorldSetup& setup, const Walkers& walkers, ChaseQuality& quality,
                  Result& result) {
  Run run(setup, walkers);
  const std::size_t packs = walkers.players().players.size();
  std::vector<Command> orders;
  for (std::size_t mob = 0; mob < setup.mobs.size(); ++mob) {
    orders.emplace_back(
        command::OrderAttack{kFirstServerId + mob, 1 + mob * packs / setup.mobs.size()});
  }
  Tick longest_wait = 0;
  const auto step = [&](std::vector<Command> commands = {}) {
    const double seconds = run.step(std::move(commands));
    for (const PathRequest& request : run.world.state().path_queue) {
      longest_wait = std::max(longest_wait, run.frame.tick + 1 - request.since);
    }
    return seconds;
  };
  step(orders);
  for (int tick = 1; tick < kChaseWarmUpTicks; ++tick) step();
  const double best = best_of(kStretches, [&] {
    double seconds = 0;
    for (int tick = 0; tick < kStretchTicks; ++tick) seconds += step();
    std::vector<Vec3> spots;
    for (const EntityState& mob : mobs_of(run.world)) spots.push_back(mob.at);
    quality.sample(spots, run.walkers.players());
    return seconds / kStretchTicks;
  });
  result.note("longest_path_wait_ticks", longest_wait);
  result.check(longest_wait <= 4, "a mob waited more than 4 ticks for a path");
  return best;
}

double chase_peer(const WorldSetup& setup, Walkers walkers, ChaseQuality& quality) {
  const auto count = static_cast<int>(setup.mobs.size());
  DetourMovers movers(bake_for_detour(setup.level->source()), count);
  for (const MobSetup& mob : setup.mobs) movers.add(mob.at, 3.5F);
  int tick = 0;
  const auto step = [&] {
    const std::vector<command::Player>& targets = walkers.step().players;
    return seconds_for([&] {
      // Each is given its target's position twice a second.
      for (int agent = tick++ % (kTickRate / 2); agent < count; agent += kTickRate / 2) {
        movers.send(agent, targets[agent * targets.size() / count].at);
      }
      movers.update(1.F / kTickRate);
    });
  };
  while (tick < kChaseWarmUpTicks) step();
  return best_of(kStretches, [&] {
    double seconds = 0;
    for (int i = 0; i < kStretchTicks; ++i) seconds += step();
    std::vector<Vec3> spots(count);
    for (int agent = 0; agent < count; ++agent) spots[agent] = movers.position(agent);
    quality.sample(spots, walkers.players());
    return seconds / kStretchTicks;
  });
}

// Each of the peers' mobs looks five times a second, and is sent wherever its twin in our world
// is going. So they decide nothing, and pay only for sight and movement.
class Peers {
 public:
  explicit Peers(const Run& run)
      : sight_(run.world.level().source().mesh, run.walkers.players().players),
        movers_(bake_for_detour(run.world.level().source()),
                static_cast<int>(run.world.mob_count())) {
    for (const EntityState& view : mobs_of(run.world))
      mobs_.push_back({view.at, direction_of(view.yaw)});
  }

  double step(const Run& run) {
    sendings_.clear();
    for (const EntityState& view : mobs_of(run.world))
      enlist(mobs_[view.id - kFirstServerId], view, run.frame.tick);
    return seconds_for([&] {
      sight_.move_targets(run.walkers.players().players);
      for (std::size_t i = run.frame.tick % kLookTicks; i < mobs_.size(); i += kLookTicks) {
        const Mob& mob = mobs_[i];
        const Vec3 at = mob.agent >= 0 ? movers_.position(mob.agent) : mob.at;
        sightings += sight_.nearest_visible(at, mob.forward) != kNoEntity ? 1 : 0;
      }
      for (const Mob* mob : sendings_) movers_.send(mob->agent, mob->to);
      movers_.update(1.F / kTickRate);
    });
  }

  std::size_t count_moving() const {
    return std::ranges::count_if(mobs_, [&](const Mob& mob) {
      return mob.agent >= 0 && length_squared(movers_.velocity(mob.agent)) > 0.01F;
    });
  }

  std::size_t sightings = 0;

 private:
  static constexpr std::size_t kLookTicks = kTickRate / 5;
  struct Mob {
    Vec3 at;
    Vec2 forward;
    int agent = -1;
    Vec3 to{0};
    Tick next_sending = 0;
  };

  // Only mobs that are out of the idle state are in the crowd.
  void enlist(Mob& mob, const EntityState& twin, Tick tick) {
    mob.forward = direction_of(twin.yaw);
    if (twin.state == MobState::idle) {
      if (mob.agent >= 0) movers_.remove(std::exchange(mob.agent, -1));
      mob.at = twin.at;
      return;
    }
    if (mob.agent < 0)
      mob.agent = movers_.add(twin.at, twin.state == MobState::combat ? 3.5F : 1.5F);
    if (tick < mob.next_sending || !twin.motion || within(twin.motion->to, mob.to, 0.5F)) return;
    mob.to = twin.motion->to;
    mob.next_sending = tick + kTickRate / 2;
    sendings_.push_back(&mob);
  }

  BulletSight sight_;
  DetourMovers movers_;
  std::vector<Mob> mobs_;
  std::vector<const Mob*> sendings_;
};

}  // namespace

double settled_step(Run& run) {
  run.mean_step(kWarmUpTicks);
  run.slowest = 0;
  return best_of(kStretches, [&] { return run.mean_step(kStretchTicks); });
}

double peers_step(const WorldSetup& setup, int players) {
  Run run(setup, Walkers(*setup.level, players, kPlayerSpeed));
  run.mean_step(kWarmUpTicks - kStretchTicks);
  Peers peers(run);
  const auto stretch = [&] {
    double seconds = 0;
    for (int tick = 0; tick < kStretchTicks; ++tick) {
      run.step();
      seconds += peers.step(run);
    }
    return seconds / kStretchTicks;
  };
  stretch();
  const double best = best_of(kStretches, stretch);
  return peers.sightings > 0 && peers.count_moving() > setup.mobs.size() / 4 ? best : 0;
}

Result bench_fov() {
  constexpr std::uint32_t kMobs = 100'000;
  Rules rules;
  rules.archetypes = {watchman()};
  rules.archetypes[0].speed = rules.archetypes[0].turn_rate = 0;
  // They take and hold targets, but start no fight, so a tick is nothing but looks.
  rules.archetypes[0].aggression_mode = AggressionMode::low;
  rules.archetypes[0].sight.touch = false;
  const WorldSetup setup{
      .level = make_arena(512), .rules = std::make_shared<Rules>(rules), .spawners = {{0, kMobs}}};
  Run run(setup, Walkers(*setup.level, 1000, 0));
  run.mean_step(kTickRate);
  TickCounts counts;
  const auto look_ours = [&] {
    counts = {};
    for (int tick = 0; tick < kTickRate / 5; ++tick) {
      run.world.step({}, run.frame);
      counts.looks += run.frame.counts.looks;
      counts.rays += run.frame.counts.rays;
    }
  };

  std::vector<std::pair<Vec3, Vec2>> poses;
  for (const EntityState& mob : mobs_of(run.world))
    poses.emplace_back(mob.at, direction_of(mob.yaw));
  BulletSight bullet(setup.level->source().mesh, run.walkers.players().players);
  std::vector<EntityId> theirs(kMobs);
  const auto look_theirs = [&] {
    for (Slot slot = 0; slot < kMobs; ++slot)
      theirs[slot] = bullet.nearest_visible(poses[slot].first, poses[slot].second);
  };

  Result result{1e9, 1e9, "ns a look", "Bullet"};
  // By turns, so that a busy spell of the machine cannot fall on one side alone.
  for (int round = 0; round < 15; ++round) {
    const auto best = [](auto& look) {
      return best_of(3, [&] { return seconds_for(look); }) * kNanoseconds;
    };
    const double nanoseconds = best(look_ours);
    result.ours = std::min(result.ours, nanoseconds / counts.looks);
    result.peer = std::min(result.peer, best(look_theirs) / kMobs);
  }

  std::vector<EntityId> ours;
  for (const EntityState& mob : mobs_of(run.world)) ours.push_back(mob.target);
  int differing = 0;
  for (Slot slot = 0; slot < kMobs; ++slot) differing += ours[slot] != theirs[slot] ? 1 : 0;
  const auto seeing = kMobs - std::ranges::count(ours, kNoEntity);
  result.note("triangles", static_cast<double>(setup.level->source().mesh.triangles.size()));
  result.note("mobs_that_see", static_cast<double>(seeing));
  result.note("looks", counts.looks);
  result.note("rays", counts.rays);
  result.note("answers_that_differ", differing);
  result.check(seeing > 0 && differing <= 10, "the answers differ for more than 0.01% of mobs");
  return result;
}

Result bench_chase() {
  constexpr int kTargets = 1000;
  constexpr int kMobs = 20'000;
  Rules rules;
  rules.archetypes = {watchman()};

  WorldSetup setup{.level = make_arena(512), .rules = std::make_shared<Rules>(rules)};
  const Walkers walkers(*setup.level, kTargets, kPlayerSpeed);
  Random random(3);
  while (setup.mobs.size() < kMobs) {
    const Vec3 target = walkers.players().players[setup.mobs.size() * kTargets / kMobs].at;
    const Vec3 aim = target + lifted(direction_of(random.between(0, 360)) * random.between(2, 9));
    if (const auto ground = setup.level->navmesh().locate(aim, 0.1F))
      setup.mobs.push_back({.at = ground->at});
  }

  Result result{.unit = "ns a mob and tick", .peer_name = "DetourCrowd"};
  ChaseQuality ours;
  ChaseQuality theirs;
  result.ours = chase_ours(setup, walkers, ours, result) * kNanoseconds / kMobs;
  result.peer = chase_peer(setup, walkers, theirs) * kNanoseconds / kMobs;
  result.note("overlap_percent", 100 * ours.overlap);
  result.note("peer_overlap_percent", 100 * theirs.overlap);
  result.note("mean_metres_from_target", ours.distance);
  result.note("peer_mean_metres_from_target", theirs.distance);
  result.check(ours.overlap <= 0.02, "more than 2% of our mobs overlap");
  // Mobs that stood still would end some 15 m behind.
  result.check(ours.distance <= 3, "our mobs trail by more than 3 m");
  result.check(theirs.distance < 10, "the peer's mobs did not keep up");
  return result;
}

namespace {

Result against_both_peers(const WorldSetup& ours, const WorldSetup& theirs, int players) {
  const auto mobs = static_cast<double>(ours.mobs.size());
  Run run(ours, Walkers(*ours.level, players, kPlayerSpeed));
  Result result{.unit = "ns a mob and tick", .peer_name = "Bullet and DetourCrowd"};
  const double seconds = settled_step(run);
  result.ours = seconds * kNanoseconds / mobs;
  result.peer =
      peers_step(theirs, players) * kNanoseconds / static_cast<double>(theirs.mobs.size());
  const double fighting = run.share(MobState::combat);
  const double patrolling = run.share(MobState::patrol);
  result.note("tick_ms", seconds * 1000);
  result.note("fighting_percent", 100 * fighting);
  result.note("patrolling_percent", 100 * patrolling);
  result.note("searching_or_returning_percent",
              100 * (run.share(MobState::search) + run.share(MobState::return_)));
  result.note("asleep_percent", 100.0 * run.frame.counts.mobs_by_rate[0] / mobs);
  result.note("events_a_tick", static_cast<double>(run.frame.events.size()));
  result.check(fighting > 0.05 && patrolling > 0.25, "too few of our mobs fight or patrol");
  result.check(result.peer > 0, "the peer's mobs did not see or move");
  return result;
}

}  // namespace

Result bench_world() {
  constexpr int kPeerMobs = 10'000;
  const std::shared_ptr<const Level> level = make_arena(kWorldSide);
  return against_both_peers(mixed_population(level, kWorldMobs), mixed_population(level, kPeerMobs),
                            kWorldPlayers);
}

// It is a ninth of `world`, at the same density.
Result bench_hills() {
  WorldSetup setup = with_rules(mixed_population(make_hills(kWorldSide / 3), kWorldMobs / 9));
  setup.ambient_light = 0.7F;
  Random random(7);
  for (std::uint64_t id = 1; id <= 200; ++id)
    setup.lamps.push_back({id, raised(random_spot(*setup.level, random), 2), 12});
  return against_both_peers(setup, setup, kWorldPlayers / 9);
}

Result bench_threads() {
  const std::shared_ptr<const Level> level = make_arena(kWorldSide);
  const WorldSetup setup = mixed_population(level, kWorldMobs);
  const Workers two(2);
  Result result{.unit = "ms a tick", .peer_name = "half a tick of one of two copies"};
  const auto measure = [&](const Workers* workers, double& milliseconds) {
    Run run(setup, Walkers(*level, kWorldPlayers, kPlayerSpeed), {.workers = workers});
    milliseconds = settled_step(run) * 1000;
    std::vector<Vec3> spots;
    for (const EntityState& mob : mobs_of(run.world)) spots.push_back(mob.at);
    return spots;
  };
  double alone = 0;
  result.check(measure(&two, result.ours) == measure(nullptr, alone),
               "the two runs ended differently");

  // Two copies share nothing but the machine, so they show the most that two threads could give.
  std::barrier together(2);
  const auto run_copy = [&] {
    Run run(setup, Walkers(*level, kWorldPlayers, kPlayerSpeed));
    together.arrive_and_wait();
    return settled_step(run) * 1000;
  };
  std::future<double> other = std::async(std::launch::async, run_copy);
  const double own = run_copy();
  result.peer = (own + other.get()) / 4;
  result.note("one_thread_ms", alone);
  result.note("times_one_thread", alone / result.ours);
  return result;
}

}  // namespace mobmind::bench
