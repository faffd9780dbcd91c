#include "sim/movement/crowd.h"

#include <bit>

#include "sim/entities/state.h"

namespace mobmind {

namespace {

bool stands_at_target(const WorldState& world, Slot slot, Vec3 at) {
  constexpr float kAtIt = 2.5F;
  const ResolvedArchetype& kind = world.kind_of(slot);
  const float reach = std::min(kind.rules->attack.range, kAtIt) + kind.girth;
  const Senses& senses = world.senses[slot];
  const Body* target = world.find(senses.target);
  return target != nullptr && within(at, senses.last_at, reach + world.girth_of(*target)) &&
         world.movements[slot].travel != Travel::yielding;
}

}  // namespace

void Crowd::file(const WorldState& world, Slot slot) {
  const Body& body = world.bodies[slot];
  Filing wanted = unfiled;
  if (body.stands() && (body.is_player || world.kind_of(slot).rules->solid)) {
    if (world.radius_of(body) > kWidestMember) {
      wanted = wide;
    } else if (!has(slot)) {
      wanted = narrow;
    }
  }
  const Cell cell = world.grid.cell_of(slot);
  const Filing old = std::exchange(filings_[slot], wanted);
  if (old == wanted && cell == bystanders_.cell_of(slot)) return;
  if (old != unfiled) bystanders_.remove(slot, old);
  if (wanted != unfiled) bystanders_.insert(slot, wanted, cell);
}

void Crowd::rebuild(const WorldState& world) {
  unsorted_.clear();
  members_.clear();
  wide_holders_.clear();
  const auto tick_rate = static_cast<float>(world.tick_rate);
  for (std::size_t word = 0; word < enrolled_.size(); ++word) {
    for (std::uint64_t bits = enrolled_[word]; bits != 0; bits &= bits - 1) {
      const auto slot = static_cast<Slot>(word * 64 + std::countr_zero(bits));
      const Body& body = world.bodies[slot];
      const ResolvedArchetype& kind = world.kinds[body.index];
      if (!kind.rules->solid) continue;
      const Vec2 velocity = flat(body.metres_per_tick) * tick_rate;
      const Vec3 at = body.position_at(world.now);
      const bool holds_ground = velocity == Vec2(0) && stands_at_target(world, slot, at);
      if (kind.radius <= kWidestMember) {
        unsorted_.push_back({at, kind.radius, slot, holds_ground, {velocity, velocity}});
      } else if (holds_ground) {
        wide_holders_.push_back(slot);
      }
    }
  }
  if (unsorted_.empty()) return;

  const auto side = std::uint32_t{2} << (std::bit_width(unsorted_.size()) / 2);
  mask_ = side - 1;

  // A counting sort keeps each square in slot order.
  starts_.assign(side * side + 2, 0);
  for (const Member& member : unsorted_) {
    const std::uint32_t square = square_of(member.at);
    places_[member.slot] = square;
    ++starts_[square + 2];
  }
  for (std::size_t square = 2; square < starts_.size(); ++square)
    starts_[square] += starts_[square - 1];
  members_.resize(unsorted_.size());
  for (const Member& member : unsorted_) {
    std::uint32_t& place = places_[member.slot];
    place = starts_[place + 1]++;
    members_[place] = member;
  }
}

}  // namespace mobmind
