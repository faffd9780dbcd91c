#pragma once

// A pass lets many mobs act at once, with a chunk of slots to each task.

#include <functional>

#include "core/memory.h"
#include "sim/lifecycle/commit.h"
#include "sim/senses/batched_looks.h"

namespace mobmind {

using Act = void (*)(Mob&);
// The kind of pass says which of a mob's blocks will be needed.
enum class Pass : std::uint8_t { motion, think };

// This lets at most kLookBatch mobs act, in turn.
void run_batch(WorldState& world, std::span<const Slot> slots, Outbox& outbox,
               Neighbourhoods& nearby, Act act, Pass pass);

// This runs `act` for each slot that for_slots(chunk, visit) visits in the busy chunks, and
// commits.
template <class ForSlots>
void run_pass(WorldState& world, ForSlots&& for_slots, Act act, Pass pass) {
  const std::size_t count = world.busy_chunks.size();
  if (world.outboxes.size() < count) world.outboxes.resize(count);
  const auto run_chunk = [&](std::size_t task) {
    std::array<Slot, kChunkSlots> slots;
    std::size_t due = 0;
    for_slots(world.busy_chunks[task], [&](Slot slot) {
      slots[due++] = slot;
      prefetch(&world.think_schedules[slot]);
      world.senses.prefetch_pointer(slot);
      world.movements.prefetch_pointer(slot);
    });
    Neighbourhoods& nearby = Neighbourhoods::fresh();
    for (std::size_t first = 0; first < due; first += kLookBatch) {
      run_batch(world, {&slots[first], std::min(kLookBatch, due - first)}, world.outboxes[task],
                nearby, act, pass);
    }
  };
  world.run_parallel(count, std::cref(run_chunk));
  commit(world, {world.outboxes.data(), count});
}

// This lets every mob whose motion or think is booked for this tick act.
inline void for_each_due_in_parallel(WorldState& world, Pass pass, Act act) {
  Wheel& wheel = pass == Pass::motion ? world.schedule.motions : world.schedule.thinks;
  world.busy_chunks.clear();
  for (std::uint32_t chunk = 0; chunk < wheel.chunk_count(); ++chunk) {
    if (wheel.may_be_due(chunk, world.now)) world.busy_chunks.push_back(chunk);
  }
  run_pass(
      world, [&](std::size_t chunk, auto&& visit) { wheel.drain(chunk, world.now, visit); }, act,
      pass);
}

// This lets the mobs in these slots act. The slots must be in order.
inline void for_each_listed_in_parallel(WorldState& world, std::span<const Slot> slots, Act act) {
  const auto chunk_of = [](Slot slot) { return static_cast<std::uint32_t>(slot / kChunkSlots); };
  world.busy_chunks.clear();
  for (const Slot slot : slots) {
    if (world.busy_chunks.empty() || world.busy_chunks.back() != chunk_of(slot))
      world.busy_chunks.push_back(chunk_of(slot));
  }
  const auto for_slots = [&](std::uint32_t chunk, auto&& visit) {
    std::for_each(std::ranges::lower_bound(slots, chunk, {}, chunk_of),
                  std::ranges::upper_bound(slots, chunk, {}, chunk_of), visit);
  };
  run_pass(world, for_slots, act, Pass::motion);
}

}  // namespace mobmind
