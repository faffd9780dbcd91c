// Runs many instances of one level in real time, each with 100 wandering mobs, ten obstacles of its
// own and a host whose player they fight, and fails if the process ever holds 512 MiB. The hosts'
// clients count towards that.

#include <fmt/core.h>
#include <mobmind/client.h>
#include <sys/resource.h>

#include <deque>

#include "content/loading/world_loader.h"
#include "runtime/server.h"
#include "support/files.h"

namespace mobmind {
namespace {

using namespace std::chrono_literals;

constexpr int kInstances = 500;
constexpr int kMobs = 100;
constexpr int kObstacles = 10;
constexpr long kMostMiB = 512;
// Longer than the history for resuming, so that it is full.
constexpr auto kDuration = 40s;

long peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

std::string world_on(const std::filesystem::path& level) {
  return fmt::format(
      "level.file = '{}'\n"
      "archetypes.ghoul = {{ behaviour = 'wander', sight = {{ radius = 10 }} }}\n"
      "spawners = [{{ archetype = 'ghoul', count = {} }}]\n",
      std::filesystem::absolute(level).string(), kMobs);
}

void furnish(client::Client& host, std::uint64_t seed, int& obstacles) {
  const auto place = [&host, &obstacles](const auto&, const auto* found) {
    if (found == nullptr) return;
    host.send(client::command::set_player({100, client::vec_of(found->points()->Get(0))}));
    for (std::uint32_t id = 1; id < found->points()->size(); ++id) {
      const client::Vec3 at = client::vec_of(found->points()->Get(id));
      host.send(client::command::set_obstacle(id, {at.x - 1, at.y, at.z - 1},
                                              {at.x + 1, at.y + 2, at.z + 1}),
                [&obstacles](const auto& result) {
                  obstacles += result.refusal == wire::Refusal::none ? 1 : 0;
                });
    }
  };
  host.ask(client::request::random_points(1 + kObstacles, seed), place);
}

int measure(const std::filesystem::path& level) {
  const Workers workers;
  runtime::Server server({.port = 0, .http_port = 0}, workers);
  const testing::TempDir folder;
  server.start({}, {WorldLoader(workers).load(folder.write("dungeon.toml", world_on(level)))});
  const long before = peak_mebibytes();

  client::Loop loop;
  client::Options options{.servers = {fmt::format("127.0.0.1:{}", server.port())},
                          .role = wire::Role::host,
                          .lobby = true,
                          .subscription = client::Subscription::follow(100, 30),
                          .keep_replica = false};
  client::Client lobby(loop, options);
  for (int i = 1; i <= kInstances; ++i) {
    lobby.ask(client::request::create_world(fmt::format("run-{}", i), "dungeon", i));
  }
  loop.poll_until([&] { return lobby.pending() == 0; }, 5min);

  int obstacles = 0;
  std::deque<client::Client> hosts;
  options.lobby = false;
  for (int i = 1; i <= kInstances; ++i) {
    options.world = fmt::format("run-{}", i);
    furnish(hosts.emplace_back(loop, options), i, obstacles);
  }
  loop.poll_until([] { return false; }, kDuration);

  const runtime::Stats& stats = server.stats();
  std::uint64_t mobs = 0;
  for (const runtime::Count& count : stats.mobs.values) mobs += count;
  fmt::print(
      "{} worlds, {} mobs, {} players, {} obstacles, {} ticks: peak {} MiB, {} MiB before the "
      "first\n",
      stats.worlds.load(), mobs, stats.players.load(), obstacles, stats.ticks.load(),
      peak_mebibytes(), before);
  const bool complete = mobs == std::uint64_t{kInstances} * kMobs && stats.players == kInstances &&
                        obstacles == kInstances * kObstacles;
  return complete && peak_mebibytes() < kMostMiB ? 0 : 1;
}

}  // namespace
}  // namespace mobmind

int main(int argc, char** argv) {
  try {
    if (argc == 2) return mobmind::measure(argv[1]);
    fmt::print(stderr, "Usage: mobmind-instances LEVEL\n");
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
  }
  return 2;
}
