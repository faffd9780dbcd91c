// This runs the `world` workload in the Godot project of tests/bench/godot, and then in ours.

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "bench/result.h"
#include "bench/workloads.h"

namespace mobmind::bench {

namespace {

// These sides hold 250, 1,000 and 4,000 mobs at the density of `world`.
constexpr float kGodotSides[] = {96, 192, 384};
constexpr int kGodotTimedTicks = 15 * kTickRate;

struct GodotRun {
  int mobs = 0;
  double nanoseconds = 0;
  double fighting = 0;
  double patrolling = 0;
};

int scaled_to(float side, int count) {
  return static_cast<int>(std::lround(count * squared(double{side} / kWorldSide)));
}

std::string godot_points(const std::vector<Vec3>& points) {
  std::vector<float> numbers;
  for (const Vec3 at : points) numbers.insert(numbers.end(), {at.x, at.y, at.z});
  return fmt::format("PackedVector3Array({:.3f})", fmt::join(numbers, ","));
}

// The text is a value in Godot's own notation. Its players walk the very steps of ours.
std::string describe_for_godot(const WorldSetup& setup, Walkers walkers) {
  const Mesh& mesh = setup.level->source().mesh;
  std::vector<Vec3> faces;
  for (const auto& [a, b, c] : mesh.triangles) {
    // Godot's front faces run clockwise.
    faces.insert(faces.end(), {mesh.vertices[a], mesh.vertices[c], mesh.vertices[b]});
  }
  std::vector<std::string> mobs;
  for (const MobSetup& mob : setup.mobs) {
    std::vector<Vec3> places{mob.at};
    for (const auto& stop : mob.route.stops) places.push_back(stop.at);
    mobs.push_back(fmt::format("[{:.1f},{}]", mob.yaw, godot_points(places)));
  }
  std::vector<std::string> ticks;
  for (int tick = 0; tick < kWarmUpTicks + kGodotTimedTicks; ++tick) {
    std::vector<Vec3> places;
    for (const command::Player& player : walkers.step().players) places.push_back(player.at);
    ticks.push_back(godot_points(places));
  }
  return fmt::format(R"({{"warm_up":{},"faces":{},"mobs":[{}],"ticks":[{}]}})", kWarmUpTicks,
                     godot_points(faces), fmt::join(mobs, ","), fmt::join(ticks, ","));
}

GodotRun run_godot(const WorldSetup& setup, const Walkers& walkers) {
  const std::filesystem::path file =
      std::filesystem::temp_directory_path() / fmt::format("mobmind-godot-{}.txt", getpid());
  std::ofstream(file) << describe_for_godot(setup, walkers);
  // The paths go by variables, so that none needs quoting.
  setenv("MOBMIND_WORKLOAD", file.c_str(), 1);
  std::FILE* output = popen(R"("${GODOT:-godot}" --headless --no-header --fixed-fps 20 )"
                            R"(--path tests/bench/godot --script world.gd)",
                            "r");
  GodotRun run{static_cast<int>(setup.mobs.size())};
  const bool has_answered =
      output != nullptr &&
      std::fscanf(output, "%lf %lf %lf", &run.nanoseconds, &run.fighting, &run.patrolling) == 3;
  if (output != nullptr) pclose(output);
  std::filesystem::remove(file);
  if (!has_answered)
    throw std::runtime_error("Godot 4 did not run: use `scripts/godot bench` in a checkout");
  return run;
}

}  // namespace

Result bench_godot() {
  Result result{.unit = "ns a mob and tick", .peer_name = "Godot, in GDScript"};
  GodotRun best;
  for (const float side : kGodotSides) {
    const std::shared_ptr<const Level> level = make_arena(side);
    const WorldSetup setup = mixed_population(level, scaled_to(side, kWorldMobs));
    const Walkers walkers(*level, scaled_to(side, kWorldPlayers), kPlayerSpeed);
    const GodotRun theirs = run_godot(setup, walkers);
    Run ours(setup, walkers);
    result.note(fmt::format("godot_ns_at_{}", theirs.mobs), theirs.nanoseconds);
    result.note(fmt::format("ours_ns_at_{}", theirs.mobs), settled_step(ours) * 1e9 / theirs.mobs);
    if (best.mobs == 0 || theirs.nanoseconds < best.nanoseconds) best = theirs;
  }
  const std::shared_ptr<const Level> level = make_arena(kWorldSide);
  Run run(mixed_population(level, kWorldMobs), Walkers(*level, kWorldPlayers, kPlayerSpeed));
  result.ours = settled_step(run) * 1e9 / kWorldMobs;
  result.peer = best.nanoseconds;
  result.note("godot_mobs", best.mobs);
  result.note("godot_fighting_percent", 100 * best.fighting);
  result.note("godot_patrolling_percent", 100 * best.patrolling);
  result.note("fighting_percent", 100 * run.share(MobState::combat));
  result.note("patrolling_percent", 100 * run.share(MobState::patrol));
  result.check(best.fighting > 0.02 && best.patrolling > 0.2,
               "too few of Godot's mobs fight or patrol");
  result.check(run.share(MobState::combat) >= best.fighting,
               "fewer of our mobs fight than of Godot's");
  return result;
}

}  // namespace mobmind::bench
