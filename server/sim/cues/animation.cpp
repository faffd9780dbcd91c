#include "sim/cues/animation.h"

#include <algorithm>

#include "sim/entities/mob.h"

namespace mobmind {

namespace {

Clip clip_for(Gait gait) {
  switch (gait) {
    case Gait::run:
      return Clip::run;
    case Gait::pushed:
      return Clip::hit;
    case Gait::jump:
      return Clip::jump;
    case Gait::climb:
      return Clip::climb;
    case Gait::still:
    case Gait::walk:
      break;
  }
  return Clip::walk;
}

Clip clip_for(Mob& mob) {
  const Movement& movement = mob.movement();
  const MobState state = mob.behaviour().state;
  if (state == MobState::dead) return Clip::death;
  if (mob.stats().stunned) return Clip::stunned;
  if (mob.signals().delay == Delay::windup) return Clip::attack;
  if (mob.is_delayed()) return mob.signals().delay == Delay::dash ? Clip::run : Clip::hit;
  if (movement.travel == Travel::moving) return clip_for(movement.gait);

  // A mob that keeps up with someone stops and starts, and its clip should not flicker with that.
  const Clip playing = mob.pose().clip;
  const Tick settled = movement.stopped + mob.world.ticks(0.3F);
  const bool may_move_on =
      movement.awaits_path || (mob.world.crowd.has(mob.slot) && mob.now < settled);
  if (may_move_on && (playing == Clip::run || playing == Clip::walk)) {
    if (mob.now < settled) mob.wake_at(settled);
    return playing;
  }
  return state == MobState::search ? Clip::search : Clip::idle;
}

float signed_yaw(Vec2 direction) { return yaw_between(0, yaw_of(direction)); }

}  // namespace

void show_animation(Mob& mob) {
  const Clip clip = clip_for(mob);
  if (std::exchange(mob.pose().clip, clip) != clip) {
    mob.emit(event::Animation{mob.kind.clips[static_cast<std::size_t>(clip)]});
  }
}

void show_gaze(Mob& mob) {
  // This is about 12 degrees. Clients blend, so smaller changes are not worth their bytes.
  constexpr float kSameGaze = 0.978F;
  Pose& pose = mob.pose();
  const Senses& senses = mob.senses();
  if (!senses.target) {
    if (std::exchange(pose.looking_at, kNoSlot) != kNoSlot) mob.emit(event::LookAt{});
    return;
  }
  const float altitude = senses.knows_where_target_is() ? mob.world.altitude_of(mob.target()) : 0;
  const float eyes_apart = altitude + mob.world.eye_height_of(mob.target()) - mob.kind.eye_height;
  const Vec3 toward = raised(senses.last_at - mob.at, eyes_apart);
  const Vec2 forward = mob.body.facing.forward_at(mob.now);
  const Vec3 gaze(cross(forward, flat(toward)), toward.y, glm::dot(forward, flat(toward)));
  const float length = glm::length(gaze);
  if (length < 0.05F ||
      (pose.looking_at == senses.target.slot && glm::dot(gaze, pose.gaze) > kSameGaze * length)) {
    return;
  }
  pose.looking_at = senses.target.slot;
  pose.gaze = gaze / length;

  // The head and the torso share the turn in proportion to their limits.
  const LookAtRules& most = mob.rules().look_at;
  const float reach = most.head + most.torso;
  const float share = reach > 0 ? std::clamp(signed_yaw(flat(gaze)) / reach, -1.F, 1.F) : 0;
  const float pitch = gaze.y != 0 ? signed_yaw({gaze.y, glm::length(flat(gaze))}) : 0;
  mob.emit(event::LookAt{senses.target_id, share * most.head, share * most.torso,
                         std::clamp(pitch, -most.pitch, most.pitch)});
}

void show_impact(WorldState& world, const Blow& blow, const Limb* limb, float damage) {
  static const Name body("body");
  const Vec3 at = world.position_of(blow.victim);
  const Body* source = world.find(blow.source.handle);
  const Vec3 from = blow.from.value_or(source != nullptr ? source->position_at(world.now) : at);
  const Vec3 direction = within(from, at, 1e-3F)
                             ? lifted(-world.bodies[blow.victim].facing.forward_at(world.now))
                             : glm::normalize(at - from);
  const float full = world.stats[blow.victim].max_health;
  world.emit(blow.victim, event::Hit{limb != nullptr ? limb->name : body, direction,
                                     full > 0 ? std::min(damage / full, 1.F) : 0});
}

}  // namespace mobmind
