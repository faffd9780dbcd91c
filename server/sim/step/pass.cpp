#include "sim/step/pass.h"

namespace mobmind {

namespace {

bool only_looks(const WorldState& world, Slot slot) {
  const ThinkSchedule& timing = world.think_schedules[slot];
  return timing.next_timer > world.now &&
         (timing.rate != Rate::fighting || is_skipping_steering(timing, world.now));
}

// A mob's blocks lie in a dozen arrays, too far apart for the processor to see them coming.
void prefetch_for_looking(const WorldState& world, Slot slot, Pass pass) {
  prefetch(&world.bodies[slot]);
  world.grid.prefetch_entry(slot);
  if (pass == Pass::motion) return;
  prefetch(&world.senses[slot]);
  prefetch(&world.signals[slot]);
}

void prefetch_for_acting(const WorldState& world, Slot slot, Pass pass) {
  if (pass == Pass::motion) return prefetch(&world.movements[slot]);
  if (only_looks(world, slot)) return;
  world.schedule.motions.prefetch_booking(slot);
  prefetch(&world.movements[slot]);
  prefetch(&world.behaviours[slot]);
  prefetch(&world.stats[slot]);
  prefetch(&world.poses[slot]);
  if (world.think_schedules[slot].rate != Rate::fighting) return;
  prefetch(&world.target_links[slot]);
  prefetch(&world.attack_slots[slot]);
  prefetch(&world.cooldowns[slot]);
}

// This fetches what its blocks point to, and the level around it.
void prefetch_surroundings(const WorldState& world, Slot slot, Pass pass) {
  const Movement& movement = world.movements[slot];
  if (pass == Pass::motion) {
    if (!movement.path.empty()) prefetch(movement.path.data() + movement.leg);
    return;
  }
  const Senses& senses = world.senses[slot];
  const Vec3 at = world.position_of(slot);
  if (senses.target) {
    prefetch(&world.bodies[senses.target.slot]);
    world.level->sight().prefetch_for(at, senses.last_at);
  } else {
    prefetch(&world.schedule.viewers[world.grid.index_of(world.grid.cell_of(slot))]);
  }
  if (only_looks(world, slot)) return;
  if (const auto& extras = world.behaviours[slot].extras) prefetch(extras.get());
  if (!senses.contacts.empty()) prefetch(senses.contacts.data());
  if (!movement.path.empty()) prefetch(movement.path.data() + movement.leg);
  if (senses.target) prefetch(&world.attack_slots[senses.target.slot]);
  world.kind_of(slot).navmesh->prefetch_around(movement.polygon, at);
  if (world.crowd.has(slot)) world.crowd.prefetch_around(at);
}

}  // namespace

void run_batch(WorldState& world, std::span<const Slot> slots, Outbox& outbox,
               Neighbourhoods& nearby, Act act, Pass pass) {
  for (const Slot slot : slots) prefetch_for_looking(world, slot, pass);

  std::array<Slot, kLookBatch> lookers;
  std::array<Sighting, kLookBatch> sightings;
  std::size_t looker_count = 0;
  for (const Slot slot : slots) {
    if (pass == Pass::think && can_batch_look(world, slot)) lookers[looker_count++] = slot;
  }
  look_in_batch(world, {lookers.data(), looker_count}, nearby, outbox.rays, sightings.data());

  constexpr std::size_t kAhead = 3;
  std::size_t next_sighting = 0;
  for (std::size_t i = 0; i < slots.size() + 2 * kAhead; ++i) {
    if (i < slots.size()) prefetch_for_acting(world, slots[i], pass);
    if (i - kAhead < slots.size()) prefetch_surroundings(world, slots[i - kAhead], pass);
    if (i < 2 * kAhead) continue;
    Mob mob(world, slots[i - 2 * kAhead], outbox, nearby);
    if (next_sighting < looker_count && lookers[next_sighting] == mob.slot)
      mob.batched_look = &sightings[next_sighting++];
    act(mob);
    mob.finish();
    if (mob.schedule().asleep) {
      world.senses.release_if_blank(mob.slot);
      world.movements.release_if_blank(mob.slot);
    }
  }
}

}  // namespace mobmind
