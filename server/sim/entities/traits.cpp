#include "sim/entities/traits.h"

#include "sim/entities/state.h"

namespace mobmind {

Traits& edit_traits(WorldState& world, Slot slot) {
  if (!world.traits[slot])
    world.traits[slot] = std::make_unique<Traits>(Traits{.total = world.multipliers_of(slot)});
  return *world.traits[slot];
}

Multipliers product_of(const Multipliers& a, const Multipliers& b) {
  const auto times = [&](float Multipliers::*factor) {
    return std::min(a.*factor * b.*factor, limits::kMultiplier);
  };
  return {std::max(times(&Multipliers::health), 1 / limits::kMultiplier),
          times(&Multipliers::damage),
          times(&Multipliers::damage_taken),
          times(&Multipliers::armour),
          times(&Multipliers::speed),
          times(&Multipliers::sight),
          times(&Multipliers::cooldown)};
}

EntityId credited_for(const WorldState& world, EntityId id) {
  if (const auto left = world.former_owners.find(id);
      left != world.former_owners.end() && !world.handle_for(id))
    return left->second;
  // The bound also ends a ring of owners.
  for (std::uint32_t step = 0; step <= limits::kSummonGenerations && !world.owned.empty(); ++step) {
    const Handle handle = world.handle_for(id);
    if (!handle || world.owner_of(handle.slot) == kNoEntity) break;
    id = world.owner_of(handle.slot);
  }
  return id;
}

event::ProfileChanged profile_of(const WorldState& world, Slot slot) {
  const Body& body = world.bodies[slot];
  event::ProfileChanged profile;
  if (!body.is_player) {
    const ResolvedArchetype& kind = world.kind_of(slot);
    const Archetype& rules = *kind.rules;
    profile = {rules.type, rules.sight.radius * world.sight_factor_of(slot), rules.sight.angle,
               rules.turn_rate, kind.radius};
    profile.sweep_angle = rules.sight.sweep ? rules.sight.sweep->angle : 0;
    profile.sweep_period = rules.sight.sweep ? rules.sight.sweep->period : 0;
  }
  profile.faction = world.rules->factions[body.faction].name;
  profile.untargetable = body.untargetable;
  profile.hidden = body.hidden || (body.is_player && world.players[body.index].hidden);
  return profile;
}

void announce_profile(WorldState& world, Slot slot) { world.emit(slot, profile_of(world, slot)); }

}  // namespace mobmind
