// A change is one obstacle added or removed, until the navmesh is up to date.

#include "bench/arena.h"
#include "bench/result.h"
#include "bench/tile_cache_peer.h"

namespace mobmind::bench {

namespace {

constexpr float kObstacleArenaSide = 512;
// The obstacles stand west of this line, and the mobs well east of it.
constexpr float kBuildingGroundEnds = 128;
constexpr int kObstacleCount = 200;
constexpr int kObstacleRounds = 3;

std::vector<Box> building_sites(const Level& level) {
  Random random(6);
  std::vector<Box> boxes;
  while (boxes.size() < kObstacleCount) {
    const Vec3 at = random_spot(level, random);
    const Vec3 half{random.between(0.5F, 1.5F), 0, random.between(0.5F, 1.5F)};
    if (at.x < kBuildingGroundEnds) boxes.push_back({at - half, raised(at + half, 2)});
  }
  return boxes;
}

Vec3 foot_of(const Box& box) { return lifted(flat(box.min + box.max) / 2.F, box.min.y); }

// This times the phase of the tick in which commands run, the ground is cut and mobs nearby are
// told. Three in ten of the mobs wander.
double seconds_a_change(const std::shared_ptr<const Level>& level, std::span<const Box> boxes,
                        std::uint32_t mobs, Result& result) {
  Rules rules;
  rules.archetypes = {watchman(), watchman()};
  rules.archetypes[1].name = Name("rover");
  rules.archetypes[1].behaviour = RestBehaviour::wander;
  const Vec3 camp{344, 0, 264};
  const WorldSetup setup{
      .level = level,
      .rules = std::make_shared<Rules>(rules),
      .spawners = {{0, mobs / 10 * 7, camp, 160}, {1, mobs / 10 * 3, camp, 160}}};
  std::chrono::steady_clock::time_point start;
  double seconds = 0;
  World world(setup, {.on_phase_end = [&](Phase phase) {
                const auto now = std::chrono::steady_clock::now();
                if (phase == Phase::commands)
                  seconds += std::chrono::duration<double>(now - start).count();
                start = now;
              }});
  result.check(world.mob_count() == mobs, "not all the mobs were placed");
  Frame frame;
  return best_of(kObstacleRounds, [&] {
    seconds = 0;
    for (std::uint64_t id = 0; id < boxes.size(); ++id) {
      world.step(std::array<Command, 1>{command::SetObstacle{id, boxes[id].min, boxes[id].max}},
                 frame);
      result.check(!world.navmesh().locate(foot_of(boxes[id]), 0.1F, 1),
                   "ours left ground under a box");
    }
    for (std::uint64_t id = 0; id < boxes.size(); ++id)
      world.step(std::array<Command, 1>{command::RemoveObstacle{id}}, frame);
    result.check(world.navmesh().locate(foot_of(boxes[0]), 0.1F, 1).has_value(),
                 "ours left a hole");
    return seconds / (2 * kObstacleCount);
  });
}

double peers_seconds_a_change(const Level& level, std::span<const Box> boxes, Result& result) {
  DetourObstacles peer(level.source());
  return best_of(kObstacleRounds, [&] {
    std::vector<unsigned> added;
    double seconds = 0;
    for (const Box& box : boxes) {
      seconds += seconds_for([&] { added.push_back(peer.add(box)); });
      result.check(!peer.has_ground_at(foot_of(box)), "the peer left ground under a box");
    }
    for (const unsigned obstacle : added) seconds += seconds_for([&] { peer.remove(obstacle); });
    result.check(peer.has_ground_at(foot_of(boxes[0])), "the peer left a hole");
    return seconds / (2 * kObstacleCount);
  });
}

}  // namespace

Result bench_obstacles() {
  const std::shared_ptr<const Level> level = make_arena(kObstacleArenaSide);
  const std::vector<Box> boxes = building_sites(*level);
  Result result{.unit = "ms a change", .peer_name = "DetourTileCache"};
  const double among_few = seconds_a_change(level, boxes, 1000, result);
  const double among_many = seconds_a_change(level, boxes, 100'000, result);
  result.ours = 1000 * std::max(among_few, among_many);
  result.peer = 1000 * peers_seconds_a_change(*level, boxes, result);
  result.note("ms_among_1000_mobs", 1000 * among_few);
  result.note("ms_among_100000_mobs", 1000 * among_many);
  return result;
}

}  // namespace mobmind::bench
