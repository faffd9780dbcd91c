#pragma once

#include <memory>
#include <vector>

#include "sim/api/world.h"

namespace mobmind::bench {

inline constexpr int kTickRate = 20;
inline constexpr float kRoomSide = 16;

// A square of rooms, as plain triangles, with a doorway somewhere in each wall.
std::shared_ptr<const Level> make_arena(float side);

// This is rolling ground with a rock on every 220 square metres.
std::shared_ptr<const Level> make_hills(float side);

// Sees 15 m and 90 degrees; the rest is the defaults.
Archetype watchman();

Vec3 random_spot(const Level& level, Random& random);

// Players who walk real paths from room to room. Their ids count from 1.
class Walkers {
 public:
  Walkers(const Level& level, int count, float speed, std::uint64_t seed = 1);

  // Moves them on by a tick.
  const command::Players& step();
  const command::Players& players() const { return players_; }

 private:
  const Level* level_;
  float speed_;
  Random random_;
  command::Players players_;
  // The points that each has left to pass, the last first.
  std::vector<std::vector<Waypoint>> routes_;
};

// The `world` workload: 30% patrol and the rest stand guard until a player comes.
WorldSetup mixed_population(std::shared_ptr<const Level> level, int mobs);

// Steps a world with its walkers, and times the steps alone.
class Run {
 public:
  Run(const WorldSetup& setup, Walkers crowd, WorldOptions options = {});

  double step(std::vector<Command> commands = {});
  // The mean of these ticks, in seconds.
  double mean_step(int ticks);
  double share(MobState state) const;

  World world;
  Walkers walkers;
  Frame frame;
  double slowest = 0;
};

}  // namespace mobmind::bench
