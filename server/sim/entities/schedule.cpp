#include "sim/entities/schedule.h"

#include "sim/entities/mob.h"

namespace mobmind {

namespace {

// A sleeper senses across at most this many squares of its class.
constexpr int kSquaresSensed = 4;

// Runs of slots share a phase, so that the mobs which are due lie together in memory.
Tick phase_of(Slot slot) { return slot / 16; }

Tick first_look_from(Tick tick, Slot slot, Tick period) {
  const Tick late = (tick + phase_of(slot)) % period;
  return late == 0 ? tick : tick + period - late;
}

Rate rate_for(const Mob& mob, bool has_company) {
  if (mob.senses().target) return Rate::fighting;
  if (!has_company) return Rate::far;
  return mob.world.is_watched(mob.slot) ? Rate::watched : Rate::near;
}

}  // namespace

Tick look_period(const WorldState& world, Slot slot, Rate rate) {
  if (world.think_schedules[slot].fixed_period > 0) return world.think_schedules[slot].fixed_period;
  const Tick usual = world.kind_of(slot).look_ticks;
  const Tick quick = std::max<Tick>(1, usual / 2);
  const std::uint32_t overload = world.schedule.overload;
  switch (rate) {
    case Rate::far:
      // Only the look after waking counts, and it must not depend on when the mob fell asleep.
      return usual;
    case Rate::near:
      return usual << overload;
    case Rate::watched:
      return overload < 2 ? quick : usual << (overload - 2);
    case Rate::fighting:
      break;
  }
  const Tick steering = std::max<Tick>(1, static_cast<Tick>(world.tick_rate) / 10);
  return std::min(quick, steering) << (overload < 3 ? 0 : 1);
}

bool is_survey_tick(const Mob& mob) {
  const Tick period = look_period(mob.world, mob.slot, Rate::fighting);
  return (mob.now + phase_of(mob.slot)) % mob.kind.look_ticks < period;
}

void set_rate(Mob& mob, Rate rate) {
  const Rate old = std::exchange(mob.schedule().rate, rate);
  if (old == rate) return;
  --mob.out.rate_changes[static_cast<std::size_t>(old)];
  ++mob.out.rate_changes[static_cast<std::size_t>(rate)];
  mob.emit(event::RateChanged{rate});
}

void choose_rate(Mob& mob, bool has_company) {
  ThinkSchedule& timing = mob.schedule();
  const Rate rate = rate_for(mob, has_company);
  set_rate(mob, rate);
  timing.asleep = rate == Rate::far && mob.world.options.sleep;
  if (timing.asleep) {
    timing.next_look = kNever;
    mob.out.sleepers.push_back(mob.slot);
  } else {
    timing.next_look =
        first_look_from(mob.now + 1, mob.slot, look_period(mob.world, mob.slot, rate));
  }
}

void fall_asleep(WorldState& world, Slot slot) {
  const int cells = world.sense_cells_of(slot);
  std::uint8_t size = 0;
  while (cells > kSquaresSensed << size && size + 1U < world.schedule.sleepers.size()) ++size;
  world.think_schedules[slot].sleep_class = size;

  Sleepers& sleepers = world.schedule.sleepers[size];
  if (sleepers.wakers.empty()) sleepers.wakers = SparseArray<FactionMask>(world.grid.cell_count());
  const FactionMask targets = world.targets_of(world.bodies[slot]);
  sleepers.wakers.edit(world.grid.square_of(world.grid.cell_of(slot), size)) |= targets;
  sleepers.any_wakers |= targets;
  sleepers.reach = std::max(sleepers.reach, cells);
}

void wake(WorldState& world, Slot slot) {
  ThinkSchedule& timing = world.think_schedules[slot];
  if (!timing.asleep) return;
  timing.asleep = false;
  timing.next_look =
      first_look_from(world.schedule.open_look_tick, slot, look_period(world, slot, Rate::far));
  world.schedule.thinks.book_no_later(slot, timing.next_look);
}

void wake_around(WorldState& world, Slot slot) {
  const FactionMask faction = faction_bit(world.bodies[slot].faction);
  for (int size = 0; size < std::ssize(world.schedule.sleepers); ++size) {
    Sleepers& sleepers = world.schedule.sleepers[size];
    if ((sleepers.any_wakers & faction) == 0) continue;
    world.grid.for_each_square(
        world.grid.cell_of(slot), sleepers.reach, size, [&](std::uint32_t square) {
          if ((sleepers.wakers[square] & faction) == 0) return;
          sleepers.wakers.edit(square) &= ~faction;
          world.grid.for_each_in_square(square, size, mobs_of(kAllFactions), [&](Slot sleeper) {
            const ThinkSchedule& timing = world.think_schedules[sleeper];
            if (timing.asleep && timing.sleep_class == size &&
                (world.targets_of(world.bodies[sleeper]) & faction) != 0)
              wake(world, sleeper);
          });
        });
  }
}

void request_think(WorldState& world, Slot slot) {
  assert(!world.bodies[slot].is_player && world.bodies[slot].life != Life::gone);
  const Tick tick = world.schedule.open_think_tick;
  ThinkSchedule& timing = world.think_schedules[slot];
  timing.next_timer = std::min(timing.next_timer, tick);
  world.schedule.thinks.book_no_later(slot, tick);
}

void force_look(WorldState& world, Slot slot) {
  world.think_schedules[slot].must_look = true;
  request_think(world, slot);
}

void count_viewer(WorldState& world, Cell cell, float view_radius, int change) {
  const float reach_squared = squared(view_radius / kCellSize);
  world.grid.for_each_cell(
      cell, cells_covering(view_radius), [&](std::uint32_t index, int dx, int dz) {
        const Vec2 gap(std::max(std::abs(dx) - 1, 0), std::max(std::abs(dz) - 1, 0));
        if (length_squared(gap) > reach_squared) return;
        if ((world.schedule.viewers.edit(index) += change) != 1 || change < 0) return;
        world.grid.for_each_in(index, mobs_of(kAllFactions),
                               [&](Slot slot) { alert_walker(world, slot); });
      });
}

void shut_down_schedule(Mob& mob) {
  set_rate(mob, Rate::far);
  mob.schedule() = {.fixed_period = mob.schedule().fixed_period};
}

void alert_walker(WorldState& world, Slot slot) {
  if (world.bodies[slot].metres_per_tick != Vec3(0) && !world.crowd.has(slot))
    request_think(world, slot);
}

}  // namespace mobmind
