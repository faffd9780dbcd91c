// These rules decide whether a mob still holds its target, and where it believes the target to be.

#include "sim/senses/eyes.h"

namespace mobmind {

namespace {

// A target that moves faster than this between two looks has teleported.
constexpr float kFastestDash = 40;
constexpr float kLongestPursuit = 12;

// The eyes follow a target that was in view a moment ago: up into the air, round the mob's side if
// it can turn, and as much farther as its own windup let the target get.
std::optional<Hold> track(const Mob& mob, const Eyes& eyes) {
  const Senses& senses = mob.senses();
  if (!mob.rules().sight.tracks || !senses.knows_where_target_is() || mob.kind.sight_radius == 0)
    return std::nullopt;
  const Vec3 ground = mob.world.ground_of(mob.target());
  const float elapsed = std::max(mob.world.seconds(mob.now - senses.last_seen), 0.1F);
  const float slack = mob.now < senses.slack_until ? senses.slack : 0;
  const float range = eyes.radius_for(senses.target.slot) + slack + mob.kind.girth +
                      mob.world.girth_of(mob.target());
  if (!within(ground, senses.last_at, kFastestDash * elapsed) || !within(mob.at, ground, range))
    return std::nullopt;
  const Vec3 offset = lifted(flat(ground - mob.at));
  const bool is_ahead = eyes.cone().faces(offset, length_squared(offset));
  const bool turns = mob.rules().turn_rate > 0 && mob.behaviour().state == MobState::combat &&
                     !mob.stats().stunned;
  if ((!is_ahead && !turns) || !eyes.ray_clear_to(senses.target.slot)) return std::nullopt;
  return is_ahead ? Hold::seen : Hold::clear_ray;
}

struct View {
  Visibility visibility;
  bool is_close;
  // It is unset if the mob cannot tell where its target is.
  std::optional<Hold> hold;
};

View view_of_target(const Mob& mob) {
  const Eyes eyes(mob);
  const Slot target = mob.senses().target.slot;
  const float lose_distance =
      mob.rules().sight.lose_distance + mob.kind.girth + mob.world.girth_of(mob.target());
  View view{eyes.visibility_of(target),
            within(mob.at, mob.world.position_of(target), lose_distance)};
  if (view.visibility == Visibility::seen) {
    view.hold = Hold::seen;
  } else if (view.visibility != Visibility::blocked && view.visibility != Visibility::hidden) {
    view.hold = track(mob, eyes);
    if (!view.hold && view.is_close && eyes.ray_clear_to(target)) view.hold = Hold::clear_ray;
  }
  return view;
}

// As the target goes out of view, the mob takes it to be where it was last heard, or else heading.
void guess_where_target_went(Mob& mob) {
  Senses& senses = mob.senses();
  if (!senses.knows_where_target_is()) return;
  const Contact* contact = find_contact(senses, senses.target);
  const float speed = glm::length(senses.last_course);
  if (contact != nullptr && contact->last_told > senses.last_seen) {
    senses.last_at = contact->last_at;
  } else if (speed > 0 && mob.rules().pursuit > 0 && mob.behaviour().state == MobState::combat) {
    senses.last_at = follow_ground(mob, senses.last_at, senses.last_course / speed,
                                   std::min(speed * mob.rules().pursuit, kLongestPursuit));
  }
}

}  // namespace

void note_sighting(Mob& mob) {
  Senses& senses = mob.senses();
  senses.last_at = mob.world.ground_of(mob.target());
  senses.last_course = mob.world.course_of(mob.target());
  senses.last_seen = mob.now;
}

void keep_eyes_on_target(Mob& mob) {
  Senses& senses = mob.senses();
  if (!mob.rules().sight.tracks || senses.must_drop || senses.forced) return;
  if (const View view = view_of_target(mob); view.hold) {
    if (!senses.knows_where_target_is()) senses.hold = Hold::clear_ray;
    note_sighting(mob);
  } else if (senses.knows_where_target_is()) {
    guess_where_target_went(mob);
    senses.hold = Hold::memory;
  }
}

std::optional<Reason> look_at_target(Mob& mob) {
  Senses& senses = mob.senses();
  const View view = view_of_target(mob);
  if (view.hold) {
    senses.hold = *view.hold;
    senses.blocked_since = kNever;
    note_sighting(mob);
    return std::nullopt;
  }
  guess_where_target_went(mob);
  senses.blocked_since = std::min(senses.blocked_since, mob.now);
  const Contact* contact = find_contact(senses, senses.target);
  if (contact != nullptr && contact->known_until > mob.now) {
    senses.hold = Hold::known;
    return std::nullopt;
  }
  if (view.visibility == Visibility::hidden) return Reason::occluded;
  const Tick unseen = mob.now - senses.blocked_since;
  if ((view.is_close && unseen < mob.kind.memory_ticks) ||
      (senses.blocked_since < senses.dogged_until &&
       unseen < mob.world.ticks(mob.rules().pursuit))) {
    senses.hold = Hold::memory;
    return std::nullopt;
  }
  return view.is_close || view.visibility == Visibility::blocked ? Reason::occluded
                                                                 : Reason::out_of_range;
}

}  // namespace mobmind
