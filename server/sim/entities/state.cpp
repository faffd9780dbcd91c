#include "sim/entities/state.h"

namespace mobmind {

void WorldState::reserve_slots(std::size_t count) {
  const std::size_t room = count + count / 4;
  for_each_block([&](auto& block) {
    block.reserve(room);
    prefer_huge_pages(block.data(), room * sizeof(block[0]));
  });
  slots_by_id.reserve(room);
}

void WorldState::add_to_indices(Slot slot) {
  grid.add_slot();
  crowd.add_slot(slot);
  schedule.thinks.add_slot();
  schedule.motions.add_slot();
}

}  // namespace mobmind
