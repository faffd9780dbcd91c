#include "sim/entities/state.h"

namespace mobmind {

void WorldState::reserve_slots(std::size_t count) {
  const std::size_t room = count + count / 4;
  for_each_block([&](auto& block) {
    block.reserve(room);
    if constexpr (requires { block.data(); })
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

const Annotation& WorldState::annotation_of(const Body& mob) const {
  static const Annotation none;
  const auto found = annotations.find(mob.id);
  return found != annotations.end() ? found->second : none;
}

bool WorldState::is_shown_to(const Body& private_mob, const Body& other) const {
  const std::vector<EntityId>& listed = annotation_of(private_mob).visible_to;
  const auto is_listed = [&](EntityId id) { return std::ranges::count(listed, id) > 0; };
  if (other.is_player) return is_listed(other.id);
  return !other.is_private || std::ranges::any_of(annotation_of(other).visible_to, is_listed);
}

}  // namespace mobmind
