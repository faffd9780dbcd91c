#include "sim/movement/attack_slots.h"

#include <algorithm>

#include "sim/entities/mob.h"

namespace mobmind {

namespace {

constexpr int places_on(int ring) { return 10 + 6 * ring; }

float ring_radius(const Mob& mob, float reach, int ring) {
  return reach + static_cast<float>(ring) * (2 * mob.kind.radius + 0.3F);
}

Vec2 bearing_of(Place place, Vec2 zero) {
  static const auto turns = [] {
    std::array<std::array<Vec2, places_on(kRings - 1)>, kRings> table{};
    for (int ring = 0; ring < kRings; ++ring) {
      for (int index = 0; index < places_on(ring); ++index) {
        table[ring][index] = direction_of(360.F * static_cast<float>(index) / places_on(ring));
      }
    }
    return table;
  }();
  return rotated(zero, turns[place.ring][place.index]);
}

bool is_empty(const Rings* rings) {
  return rings == nullptr || rings->taken == decltype(rings->taken){};
}

bool is_alone(const Mob& mob) {
  const TargetLinks& hunt = mob.world.target_links[mob.slot];
  return hunt.next == kNoSlot && hunt.previous == kNoSlot;
}

struct Search {
  Vec3 centre;
  Vec2 wanted;
  float reach;
  // Places whose bearing has a greater cosine than this to `front` will not do.
  Vec2 front;
  float front_cosine;
  // It will go this share of a whole turn round the target.
  float farthest;
};

// This claims the free place nearest to the wanted bearing, on the innermost ring that has one.
void claim_place(Mob& mob, const Rings* rings, const Search& search, int first_ring, int end_ring) {
  const Vec2 zero = is_empty(rings) ? search.wanted : rings->zero;
  const float turns = yaw_of({cross(zero, search.wanted), glm::dot(zero, search.wanted)}) / 360;
  PlaceClaim claim{.mob = mob.slot, .zero = zero};
  for (int ring = first_ring; ring < end_ring && !claim.place; ++ring) {
    const int count = places_on(ring);
    const float radius = ring_radius(mob, search.reach, ring);
    const std::uint64_t taken = rings != nullptr ? rings->taken[ring] : 0;
    // A wide attacker needs the places beside its own to be free too. A range of 0 gives a ring of
    // no size.
    const float share =
        mob.kind.radius * static_cast<float>(count) / std::max(3.2F * radius, 0.01F);
    const int width = std::min(static_cast<int>(share), count / 2);
    const auto nearest = static_cast<int>(std::lround(turns * static_cast<float>(count)));
    const int tries = std::min(count, 1 + 2 * static_cast<int>(search.farthest * count));
    // A wall on one side cuts off every place beyond it, since the target stands in the other way.
    std::array<bool, 2> walled{};
    for (int step = 0; step < tries && !claim.place; ++step) {
      const int index = (nearest + count + (step % 2 == 0 ? -step / 2 : step / 2 + 1)) % count;
      bool is_taken = false;
      for (int beside = -width; beside <= width; ++beside)
        is_taken |= (taken >> (index + beside + count) % count & 1) != 0;
      if (is_taken || walled[step % 2]) continue;
      const Place place{static_cast<std::uint8_t>(ring), static_cast<std::uint8_t>(index)};
      const Vec2 bearing = bearing_of(place, zero);
      if (glm::dot(bearing, search.front) > search.front_cosine) continue;
      const Vec3 spot = search.centre + lifted(bearing * radius);
      if (mob.kind.navmesh->is_open_between(search.centre, spot) ||
          probe(mob, search.centre, spot).reached) {
        claim.place = place;
      } else if (step > 0) {
        walled[step % 2] = true;
      }
    }
    constexpr int kEnoughPlaces = 3;
    claim.is_cramped |= ring == 0 && walled[0] && walled[1] && std::popcount(taken) < kEnoughPlaces;
  }
  if (claim.place || claim.is_cramped) mob.out.place_claims.push_back(claim);
}

// Waiting one's turn is pointless while nobody is having theirs.
bool barges_in(Mob& mob, const Rings* rings) {
  const Movement& movement = mob.movement();
  Tick& until = mob.attack_slot().barges_until;
  if (rings != nullptr && movement.travel != Travel::moving &&
      mob.now > movement.stopped + mob.world.ticks(1) &&
      mob.now > rings->last_strike + mob.world.ticks(mob.rules().attack.cooldown.most + 1)) {
    until = mob.now + mob.world.ticks(2);
  }
  return mob.now < until;
}

}  // namespace

Vec3 point_round(Vec3 centre, Vec2 bearing, bool to_greater_yaw, float radius) {
  const Vec2 turn(to_greater_yaw ? 0.766F : -0.766F, 0.643F);
  return centre + lifted(rotated(bearing, turn) * radius);
}

bool is_target_cramped(const Mob& mob) {
  const Rings* rings = mob.world.attack_slots[mob.senses().target.slot].rings.get();
  return rings != nullptr && mob.now < rings->cramped_until;
}

Approach approach_target(Mob& mob, float reach, bool from_behind) {
  const WorldState& world = mob.world;
  const Senses& senses = mob.senses();
  // Until the pass ends, a new target's hunters do not include this mob.
  const bool is_linked = world.target_links[mob.slot].prey == senses.target.slot;
  const Vec3 centre = senses.last_at;
  if (!is_linked || is_alone(mob) || !within(mob.at, centre, ring_radius(mob, reach, kRings) + 1)) {
    return {reach};
  }

  const Body& target = world.bodies[senses.target.slot];
  const Rings* rings = world.attack_slots[senses.target.slot].rings.get();
  if (barges_in(mob, rings)) return {reach};
  AttackSlot& attack_slot = mob.attack_slot();
  const Vec2 bearing = unit_or(flat(mob.at - centre), -mob.body.facing.forward);
  const Vec2 front = target.facing.forward_at(mob.now);
  const float front_cosine = from_behind ? mob.kind.back_cosine : 2;
  const Vec2 held = attack_slot.held ? bearing_of(attack_slot.held, rings->zero) : bearing;
  // There is no getting round someone who is on the move.
  const bool target_moves = length_squared(world.course_of(target)) > 1;
  const bool is_poor = !attack_slot.held || glm::dot(held, front) > front_cosine ||
                       (target_moves && glm::dot(held, bearing) < 0.3F);

  // One that is stuck in the crowd leaves its inner place to those in front of it.
  const int own_ring =
      static_cast<int>((glm::distance(mob.at, centre) - reach) / ring_radius(mob, 0, 1));
  const bool is_stuck = mob.movement().travel == Travel::yielding && own_ring > 0;
  const int first_ring = is_stuck ? std::min(own_ring, kRings - 1) : 0;
  const bool must_move = is_poor || attack_slot.held.ring < first_ring;

  if ((must_move || attack_slot.held.ring > first_ring) && mob.now >= attack_slot.next_claim) {
    attack_slot.next_claim = mob.now + world.ticks(attack_slot.held ? 0.5F : 0.2F);
    const Vec2 wanted = from_behind ? unit_or(bearing - front, bearing) : bearing;
    claim_place(mob, rings,
                {centre, wanted, reach, front, front_cosine, target_moves ? 0.2F : 0.5F},
                first_ring, must_move ? kRings : attack_slot.held.ring);
  }
  if (is_target_cramped(mob)) {
    constexpr float kCloseRanks = 0.15F;
    return {std::min(reach, mob.kind.radius + world.radius_of(target) + kCloseRanks), {}, true};
  }
  if (!attack_slot.held) return {reach, {}, !is_empty(rings)};

  const float radius = ring_radius(mob, reach, attack_slot.held.ring);
  const bool queues = attack_slot.held.ring > 0;
  if (glm::dot(held, bearing) > 0.5F) return {radius, centre + lifted(held * radius), queues};
  const float outside = ring_radius(mob, radius, 1);
  return {radius, point_round(centre, bearing, cross(bearing, held) > 0, outside), queues};
}

void grant_place(WorldState& world, const PlaceClaim& claim) {
  const Slot prey = world.target_links[claim.mob].prey;
  if (prey == kNoSlot) return;
  std::unique_ptr<Rings>& rings = world.attack_slots[prey].rings;
  if (!rings) rings = std::make_unique<Rings>();
  if (claim.is_cramped) rings->cramped_until = world.now + world.ticks(2.5F);
  if (!claim.place) return;
  if (is_empty(rings.get())) rings->zero = claim.zero;
  const std::uint64_t bit = std::uint64_t{1} << claim.place.index;
  if (rings->zero != claim.zero || (rings->taken[claim.place.ring] & bit) != 0) {
    world.attack_slots[claim.mob].next_claim = 0;
    return;
  }
  leave_place(world, claim.mob);
  rings->taken[claim.place.ring] |= bit;
  world.attack_slots[claim.mob].held = claim.place;
}

void leave_place(WorldState& world, Slot slot) {
  const Place place = std::exchange(world.attack_slots[slot].held, {});
  if (!place) return;
  world.attack_slots[world.target_links[slot].prey].rings->taken[place.ring] &=
      ~(std::uint64_t{1} << place.index);
}

}  // namespace mobmind
