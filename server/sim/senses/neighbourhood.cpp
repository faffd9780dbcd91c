#include "sim/senses/neighbourhood.h"

#include "sim/entities/state.h"

namespace mobmind {

Neighbourhoods& Neighbourhoods::fresh() {
  thread_local Neighbourhoods mine;
  ++mine.stamp_;
  mine.used_ = 0;
  return mine;
}

Neighbourhoods::Span Neighbourhoods::gather(const WorldState& world, Cell cell, int reach,
                                            Groups groups) {
  if (is_about_to_start_over()) {
    ++stamp_;
    used_ = 0;
  }
  const std::uint32_t begin = used_;
  world.grid.search_around(cell, reach, groups, [&](Slot slot) {
    const Body& body = world.bodies[slot];
    if (!body.targetable() || body.hidden) return false;
    if (used_ + kConePadding >= members_.size()) {
      const std::size_t size = 2 * (used_ + kConePadding);
      for (std::vector<float>* axis : {&x_, &y_, &z_}) axis->resize(size);
      members_.resize(size);
    }
    const Vec3 at = body.position_at(world.now);
    x_[used_] = at.x;
    y_[used_] = at.y;
    z_[used_] = at.z;
    members_[used_++] = {body.id, body.is_player ? mix_bits(body.id) : 0, slot,
                         world.eye_height_of(body)};
    return false;
  });
  return {begin, used_};
}

}  // namespace mobmind
