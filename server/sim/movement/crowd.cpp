#include "sim/movement/crowd.h"

#include <bit>

#include "sim/entities/state.h"

namespace mobmind {

void Crowd::rebuild(const WorldState& world) {
  unsorted_.clear();
  members_.clear();
  float widest = 0;
  const auto tick_rate = static_cast<float>(world.tick_rate);
  for (std::size_t word = 0; word < enrolled_.size(); ++word) {
    for (std::uint64_t bits = enrolled_[word]; bits != 0; bits &= bits - 1) {
      const auto slot = static_cast<Slot>(word * 64 + std::countr_zero(bits));
      const Body& body = world.bodies[slot];
      const float radius = world.kinds[body.index].radius;
      widest = std::max(widest, radius);
      const Vec2 velocity = flat(body.metres_per_tick) * tick_rate;
      unsorted_.push_back({body.position_at(world.now), radius, slot, {velocity, velocity}});
    }
  }
  if (unsorted_.size() < 2) return;

  constexpr float kLookAhead = 1.4F;
  reach_ = 2 * widest + kLookAhead;
  per_metre_ = 0.5 / reach_;
  const auto side = std::uint32_t{2} << (std::bit_width(unsorted_.size()) / 2);
  mask_ = side - 1;

  // A counting sort, which keeps each square in slot order.
  starts_.assign(side * side + 2, 0);
  for (const Member& member : unsorted_) {
    const std::uint32_t square = line_of(member.at.z) * side + line_of(member.at.x);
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
