#include "sim/senses/batched_looks.h"

namespace mobmind {

namespace {

// A mob that has someone in its cone, and has yet to cast a ray at them.
struct Glancer {
  std::array<float, kConePadding> distances_squared;
  std::uint32_t untried;
  std::uint32_t first_member;
  Vec3 eye;
  Slot slot;
  Sighting* sighting;
  // The index in the neighbourhood of the one that it tries now.
  std::uint32_t trying;
};

void choose_nearest(Glancer& glancer, const Neighbourhoods& nearby) {
  const auto precedence = [&](int lane) {
    return std::pair(glancer.distances_squared[lane],
                     nearby.member(glancer.first_member + lane).id);
  };
  int nearest = std::countr_zero(glancer.untried);
  for (auto rest = glancer.untried & (glancer.untried - 1); rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    nearest = precedence(lane) < precedence(nearest) ? lane : nearest;
  }
  glancer.untried ^= 1U << nearest;
  glancer.trying = glancer.first_member + nearest;
}

// Round by round, each casts a ray at its nearest untried, until it sees one or has none left.
void cast_rays(const WorldState& world, std::span<Glancer> glancers, const Neighbourhoods& nearby,
               std::uint32_t& rays) {
  std::array<Glancer*, kGlanceBatch> waiting;
  std::size_t count = 0;
  for (Glancer& glancer : glancers) waiting[count++] = &glancer;
  while (count > 0) {
    for (std::size_t i = 0; i < count; ++i) choose_nearest(*waiting[i], nearby);
    rays += static_cast<std::uint32_t>(count);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      Glancer& glancer = *waiting[i];
      const Neighbourhoods::Member& member = nearby.member(glancer.trying);
      const bool clear = world.scenery.line_clear(
          glancer.eye, raised(nearby.position(glancer.trying), member.eye_height),
          world.kind_of(glancer.slot).blocked_by);
      // All bits set is kNoSlot. A branch here would be wrong half of the time.
      *glancer.sighting = {member.slot | (Slot{clear} - 1),
                           glancer.distances_squared[glancer.trying - glancer.first_member]};
      waiting[kept] = &glancer;
      kept += int{!clear} & int{glancer.untried != 0};
    }
    count = kept;
  }
}

}  // namespace

bool only_glances(const WorldState& world, Slot slot) {
  const Senses& senses = world.senses[slot];
  const Kind& kind = world.kind_of(slot);
  return world.paces[slot].next_look <= world.now && !senses.target && senses.contacts.empty() &&
         !senses.evading && !senses.forced && kind.senses && !kind.notices_gradually &&
         world.bodies[slot].life == Life::alive && world.signals[slot].delay == Delay::none;
}

void take_glances(const WorldState& world, std::span<const Slot> slots, Neighbourhoods& nearby,
                  std::uint32_t& rays, Sighting* sightings) {
  std::array<Glancer, kGlanceBatch> glancers;
  std::size_t count = 0;
  for (const Slot slot : slots) {
    if (nearby.is_about_to_start_over()) {
      cast_rays(world, {glancers.data(), std::exchange(count, 0)}, nearby, rays);
    }
    const Eyes eyes(world, slot, nearby, rays);
    const Neighbourhoods::Span span = eyes.candidates(eyes.groups());
    Sighting& sighting = *sightings++ = {};
    if (span.empty()) continue;
    const bool hunts_its_own = (eyes.groups() >> group_of(world.bodies[slot]) & 1) != 0;
    if (span.end - span.begin > kConePadding || world.has_darkness() || hunts_its_own) {
      sighting = eyes.nearest_visible();
      continue;
    }
    Glancer& glancer = glancers[count];
    const ConeBits bits = filter_cone(eyes.cone(), nearby.points(span.begin, span.end),
                                      glancer.distances_squared.data());
    glancer.untried = static_cast<std::uint32_t>(bits.in_cone);
    glancer.first_member = span.begin;
    glancer.eye = eyes.eye();
    glancer.slot = slot;
    glancer.sighting = &sighting;
    count += bits.in_cone != 0 ? 1 : 0;
  }
  cast_rays(world, {glancers.data(), count}, nearby, rays);
}

}  // namespace mobmind
