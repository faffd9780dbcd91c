#include "sim/combat/strikes.h"

#include <algorithm>
#include <tuple>

#include "sim/api/actions.h"
#include "sim/entities/state.h"

namespace mobmind {

namespace {

// A blow misses a target that has left range or sight by the end of the windup. What was aimed at
// a place, or strikes a cone or a line, lands on whoever is there.
bool connects(const WorldState& world, const Strike& strike) {
  const Impact& impact = strike.impact;
  if (impact.interruptible && world.stats[strike.source.slot].stunned) return false;
  if (impact.aim != Aim::target || strike.target == strike.source || impact.shape.is_from_user())
    return true;
  const Body& source = world.bodies[strike.source.slot];
  const Body* target = world.find(strike.target);
  if (target == nullptr || target->stands() == impact.is_for_corpse || target->untargetable ||
      (!impact.is_for_friends && is_immune(world, strike.target.slot))) {
    return false;
  }
  const Vec3 at = target->position_at(world.now);
  const bool kept_its_pace =
      strike.leeway > 0 && length_squared(flat(at - strike.aimed_at)) <= squared(strike.leeway);
  if (strike.needs_facing && !kept_its_pace &&
      !is_in_front(world.kinds[source.index], source.facing.forward_at(world.now),
                   flat(at - source.position_at(world.now)))) {
    return false;
  }
  return is_within_reach(world, strike.source.slot, strike.target.slot,
                         impact.shape.range + (kept_its_pace ? strike.leeway : 0),
                         impact.through_solids);
}

void strike_one(WorldState& world, const Strike& strike, Slot victim) {
  if (!world.may_meet(strike.source, victim)) return;
  const Impact& impact = strike.impact;
  const Source source{strike.source_id, strike.source};
  // A takedown leaves its victim no time to call.
  const bool is_felt =
      !impact.is_for_friends && !(impact.then && impact.then->has<command::Kill>());
  if (impact.heal > 0) {
    heal(world, victim, source, impact.heal);
  } else if (impact.damage > 0) {
    deal_damage(world, {victim, source, impact.damage, impact.threat, strike.attack_id});
  } else if (is_felt && world.handle_of(victim) != strike.source) {
    world.hits.push_back(
        {.victim = world.handle_of(victim), .source = source, .has_impact = false});
  }
  if (impact.effect) apply_effect(world, victim, source, *impact.effect);
  if (impact.taunt > 0 && !world.bodies[victim].is_player) {
    force_target(world, victim, strike.source, world.now + world.ticks(impact.taunt));
  }
}

void report_landing(WorldState& world, const Strike& strike, Vec3 at,
                    std::span<const Slot> victims) {
  event::Landed landed{strike.attack_id, strike.impact.skill, at};
  if (!world.spare_victim_lists.empty()) {
    landed.victims = std::move(world.spare_victim_lists.back());
    landed.victims.clear();
    world.spare_victim_lists.pop_back();
  }
  for (const Slot victim : victims) landed.victims.push_back(world.bodies[victim].id);
  std::ranges::sort(landed.victims);
  world.find(strike.source) != nullptr ? world.emit(strike.source.slot, std::move(landed))
                                       : world.emit(std::move(landed));
}

void land(WorldState& world, Strike& strike) {
  const Impact& impact = strike.impact;
  strike.from = world.position_of(strike.source.slot);
  const bool follows = impact.aim == Aim::target && world.find(strike.target) != nullptr;
  if (follows) {
    strike.aimed_at = world.position_of(strike.target.slot);
    strike.heading = unit_or(flat(strike.aimed_at - strike.from), strike.heading);
  }
  if (strike.misses || (impact.speed > 0 && !launch(world, strike))) {
    if (world.rules->combat == Authority::host)
      return report_landing(world, strike, strike.aimed_at, {});
    return world.emit(strike.source.slot, event::Missed{strike.target_id, strike.attack_id});
  }
  if (impact.speed > 0) return;
  if (impact.shape.is_from_user()) return deliver(world, strike, strike.from, kNoSlot);
  const bool spares_user =
      strike.target == strike.source && impact.shape.is_area() && !impact.is_for_friends;
  deliver(world, strike, strike.aimed_at, follows && !spares_user ? strike.target.slot : kNoSlot);
}

// A wide body is struck as soon as its edge is inside.
bool covers(const Shape& shape, Vec2 heading, Vec3 offset, float girth) {
  if (!shape.is_from_user()) return length_squared(offset) <= squared(shape.radius + girth);
  // A cone or a line follows a slope, and does not reach another floor.
  if (std::abs(offset.y) > kArmsHeight + glm::length(flat(offset)) / 2) return false;
  const float ahead = glm::dot(flat(offset), heading);
  const float aside = std::abs(cross(heading, flat(offset)));
  if (shape.angle == 0)
    return ahead >= -girth && ahead <= shape.range + girth && aside <= shape.width / 2 + girth;
  if (length_squared(flat(offset)) > squared(shape.range + girth)) return false;
  const Vec2 nearest(ahead, std::max(aside - girth, 0.F));
  return nearest == Vec2(0) || nearest.x > cone_cosine(shape.angle) * glm::length(nearest);
}

}  // namespace

const std::vector<Slot>& victims_in(WorldState& world, const Shape& shape, Vec3 origin,
                                    Vec2 heading, FactionMask factions) {
  std::vector<Slot>& victims = world.victims;
  victims.clear();
  const float reach = shape.is_from_user() ? shape.range + shape.width / 2 : shape.radius;
  world.grid.for_each_near(
      origin, reach + world.widest_radius - world.player_radius, everyone_of(factions),
      [&](Slot slot) {
        ++world.area_work;
        const Body& body = world.bodies[slot];
        if (body.targetable() &&
            covers(shape, heading, world.position_of(slot) - origin, world.girth_of(body)))
          victims.push_back(slot);
      });
  if (victims.size() > limits::kAreaVictims) {
    std::ranges::nth_element(victims, victims.begin() + limits::kAreaVictims, {}, [&](Slot slot) {
      return std::pair(length_squared(world.position_of(slot) - origin), world.bodies[slot].id);
    });
    victims.resize(limits::kAreaVictims);
  }
  std::erase_if(victims, [&](Slot slot) {
    return !world.fixtures.line_clear(raised(origin, 1), raised(world.position_of(slot), 1),
                                      world.solid_layers);
  });
  std::ranges::sort(victims, {}, [&](Slot slot) { return world.bodies[slot].id; });
  return victims;
}

void strike_victims(WorldState& world, const Strike& strike, Vec3 at, Slot victim,
                    bool is_always_reported) {
  const Impact& impact = strike.impact;
  thread_local std::vector<Slot> struck;
  struck.assign(victim != kNoSlot ? 1 : 0, victim);
  if (impact.shape.is_area()) {
    const bool may_strike_user = impact.is_for_friends && !impact.shape.is_from_user();
    for (const Slot other : victims_in(world, impact.shape, at, strike.heading, impact.victims)) {
      if (other != victim && (may_strike_user || world.handle_of(other) != strike.source))
        struck.push_back(other);
    }
  }
  if (struck.empty() && !is_always_reported) return;
  // Striking someone costs far more than looking at them.
  constexpr std::uint64_t kWorkOfABlow = 96;
  world.area_work += kWorkOfABlow * struck.size();
  report_landing(world, strike, at, struck);
  // Where combat is the host's, the host decides what a blow does.
  if (world.rules->combat == Authority::server) {
    for (const Slot slot : struck) strike_one(world, strike, slot);
  }
  if (!impact.then) return;
  const Body* source = world.find(strike.source);
  const bool is_in_hand = source != nullptr && source->life == Life::alive;
  Sequence sequence{.due = world.now,
                    .actions = impact.then,
                    .author = Author::skill,
                    .name = impact.skill,
                    .self = strike.source,
                    .target = strike.target != strike.source ? strike.target : Handle(),
                    .at = at,
                    .ends_with_fight = is_in_hand,
                    .ends_with_life = is_in_hand};
  for (const Slot slot : struck) sequence.struck.push_back(world.handle_of(slot));
  add_sequence(world, std::move(sequence));
}

void deliver(WorldState& world, const Strike& strike, Vec3 at, Slot victim) {
  strike.impact.lasts > 0 ? open_zone(world, strike, at, victim)
                          : strike_victims(world, strike, at, victim, true);
}

void land_strikes(WorldState& world) {
  std::vector<Strike>& landing = world.landing_strikes;
  landing.clear();
  landing.reserve(world.strikes.capacity());
  std::erase_if(world.strikes, [&](const Strike& strike) {
    if (strike.lands > world.now) return false;
    const Body* source = world.find(strike.source);
    if (source != nullptr && (source->stands() || strike.outlives_source))
      landing.push_back(strike);
    return true;
  });
  // A strike is large, so only its key is sorted.
  thread_local std::vector<std::tuple<EntityId, EntityId, std::uint64_t, Strike*>> order;
  order.clear();
  for (Strike& strike : landing) {
    strike.misses = !connects(world, strike);
    order.emplace_back(strike.target_id, strike.source_id, strike.attack_id, &strike);
  }
  std::sort(order.begin(), order.end());
  // Areas that are past the tick's budget land in the next.
  const std::uint64_t work_limit = world.area_work + kAreaWorkPerTick;
  for (const auto& key : order) {
    Strike& strike = *std::get<Strike*>(key);
    if (strike.impact.shape.is_area() && world.area_work > work_limit) {
      world.strikes.push_back(strike);
    } else {
      land(world, strike);
    }
  }
}

}  // namespace mobmind
