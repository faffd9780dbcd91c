// This is a program of its own, since it replaces the allocator with one that counts.

#include <gtest/gtest.h>

#include <cstdlib>

#include "sim/stage.h"

namespace {

std::size_t allocations = 0;

}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace mobmind::testing {
namespace {

// Lists grow until they have seen their busiest moment, and a steady tick comes after that.
TEST(SteadyTick, AllocatesNothingWhileMobsWanderFightSearchAndReturn) {
  Stage stage(room(160, 160));
  Archetype guard = archetype("guard");
  guard.sight = {10, 360};
  guard.hearing.radius = 6;
  guard.call_radius = 4;
  guard.leash = 12;
  guard.memory = 1;
  Archetype rover = guard;
  rover.name = Name("rover");
  rover.behaviour = RestBehaviour::wander;
  stage.rules.archetypes = {guard, rover};
  stage.setup.spawners = {{0, 500}, {1, 200}};
  World& world = stage.world();

  std::vector<Command> commands(3, command::Player{});
  Frame frame;
  constexpr int kLapTicks = 1200;
  std::size_t attacks = 0;
  const auto count_ticks_that_allocate_in_a_lap = [&] {
    int ticks = 0;
    for (int tick = 0; tick < kLapTicks; ++tick) {
      for (std::size_t i = 0; i < commands.size(); ++i) {
        const Vec2 bearing = direction_of(360.F * tick / kLapTicks + 120.F * i);
        commands[i] = command::Player{100 + i,
                                      Vec3(80, 0, 80) + lifted(bearing * 30.F),
                                      {},
                                      Vec3(bearing.y, 0, -bearing.x) * 3.F};
      }
      const std::size_t before = allocations;
      world.step(commands, frame);
      ticks += allocations != before ? 1 : 0;
      for (const Event& event : frame.events)
        attacks += std::holds_alternative<event::Attack>(event.body) ? 1 : 0;
    }
    return ticks;
  };

  EXPECT_GT(count_ticks_that_allocate_in_a_lap(), 0);
  int fewest = kLapTicks;
  for (int lap = 0; lap < 60 && fewest > 0; ++lap) {
    attacks = 0;
    fewest = std::min(fewest, count_ticks_that_allocate_in_a_lap());
  }
  EXPECT_EQ(fewest, 0);
  EXPECT_GT(attacks, 20U);
}

}  // namespace
}  // namespace mobmind::testing
