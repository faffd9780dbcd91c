#include <cmath>

#include "sim/behaviour/behaviour.h"
#include "sim/entities/mob.h"

namespace mobmind {

namespace {

// This says how far to go along a heading to be `distance` from the danger.
float stretch_needed(Vec2 from_danger, Vec2 heading, float distance) {
  const float along = glm::dot(from_danger, heading);
  return std::sqrt(
             std::max(squared(along) + squared(distance) - length_squared(from_danger), 0.F)) -
         along;
}

bool keeps_line_of_fire(const Mob& mob, Vec3 end) {
  const Vec3 aim = mob.world.eye_of(mob.senses().target.slot);
  return std::ranges::all_of(std::array{end, (mob.at + end) / 2.F}, [&](Vec3 at) {
    return mob.world.fixtures.line_clear(raised(at, mob.kind.eye_height), aim,
                                         mob.kind.blocked_by | mob.world.solid_layers);
  });
}

// It goes straight away if it can, or else ever more to the side, and at last past the danger.
Vec3 find_refuge(const Mob& mob, Vec3 danger, float distance, bool keeps_aim) {
  // A step that gains less than this would only be a shuffle.
  constexpr float kWorthAStep = 0.75F;
  const Vec2 from_danger = flat(mob.at - danger);
  const Vec2 away = unit_or(from_danger, -mob.body.facing.forward);
  // It allows for a danger that moves, or it would stop and start at every step.
  const float pace = mob.senses().target ? glm::length(mob.senses().last_course) : 0;
  const float aimed = distance + 0.5F + std::min(pace, distance / 3);
  Vec3 best = mob.at;
  float best_distance = glm::distance(mob.at, danger) + kWorthAStep;
  for (const float turn :
       {0.F, 30.F, -30.F, 60.F, -60.F, 90.F, -90.F, 120.F, -120.F, 150.F, -150.F, 180.F}) {
    const Vec2 heading = rotated(away, direction_of(turn));
    const Vec3 end =
        probe(mob, mob.at, mob.at + lifted(heading * stretch_needed(from_danger, heading, aimed)))
            .end.at;
    // An archer neither gives up its line of fire nor runs past its target.
    if (keeps_aim && (std::abs(turn) > 90 || !keeps_line_of_fire(mob, end))) continue;
    if (!within(end, danger, distance)) return end;
    if (glm::distance(end, danger) > best_distance) {
      best = end;
      best_distance = glm::distance(end, danger);
    }
  }
  if (keeps_aim) return best;
  // No straight way leads far enough, so it looks for ground that a path may lead to.
  const NavMesh& navmesh = *mob.kind.navmesh;
  const std::optional<Ground> here = ground_under(mob);
  for (int eighth = 0; here && eighth < 8; ++eighth) {
    const float turn = 45.F * static_cast<float>(eighth % 2 == 0 ? -eighth / 2 : eighth / 2 + 1);
    const Vec3 aim = danger + lifted(rotated(away, direction_of(turn)) * (aimed + 1));
    const std::optional<Ground> there = navmesh.locate(aim, 1.5F);
    if (there && !within(there->at, danger, distance) &&
        navmesh.island_of(*there) == navmesh.island_of(*here)) {
      return there->at;
    }
  }
  return best;
}

void run_from(Mob& mob, Vec3 danger, Motive motive, Tick ends) {
  // It keeps running for as long as it is told to, however short its usual distance.
  const float distance = std::max(mob.rules().run_distance, glm::distance(mob.at, danger) + 6);
  mob.behaviour().motive = motive;
  mob.wake_at(std::min(ends, mob.now + mob.world.ticks(0.2F)));
  const bool is_on_its_way = mob.behaviour().has_destination &&
                             mob.movement().travel == Travel::moving &&
                             !within(mob.at, mob.behaviour().destination, 1);
  if (!mob.is_delayed())
    keep_away(mob, danger, is_on_its_way ? mob.rules().run_distance : distance, Move::run_away);
}

// This returns whether it is still on its way.
bool fetch_help(Mob& mob, const Flight& flight) {
  constexpr float kNearEnough = 2;
  constexpr float kShout = 8;
  const Body* helper = mob.world.find(flight.helper);
  mob.behaviour().motive = Motive::fetches_help;
  mob.wake_at(mob.now + mob.world.ticks(0.2F));
  if (mob.now < flight.ends && helper != nullptr &&
      !travel_to(mob, {mob.world.ground_of(*helper), mob.rules().speed, Gait::run, kNearEnough, 1}))
    return true;
  mob.out.calls.push_back({mob.slot, flight.foe, flight.danger, CallCause::for_help,
                           std::max(mob.rules().call_radius, kShout)});
  return false;
}

}  // namespace

void keep_in_mind(Mob& mob, Handle foe, Vec3 at) {
  if (!mob.world.may_target(mob.body, foe)) return;
  Contact& contact = contact_for(mob.world, mob.kind, mob.senses(), foe);
  contact.known_by = Reason::threat;
  contact.known_until =
      mob.now +
      std::max(mob.kind.memory_ticks,
               mob.world.ticks(1 + glm::distance(mob.at, at) / std::max(mob.rules().speed, 1.F)));
  contact.last_at = at;
  mob.senses().has_news |= !mob.senses().target;
}

bool take_flight(Mob& mob) {
  Extras* extras = mob.behaviour().extras.get();
  if (mob.stats().has(EffectKind::fear)) {
    const auto fear =
        std::ranges::find(mob.stats().effects.view(), EffectKind::fear,
                          [](const ActiveEffect& active) { return active.effect.kind; });
    const Body* source = mob.world.find(fear->source.handle);
    const Vec3 danger = source != nullptr     ? mob.world.ground_of(*source)
                        : mob.senses().target ? mob.senses().last_at
                                              : mob.at + lifted(mob.body.facing.forward * -0.1F);
    set_state(mob, MobState::flee);
    if (mob.senses().target) keep_in_mind(mob, mob.senses().target, mob.senses().last_at);
    run_from(mob, danger, Motive::afraid, fear->ends);
    return true;
  }
  if (extras == nullptr || !extras->flight) return false;
  Flight& flight = *extras->flight;
  if (mob.senses().target == flight.foe && flight.foe) flight.danger = mob.senses().last_at;
  set_state(mob, MobState::flee);
  keep_in_mind(mob, flight.foe, flight.danger);
  if (flight.helper && fetch_help(mob, flight)) return true;
  if (!flight.helper && mob.now < flight.ends) {
    run_from(mob, flight.danger, Motive::told_to_flee, flight.ends);
    return true;
  }
  extras->flight.reset();
  mob.wake_at(mob.now + 1);
  return true;
}

void keep_away(Mob& mob, Vec3 danger, float distance, Move how) {
  Behaviour& behaviour = mob.behaviour();
  const Movement& movement = mob.movement();
  const bool is_on_its_way = behaviour.has_destination && movement.to == behaviour.destination;
  const bool is_safe_there = is_on_its_way && !within(behaviour.destination, danger, distance) &&
                             !(movement.has_arrived() && within(mob.at, danger, distance));
  // Cornered, it does not look for a way out at every think.
  if (!is_safe_there && (!is_on_its_way || mob.now >= behaviour.wait_until)) {
    behaviour.destination =
        within(mob.at, danger, distance)
            ? find_refuge(mob, danger, distance, how == Move::back_off_keeping_aim)
            : mob.at;
    behaviour.has_destination = true;
    behaviour.wait_until = mob.now + mob.world.ticks(0.3F);
  }
  go_to(mob, {.to = behaviour.destination,
              .speed = mob.rules().speed,
              .gait = Gait::run,
              .tolerance = 0,
              .strafing = how != Move::run_away});
}

}  // namespace mobmind
