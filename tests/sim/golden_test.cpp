// Pins what the simulation does. A commit that changes one of these hashes must say why.

#include <gtest/gtest.h>

#include "sim/entities/state.h"
#include "sim/event_text.h"
#include "sim/random_world.h"

namespace mobmind::testing {
namespace {

struct GoldenRun {
  std::uint64_t seed;
  std::uint64_t events;
  std::uint64_t state;
};

constexpr GoldenRun kGoldenRuns[] = {
    {1, 0x68d3b038ff34323c, 0x969044cb458a856f},
    {2, 0x6eeabaadd05c32d4, 0x6c6b846365147e60},
    {3, 0xd62b80ff87390f5b, 0x4764ee89affc2158},
};

void add_to_hash(std::uint64_t& hash, std::string_view bytes) {
  for (const char byte : bytes) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001B3;
}

// The portable state holds threat, cooldowns, effects, orders and respawns by name, so this hash
// does not depend on how they lie in memory. The schedule adds every timer that is running.
void add_state_to_hash(std::uint64_t& hash, const World& world) {
  add_to_hash(hash, world.save().essentials);
  hash = mix_bits(hash + world.state_hash());
  const Schedule& schedule = world.state().schedule;
  for (Slot slot = 0; slot < world.state().bodies.size(); ++slot) {
    hash = mix_bits(hash + schedule.thinks.booking(slot));
    hash = mix_bits(hash + schedule.motions.booking(slot));
  }
}

void expect_golden_hashes(const WorldOptions& options) {
  for (const GoldenRun& golden : kGoldenRuns) {
    RandomWorld random(golden.seed, 4);
    World world(random.setup(), options);
    ASSERT_GE(world.state().schedule.thinks.chunk_count(), 8);
    GoldenRun run{golden.seed, 0, 0};
    Frame frame;
    for (int tick = 1; tick <= 120; ++tick) {
      world.step(random.next_commands(), frame);
      for (const Event& event : frame.events) add_to_hash(run.events, bytes_of(event));
      if (tick % 20 == 0) add_state_to_hash(run.state, world);
    }
    EXPECT_TRUE(run.events == golden.events && run.state == golden.state)
        << "now {" << run.seed << ", 0x" << std::hex << run.events << ", 0x" << run.state << "},";
  }
}

TEST(Golden, HoldsOnOneThread) { expect_golden_hashes({}); }

TEST(Golden, HoldsOnTwoThreads) {
  const Workers two(2);
  expect_golden_hashes({.workers = &two});
}

TEST(Golden, HoldsOnPlainThreads) {
  const Workers five(5, Workers::Backend::plain_threads);
  expect_golden_hashes({.workers = &five});
}

}  // namespace
}  // namespace mobmind::testing
