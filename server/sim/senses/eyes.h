#pragma once

// Eyes answer what one mob can see: the cone, the light and the ray.

#include <algorithm>
#include <bit>
#include <cstdint>

#include "sim/entities/mob.h"
#include "sim/senses/neighbourhood.h"

namespace mobmind {

// This names the first test of sight that a target fails, in the order that they are made.
enum class Visibility : std::uint8_t { seen, too_far, outside_cone, too_dark, blocked, hidden };

struct Sighting {
  Slot slot = kNoSlot;
  float distance_squared = 0;
  explicit operator bool() const { return slot != kNoSlot; }
};

// This is one mob's sight at this tick. It changes nothing in the world.
class Eyes {
 public:
  Eyes(const WorldState& world, Slot slot, Neighbourhoods& nearby, std::uint32_t& rays)
      : world_(world),
        slot_(slot),
        kind_(world.kind_of(slot)),
        nearby_(nearby),
        rays_(rays),
        factor_(world.sight_factor_of(slot)),
        radius_(std::min(kind_.sight_radius * factor_, limits::kRange)),
        cone_{world.position_of(slot), world.bodies[slot].facing.forward_at(world.now),
              kind_.sight_cosine, radius_ > 0 ? squared(radius_) : -1,
              squared(std::max(kind_.sense_range, radius_))},
        groups_(everyone_of(world.targets_of(world.bodies[slot])) & world.grid.present()) {
    if (kind_.has_special_sight) swing_gaze();
  }

  explicit Eyes(const Mob& mob) : Eyes(mob.world, mob.slot, mob.nearby, mob.out.rays) {}

  const Cone& cone() const { return cone_; }
  Groups groups() const { return groups_; }
  Vec3 eye() const { return raised(cone_.apex, kind_.eye_height); }
  // This says how far it sees the target in the light that the target stands in.
  float radius_for(Slot target) const;

  bool is_lit_enough(Slot target, float distance_squared) const {
    return !world_.has_darkness() ||
           distance_squared <= squared(radius_ * kind_.rules->sight.dark) ||
           distance_squared <= squared(radius_for(target));
  }
  bool ray_clear_to(Slot target) const { return ray_clear(world_.eye_of(target)); }
  Visibility visibility_of(Slot target) const;
  // This is the shortest of the cones that hold the target, or nothing if none does.
  std::optional<float> notice_time_for(Slot target) const;
  bool may_see(Slot target) const {
    return world_.annotations.empty() ||
           world_.may_meet(world_.bodies[slot_], world_.bodies[target]);
  }

  Neighbourhoods::Span candidates(Groups groups) const {
    return nearby_.around(world_, world_.grid.cell_of(slot_), world_.sense_cells_of(slot_), groups);
  }

  // This calls take(sighting) for those that it sees, by distance and then id, until one returns
  // true. Rays are the dear part, so none is cast before it is needed.
  template <class Take>
  void for_each_visible(Take&& take) const;

  Sighting nearest_visible() const {
    Sighting nearest;
    for_each_visible([&](Sighting sighting) { return static_cast<bool>(nearest = sighting); });
    return nearest;
  }

 private:
  void swing_gaze();
  bool ray_clear(Vec3 to) const {
    ++rays_;
    return world_.fixtures.line_clear(eye(), to, kind_.blocked_by);
  }

  const WorldState& world_;
  Slot slot_;
  const ResolvedArchetype& kind_;
  Neighbourhoods& nearby_;
  std::uint32_t& rays_;
  float factor_;
  float radius_;
  Cone cone_;
  Groups groups_;
};

template <class Take>
void Eyes::for_each_visible(Take&& take) const {
  using Glimpse = Neighbourhoods::Glimpse;
  const Neighbourhoods::Span span = candidates(groups_);
  std::vector<Glimpse>& glimpses = nearby_.glimpses;
  glimpses.clear();
  float distances[kConeBatch];
  for (std::uint32_t first = span.begin; first < span.end; first += kConeBatch) {
    std::uint64_t bits = filter_cone(cone_, nearby_.points(first, span.end), distances).in_cone;
    for (; bits != 0; bits &= bits - 1) {
      const auto lane = static_cast<std::uint32_t>(std::countr_zero(bits));
      glimpses.push_back({distances[lane], first + lane});
    }
  }

  const auto nearer = [&](const Glimpse& a, const Glimpse& b) {
    return a.distance_squared != b.distance_squared
               ? a.distance_squared < b.distance_squared
               : nearby_.member(a.index).id < nearby_.member(b.index).id;
  };
  // One of the first few usually settles it, which is quicker than sorting them all.
  constexpr std::ptrdiff_t kPickedOneByOne = 4;
  for (auto next = glimpses.begin(); next != glimpses.end(); ++next) {
    const std::ptrdiff_t tried = next - glimpses.begin();
    if (tried < kPickedOneByOne)
      std::iter_swap(next, std::min_element(next, glimpses.end(), nearer));
    if (tried == kPickedOneByOne) std::sort(next, glimpses.end(), nearer);

    const Neighbourhoods::Member& member = nearby_.member(next->index);
    if (member.slot != slot_ && may_see(member.slot) &&
        is_lit_enough(member.slot, next->distance_squared) &&
        (kind_.cones.empty() || notice_time_for(member.slot)) &&
        ray_clear(raised(nearby_.position(next->index), member.eye_height)) &&
        take(Sighting{member.slot, next->distance_squared})) {
      return;
    }
  }
}

// The light is from 0 to 1. It is the host's value for a player, or else the ambient and the lamps.
float light_on(const WorldState& world, Slot slot);

}  // namespace mobmind
