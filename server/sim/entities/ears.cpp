#include "sim/entities/ears.h"

#include "sim/entities/state.h"

namespace mobmind {

int Ears::group_for(const WorldState& world, Slot slot) {
  const Body& body = world.bodies[slot];
  if (!body.stands() || body.is_player) return kDeaf;
  const ResolvedArchetype& kind = world.kind_of(slot);
  if (!kind.senses || kind.rules->hearing.radius == 0) return kDeaf;

  const Audience own{world.targets_of(body),
                     static_cast<float>(std::bit_ceil(round_up(kind.rules->hearing.radius)))};
  const auto group = std::ranges::find(audiences_, own) - audiences_.begin();
  if (group == std::ssize(audiences_)) audiences_.push_back(own);
  return static_cast<int>(group);
}

void Ears::file(const WorldState& world, Slot slot) {
  const int wanted = group_for(world, slot);
  if (wanted == kDeaf && slot >= group_of_slot_.size()) return;
  for (; group_of_slot_.size() <= slot; grid_.add_slot()) group_of_slot_.push_back(kDeaf);

  const Cell cell = world.grid.cell_of(slot);
  const int old = std::exchange(group_of_slot_[slot], wanted);
  if (old == wanted && cell == grid_.cell_of(slot)) return;
  if (old != kDeaf) grid_.remove(slot, old);
  if (wanted != kDeaf) grid_.insert(slot, wanted, cell);
}

}  // namespace mobmind
