#include "sim/lifecycle/daylight.h"

#include "sim/entities/state.h"

namespace mobmind {

namespace {

// The light runs straight from one entry to the next, and from the last round midnight to the
// first.
float light_at_hour(const std::vector<Vec2>& curve, float hour) {
  const auto later = std::ranges::upper_bound(curve, hour, {}, [](Vec2 entry) { return entry.x; });
  const Vec2 next = later != curve.end() ? *later : curve.front() + Vec2(24, 0);
  const Vec2 last = later != curve.begin() ? *(later - 1) : curve.back() - Vec2(24, 0);
  return next.x > last.x ? last.y + (next.y - last.y) * (hour - last.x) / (next.x - last.x)
                         : next.y;
}

}  // namespace

void update_daylight(WorldState& world) {
  const std::vector<Vec2>& curve = world.clock.daylight;
  const float usual =
      curve.empty() ? world.usual_light : light_at_hour(curve, static_cast<float>(world.hour()));
  world.fixtures.set_ambient_light(world.agenda.fixed_light.value_or(usual));
}

void announce_light(WorldState& world) {
  world.emit(event::Light{world.fixtures.ambient_light(), static_cast<float>(world.hour())});
}

void run_clock(WorldState& world) {
  update_daylight(world);
  // A client that comes late learns of the light within this time.
  constexpr float kRepeatSeconds = 5;
  const bool can_differ = world.clock.day_length > 0 || world.agenda.fixed_light;
  if (can_differ && world.now % world.ticks(kRepeatSeconds) == 0) announce_light(world);
}

}  // namespace mobmind
