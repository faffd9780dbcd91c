#pragma once

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace mobmind::bench {

struct Result {
  // Both are costs in `unit`, so the ratio is peer / ours.
  double ours = 0;
  double peer = 0;
  std::string unit;
  std::string peer_name;
  std::vector<std::pair<std::string, double>> details;
  // The checks that both sides did the work, where they failed.
  std::vector<std::string> failures;

  void note(std::string name, double value) { details.emplace_back(std::move(name), value); }
  void check(bool holds, const std::string& what) {
    if (!holds) failures.push_back(what);
  }
};

template <class Work>
double seconds_for(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The least that `measure` returns: other programs can only make a run slower.
template <class Measure>
double best_of(int runs, Measure&& measure) {
  double best = measure();
  while (--runs > 0) best = std::min(best, measure());
  return best;
}

// ratios.cpp
Result bench_fov();
Result bench_chase();
Result bench_world();
Result bench_hills();
Result bench_threads();
// godot_peer.cpp
Result bench_godot();
// fanout.cpp
Result bench_fanout();
// heavy.cpp
Result bench_heavy();

// obstacles.cpp
Result bench_obstacles();
// rules.cpp
Result bench_rules();
// stress.cpp
Result bench_war();
Result bench_pile();
Result bench_noise();
Result bench_routes();
Result bench_scale();
Result bench_guards();
Result bench_instance();
Result bench_curve();

}  // namespace mobmind::bench
