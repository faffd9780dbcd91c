#include <algorithm>
#include <tuple>

#include "core/limits.h"
#include "sim/combat/skills.h"
#include "sim/entities/state.h"

namespace mobmind {

namespace {

// An attack misses a target that has left range or sight by the end of the windup.
bool connects(const WorldState& world, const Strike& strike) {
  const Body& source = world.bodies[strike.source.slot];
  const Body* target = world.find(strike.target);
  if (target == nullptr || !target->stands() || target->untargetable ||
      world.stats[strike.source.slot].stunned ||
      (strike.skill.heal == 0 && is_immune(world, strike.target.slot))) {
    return false;
  }
  const Vec3 at = target->position_at(world.now);
  const bool kept_its_pace = strike.leeway > 0 && length_squared(flat(at - strike.target_was_at)) <=
                                                      squared(strike.leeway);
  if (strike.needs_facing && !kept_its_pace &&
      !is_in_front(world.kinds[source.index], source.facing.forward_at(world.now),
                   flat(at - source.position_at(world.now)))) {
    return false;
  }
  return is_within_reach(world, strike.source.slot, strike.target.slot, strike.skill,
                         kept_its_pace ? strike.leeway : 0);
}

void strike_one(WorldState& world, const Strike& strike, Slot victim) {
  const Skill& skill = strike.skill;
  const Source source{strike.source_id, strike.source};
  if (skill.heal > 0) {
    heal(world, victim, source, skill.heal);
  } else if (skill.damage > 0) {
    deal_damage(world, {victim, source, skill.damage, skill.threat, strike.attack_id});
  } else {
    world.hits.push_back(
        {.victim = world.handle_of(victim), .source = source, .has_impact = false});
  }
  if (strike.effect) apply_effect(world, victim, source, *strike.effect);
  if (skill.taunt > 0 && !world.bodies[victim].is_player) {
    force_target(world, victim, strike.source, world.now + world.ticks(skill.taunt));
  }
}

void land(WorldState& world, const Strike& strike) {
  if (strike.misses) {
    world.emit(strike.source.slot, event::Missed{strike.target_id, strike.attack_id});
    return;
  }
  const Slot target = strike.target.slot;
  strike_one(world, strike, target);
  if (strike.skill.radius == 0) return;
  for (const Slot other : victims_around(world, world.position_of(target), strike.skill.radius,
                                         faction_bit(world.bodies[target].faction))) {
    if (other != target && (other != strike.source.slot || strike.skill.heal > 0)) {
      strike_one(world, strike, other);
    }
  }
}

}  // namespace

const std::vector<Slot>& victims_around(WorldState& world, Vec3 centre, float radius,
                                        FactionMask factions) {
  std::vector<Slot>& victims = world.victims;
  victims.clear();
  world.grid.for_each_near(
      centre, radius + world.widest_radius - world.player_radius, everyone_of(factions),
      [&](Slot slot) {
        ++world.area_work;
        if (world.bodies[slot].targetable() &&
            within(centre, world.position_of(slot), radius + world.girth_of(world.bodies[slot]))) {
          victims.push_back(slot);
        }
      });
  if (victims.size() > limits::kAreaVictims) {
    std::ranges::nth_element(victims, victims.begin() + limits::kAreaVictims, {}, [&](Slot slot) {
      return std::pair(length_squared(world.position_of(slot) - centre), world.bodies[slot].id);
    });
    victims.resize(limits::kAreaVictims);
  }
  std::erase_if(victims, [&](Slot slot) {
    return !world.fixtures.line_clear(raised(centre, 1), raised(world.position_of(slot), 1),
                                      world.solid_layers);
  });
  std::ranges::sort(victims, {}, [&](Slot slot) { return world.bodies[slot].id; });
  return victims;
}

void land_strikes(WorldState& world) {
  std::vector<Strike>& landing = world.landing_strikes;
  landing.clear();
  std::erase_if(world.strikes, [&](const Strike& strike) {
    if (strike.lands > world.now) return false;
    const Body* source = world.find(strike.source);
    // Where combat is the host's, an attack is only an intent.
    if (source != nullptr && source->stands() && world.rules->combat == Authority::server) {
      landing.push_back(strike);
    }
    return true;
  });
  for (Strike& strike : landing) strike.misses = !connects(world, strike);
  std::ranges::sort(landing, {}, [](const Strike& strike) {
    return std::tuple(strike.target_id, strike.source_id, strike.attack_id);
  });
  for (const Strike& strike : landing) land(world, strike);
}

}  // namespace mobmind
