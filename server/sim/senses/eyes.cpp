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
  return light >= 1 ? kind_.sight_radius : kind_.sight_radius * (dark + (1 - dark) * light);
}

Visibility Eyes::visibility_of(Slot target) const {
  const Vec3 offset = world_.position_of(target) - cone_.apex;
  const float distance_squared = length_squared(offset);
  if (distance_squared > cone_.radius_squared) return Visibility::too_far;
  if (!cone_.faces(offset, distance_squared)) return Visibility::outside_cone;
  if (!is_lit_enough(target, distance_squared)) return Visibility::too_dark;
  return ray_clear_to(target) ? Visibility::seen : Visibility::blocked;
}

}  // namespace mobmind
