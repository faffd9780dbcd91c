#pragma once

// Attackers of one target take distinct places, on rings around it.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "sim/entities/body.h"
#include "sim/entities/fwd.h"

namespace mobmind {

inline constexpr int kRings = 8;

struct Place {
  // A ring of kRings means that it has no place.
  std::uint8_t ring = kRings;
  std::uint8_t index = 0;
  explicit operator bool() const { return ring < kRings; }
};
MOBMIND_SAVED(Place, ring, index)

struct Rings {
  // Each ring's place 0 has this bearing. It is the first attacker's, which so goes straight in.
  Vec2 zero{0, 1};
  std::array<std::uint64_t, kRings> taken{};
  // Walls leave too few places until then, as in a doorway, so attackers close ranks instead.
  Tick cramped_until = 0;
  // One of the attackers last began a blow at this tick.
  Tick last_strike = 0;
  // So many attackers have their turn, under `max_attackers`.
  std::uint32_t turns = 0;
};
MOBMIND_SAVED(Rings, zero, taken, cramped_until, last_strike, turns)

// This is an entity's part in the rings, as an attacker and as a target.
struct AttackSlot {
  std::unique_ptr<Rings> rings;
  Tick next_claim = 0;
  // It heeds no places until then, and goes straight in.
  Tick barges_until = 0;
  Place held;
  // It has its turn until then, and each attack renews it. Without one this is 0.
  Tick turn_until = 0;
  Tick next_turn_claim = 0;
};
MOBMIND_SAVED(AttackSlot, rings, next_claim, barges_until, held, turn_until, next_turn_claim)

struct PlaceClaim {
  Slot mob = kNoSlot;
  Place place;
  // The claimant took Rings::zero to be this.
  Vec2 zero{0};
  bool is_cramped = false;
};

struct Approach {
  // It may go this near to the target.
  float distance = 0;
  // This is its place, or a point on the way round to it.
  std::optional<Vec3> spot;
  // There is no place for it, so it waits behind those who have one.
  bool queues = false;
};

// This says where an attacker should go, and claims a place if it needs one. With `from_behind`,
// only places outside the front of the target will do.
Approach approach_target(Mob& mob, float reach, bool from_behind);
// This says whether walls leave too few places round the mob's target, as in a doorway.
bool is_target_cramped(const Mob& mob);
// Claims are made in parallel, so one may find its place gone; it then asks again.
void grant_place(WorldState& world, const PlaceClaim& claim);
void leave_place(WorldState& world, Slot slot);

// This returns the next point on the way round a centre, from one bearing toward another.
Vec3 point_round(Vec3 centre, Vec2 bearing, bool to_greater_yaw, float radius);

// This says whether `max_attackers` keeps the mob from its target.
bool waits_its_turn(const WorldState& world, Slot slot);
// A mob that is near enough asks for a turn, and one that has not used its turn gives it up.
void mind_turn(Mob& mob);
void settle_turn(WorldState& world, Slot slot);
void renew_turn(WorldState& world, Slot slot, float cooldown);
void leave_turn(WorldState& world, Slot slot);
// Those who wait keep this much farther off than those who strike.
inline constexpr float kWaitingDistance = 2.5F;

}  // namespace mobmind
