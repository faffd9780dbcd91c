// Under `max_attackers`, only so many of a player's hunters attack at once. A turn lasts for as
// long as its holder keeps attacking.

#include "sim/entities/mob.h"
#include "sim/movement/attack_slots.h"

namespace mobmind {

namespace {

// A mob has this long, beyond its cooldown, to make use of its turn.
constexpr float kSecondsToStrike = 3;

}  // namespace

bool waits_its_turn(const WorldState& world, Slot slot) {
  if (world.rules->players.max_attackers == 0) return false;
  const Handle target = world.senses[slot].target;
  if (!target || !world.bodies[target.slot].is_player) return false;
  return world.attack_slots[slot].turn_until == 0 || world.target_links[slot].prey != target.slot;
}

void mind_turn(Mob& mob) {
  const std::uint32_t most = mob.world.rules->players.max_attackers;
  if (most == 0 || !mob.target().is_player) return;
  const AttackSlot& own = mob.attack_slot();
  if (own.turn_until != 0) {
    if (mob.now >= own.turn_until) mob.out.turn_claims.push_back(mob.slot);
    return;
  }
  const Rings* rings = mob.world.attack_slots[mob.senses().target.slot].rings.get();
  const bool is_near = mob.distance_to_target() <=
                       mob.kind.best_skill->range + mob.kind.girth + kWaitingDistance + 1;
  if (is_near && mob.now >= own.next_turn_claim && (rings == nullptr || rings->turns < most))
    mob.out.turn_claims.push_back(mob.slot);
}

void settle_turn(WorldState& world, Slot slot) {
  AttackSlot& own = world.attack_slots[slot];
  const Slot prey = world.target_links[slot].prey;
  if (prey == kNoSlot) return;
  if (own.turn_until != 0) {
    if (world.now < own.turn_until) return;
    // Others get the first chance at the turn that it gives up.
    own.next_turn_claim = world.now + world.ticks(0.5F);
    return leave_turn(world, slot);
  }
  std::unique_ptr<Rings>& rings = world.attack_slots[prey].rings;
  if (!rings) rings = std::make_unique<Rings>();
  if (rings->turns >= world.rules->players.max_attackers) return;
  ++rings->turns;
  own.turn_until = world.now + world.ticks(kSecondsToStrike);
  leave_place(world, slot);
  request_think(world, slot);
}

void renew_turn(WorldState& world, Slot slot, float cooldown) {
  Tick& until = world.attack_slots[slot].turn_until;
  if (until != 0) until = world.now + world.ticks(cooldown + kSecondsToStrike);
}

void leave_turn(WorldState& world, Slot slot) {
  if (std::exchange(world.attack_slots[slot].turn_until, 0) != 0)
    --world.attack_slots[world.target_links[slot].prey].rings->turns;
}

}  // namespace mobmind
