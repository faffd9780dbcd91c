#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "bench/result.h"

namespace mobmind::bench {
namespace {

struct Benchmark {
  std::string_view name;
  std::string_view what;
  Result (*run)();
};

constexpr Benchmark kBenchmarks[] = {
    {"fov", "100,000 mobs look for 1,000 targets, against Bullet", bench_fov},
    {"chase", "20,000 mobs chase 1,000 targets, against DetourCrowd", bench_chase},
    {"world", "whole ticks of 100,000 mobs and 1,000 players, against both", bench_world},
    {"hills", "`world` on rolling ground at dusk, with skills and rules", bench_hills},
    {"godot", "`world`, against a Godot project at the size that suits it best", bench_godot},
    {"fanout", "interest, encoding and sending to 1,000 clients, against bare send", bench_fanout},
    {"threads", "`world` on two threads, against two copies of it on one each", bench_threads},
    {"obstacles", "obstacles come and go among 100,000 mobs, against DetourTileCache",
     bench_obstacles},
    {"rules", "`world` with two rules and two skills on each mob, against without", bench_rules},
    {"war", "50,000 mobs in two factions, none asleep", bench_war},
    {"pile", "1,000 players in one room", bench_pile},
    {"noise", "one noise wakes 10,000 mobs", bench_noise},
    {"routes", "2,000 routes of over 300 m, asked for in one tick", bench_routes},
    {"scale", "ten times the mobs, players and area", bench_scale},
    {"guards", "memory and tick time of 1,000,000 sleeping guards", bench_guards},
    {"heavy", "worlds with one extreme value, each against its control", bench_heavy},
    {"instance", "memory of a world with ten mobs on a shared level of 8 km", bench_instance},
    {"curve", "tick time against mobs, for ours and the peers", bench_curve}};

void print_usage(std::FILE* stream) {
  fmt::print(stream,
             "Usage: mobmind-bench NAME [--json]\n\n"
             "A ratio above 1 is better than the peer. Exits with 1 if either side did not do the\n"
             "work. Run it on an idle machine.\n\n");
  for (const Benchmark& benchmark : kBenchmarks)
    fmt::print(stream, "  {:9} {}\n", benchmark.name, benchmark.what);
}

void print_json(std::string_view name, const Result& result) {
  fmt::print(
      R"({{"name":"{}","ours":{:.6g},"peer":{:.6g},"unit":"{}","ratio":{:.6g},"peer_name":"{}")",
      name, result.ours, result.peer, result.unit, result.peer / result.ours, result.peer_name);
  for (const auto& [key, value] : result.details) fmt::print(R"(,"{}":{:.7g})", key, value);
  fmt::print("}}\n");
}

void print_table(const Result& result) {
  fmt::print("{:32} {:.4g} {}\n", "ours", result.ours, result.unit);
  fmt::print("{:32} {:.4g} ({})\n", "peer", result.peer, result.peer_name);
  fmt::print("{:32} {:.3g}\n", "ratio", result.peer / result.ours);
  for (const auto& [key, value] : result.details) fmt::print("{:32} {:.7g}\n", key, value);
}

int run(std::vector<std::string_view> arguments) {
  const bool as_json = std::erase(arguments, "--json") > 0;
  const std::string_view name = arguments.size() == 1 ? arguments[0] : "";
  if (name == "--version") {
    fmt::print("mobmind-bench {}\n", MOBMIND_VERSION);
    return 0;
  }
  const auto* benchmark = std::ranges::find(kBenchmarks, name, &Benchmark::name);
  if (benchmark == std::end(kBenchmarks)) {
    const bool asked = name == "--help" || name == "-h";
    print_usage(asked ? stdout : stderr);
    return asked ? 0 : 2;
  }
  fmt::print(stderr, "{}: {}\n", name, benchmark->what);
  const Result result = benchmark->run();
  if (as_json) {
    print_json(name, result);
  } else {
    print_table(result);
  }
  for (const std::string& failure : result.failures) fmt::print(stderr, "failed: {}\n", failure);
  return result.failures.empty() ? 0 : 1;
}

}  // namespace
}  // namespace mobmind::bench

int main(int count, char** arguments) {
  try {
    return mobmind::bench::run({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    fmt::print(stderr, "failed: {}\n", error.what());
    return 1;
  }
}
