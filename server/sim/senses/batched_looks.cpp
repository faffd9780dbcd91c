#include "sim/senses/batched_looks.h"

namespace mobmind {

namespace {

// A looker has someone in its cone, and has yet to cast a ray at them.
struct Looker {
  std::array<float, kConePadding> distances_squared;
  std::uint32_t untried;
  std::uint32_t first_member;
  Vec3 eye;
  Slot slot;
  Sighting* sighting;
  // This is the index in the neighbourhood of the one that it tries now.
  std::uint32_t trying;
};

void choose_nearest(Looker& looker, const Neighbourhoods& nearby) {
  const auto precedence = [&](int lane) {
    return std::pair(looker.distances_squared[lane], nearby.member(looker.first_member + lane).id);
  };
  int nearest = std::countr_zero(looker.untried);
  for (auto rest = looker.untried & (looker.untried - 1); rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    nearest = precedence(lane) < precedence(nearest) ? lane : nearest;
  }
  looker.untried ^= 1U << nearest;
  looker.trying = looker.first_member + nearest;
}

// Round by round, each casts a ray at its nearest untried, until it sees one or has none left.
void cast_rays(const WorldState& world, std::span<Looker> lookers, const Neighbourhoods& nearby,
               std::uint32_t& rays) {
  std::array<Looker*, kLookBatch> waiting;
  std::size_t count = 0;
  for (Looker& looker : lookers) waiting[count++] = &looker;
  while (count > 0) {
    for (std::size_t i = 0; i < count; ++i) choose_nearest(*waiting[i], nearby);
    rays += static_cast<std::uint32_t>(count);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      Looker& looker = *waiting[i];
      const Neighbourhoods::Member& member = nearby.member(looker.trying);
      const bool clear = world.fixtures.line_clear(
          looker.eye, raised(nearby.position(looker.trying), member.eye_height),
          world.kind_of(looker.slot).blocked_by);
      // All bits set is kNoSlot. A branch here would be wrong half of the time.
      *looker.sighting = {member.slot | (Slot{clear} - 1),
                          looker.distances_squared[looker.trying - looker.first_member]};
      waiting[kept] = &looker;
      kept += int{!clear} & int{looker.untried != 0};
    }
    count = kept;
  }
}

}  // namespace

bool can_batch_look(const WorldState& world, Slot slot) {
  const Senses& senses = world.senses[slot];
  const ResolvedArchetype& kind = world.kind_of(slot);
  return world.think_schedules[slot].next_look <= world.now && !senses.target &&
         senses.contacts.empty() && !senses.evading && !senses.forced && kind.senses &&
         !kind.notices_gradually && kind.cones.empty() && world.bodies[slot].life == Life::alive &&
         world.signals[slot].delay == Delay::none;
}

void look_in_batch(const WorldState& world, std::span<const Slot> slots, Neighbourhoods& nearby,
                   std::uint32_t& rays, Sighting* sightings) {
  std::array<Looker, kLookBatch> lookers;
  std::size_t count = 0;
  Sighting* seen = sightings;
  for (const Slot slot : slots) {
    if (nearby.is_about_to_start_over()) {
      cast_rays(world, {lookers.data(), std::exchange(count, 0)}, nearby, rays);
    }
    const Eyes eyes(world, slot, nearby, rays);
    const Neighbourhoods::Span span = eyes.candidates(eyes.groups());
    Sighting& sighting = *sightings++ = {};
    if (span.empty()) continue;
    const bool hunts_its_own = (eyes.groups() >> group_of(world.bodies[slot]) & 1) != 0;
    if (span.end - span.begin > kConePadding || hunts_its_own) {
      sighting = eyes.nearest_visible();
      continue;
    }
    Looker& looker = lookers[count];
    const ConeBits bits = filter_cone(eyes.cone(), nearby.points(span.begin, span.end),
                                      looker.distances_squared.data());
    looker.untried = static_cast<std::uint32_t>(bits.in_cone);
    for (auto rest = world.has_darkness() ? looker.untried : 0; rest != 0; rest &= rest - 1) {
      const int lane = std::countr_zero(rest);
      if (!eyes.is_lit_enough(nearby.member(span.begin + lane).slot,
                              looker.distances_squared[lane]))
        looker.untried ^= 1U << lane;
    }
    looker.first_member = span.begin;
    looker.eye = eyes.eye();
    looker.slot = slot;
    looker.sighting = &sighting;
    count += looker.untried != 0 ? 1 : 0;
  }
  cast_rays(world, {lookers.data(), count}, nearby, rays);
  if (world.annotations.empty()) return;
  // The batch knows nothing of private mobs, so whoever saw what it may not see looks again.
  for (const Slot slot : slots) {
    const Eyes eyes(world, slot, nearby, rays);
    if (*seen && !eyes.may_see(seen->slot)) *seen = eyes.nearest_visible();
    ++seen;
  }
}

}  // namespace mobmind
