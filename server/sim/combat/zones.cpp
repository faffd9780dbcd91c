// A zone strikes as it opens, and then at each pulse until its time is up.

#include "sim/combat/lasting.h"
#include "sim/entities/state.h"

namespace mobmind {

namespace {

// This returns whether it goes on. Pulses that a tick has no work left for are dropped.
bool run_zone(WorldState& world, Zone& zone, bool has_work_left) {
  const Impact& impact = zone.strike.impact;
  const Body* bearer = world.find(zone.bearer);
  if (world.now >= zone.ends || (zone.bearer && (bearer == nullptr || !bearer->stands())))
    return false;
  const Vec3 at = bearer != nullptr ? world.ground_of(*bearer) : zone.at;
  // Clients follow its bearer by themselves, and need only to know when it comes into their view.
  if (!within(at, zone.at, kCellSize)) {
    zone.at = at;
    world.emit(announcement_of(zone, true));
  }
  const auto is_due = [&] {
    return zone.start + world.ticks(static_cast<float>(zone.pulses) * impact.pulse) <= world.now;
  };
  for (; is_due(); ++zone.pulses) {
    if (has_work_left)
      strike_victims(world, zone.strike, at, zone.strikes_bearer ? zone.bearer.slot : kNoSlot,
                     zone.pulses == 0);
  }
  return true;
}

}  // namespace

event::Zone announcement_of(const Zone& zone, bool present) {
  const Strike& strike = zone.strike;
  const Shape& shape = strike.impact.shape;
  return {strike.attack_id,
          strike.source_id,
          strike.impact.skill,
          zone.at,
          yaw_of(strike.heading),
          shape.range,
          shape.radius,
          shape.angle,
          shape.width,
          zone.bearer_id,
          zone.start,
          strike.impact.lasts,
          present};
}

void open_zone(WorldState& world, const Strike& strike, Vec3 at, Slot victim) {
  if (world.zones.size() >= limits::kZones) {
    world.emit(announcement_of(world.zones.front(), false));
    world.zones.erase(world.zones.begin());
  }
  Zone& zone = world.zones.emplace_back(Zone{.strike = strike,
                                             .at = at,
                                             .start = world.now,
                                             .ends = world.now + world.ticks(strike.impact.lasts)});
  if (strike.impact.aim == Aim::target && !strike.impact.shape.is_from_user() &&
      !strike.outlives_source && !strike.impact.is_for_corpse) {
    zone.bearer = strike.target;
    zone.bearer_id = strike.target_id;
    zone.strikes_bearer = victim != kNoSlot;
  }
  world.emit(announcement_of(zone, true));
}

void pulse_zones(WorldState& world) {
  const std::uint64_t work_limit = world.area_work + kAreaWorkPerTick;
  std::erase_if(world.zones, [&](Zone& zone) {
    if (run_zone(world, zone, world.area_work <= work_limit)) return false;
    world.emit(announcement_of(zone, false));
    return true;
  });
}

}  // namespace mobmind
