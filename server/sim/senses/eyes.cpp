#include "sim/senses/eyes.h"

namespace mobmind {

float light_on(const WorldState& world, Slot slot) {
  const Body& body = world.bodies[slot];
  if (body.is_player && world.players[body.index].light) return *world.players[body.index].light;
  if (world.fixtures.ambient_light() >= 1) return 1;
  return world.fixtures.light_at(raised(world.position_of(slot), world.eye_height_of(body) / 2));
}

float Eyes::radius_for(Slot target) const {
  const float light = light_on(world_, target);
  const float dark = kind_.rules->sight.dark;
  return light >= 1 ? radius_ : radius_ * (dark + (1 - dark) * light);
}

Visibility Eyes::visibility_of(Slot target) const {
  if (world_.bodies[target].hidden) return Visibility::hidden;
  const Vec3 offset = world_.position_of(target) - cone_.apex;
  const float distance_squared = length_squared(offset);
  if (distance_squared > cone_.radius_squared) return Visibility::too_far;
  if (!cone_.faces(offset, distance_squared)) return Visibility::outside_cone;
  if (!is_lit_enough(target, distance_squared)) return Visibility::too_dark;
  if (!kind_.cones.empty() && !notice_time_for(target)) return Visibility::outside_cone;
  return ray_clear_to(target) ? Visibility::seen : Visibility::blocked;
}

std::optional<float> Eyes::notice_time_for(Slot target) const {
  if (kind_.cones.empty()) return kind_.fade_time;
  const Vec3 offset = world_.position_of(target) - cone_.apex;
  const float distance_squared = length_squared(offset);
  // Darkness and multipliers shorten every cone alike.
  const float share = radius_for(target) / kind_.sight_radius;
  std::optional<float> shortest;
  for (const ResolvedArchetype::Cone& each : kind_.cones) {
    const Cone cone{cone_.apex, cone_.forward, each.cosine};
    if (distance_squared <= squared(each.radius * share) && cone.faces(offset, distance_squared)) {
      shortest = std::min(shortest.value_or(each.notice_time), each.notice_time);
    }
  }
  return shortest;
}

// The swing is a function of time, so it costs a sleeping mob nothing and clients no bytes.
void Eyes::swing_gaze() {
  const std::optional<Sweep>& sweep = kind_.rules->sight.sweep;
  const bool is_busy =
      world_.senses[slot_].target || world_.behaviours[slot_].state == MobState::search;
  if (!sweep || (is_busy && kind_.rules->turn_rate > 0)) return;
  const double turns = world_.now / (static_cast<double>(sweep->period) * world_.tick_rate) + 0.25;
  const auto swing = static_cast<float>(1 - 4 * std::abs(turns - std::floor(turns) - 0.5));
  cone_.forward = rotated(cone_.forward, direction_of(swing * sweep->angle / 2));
}

}  // namespace mobmind
