#include "sim/entities/state.h"
#include "sim/senses/senses.h"

namespace mobmind {

namespace {

void unlink(WorldState& world, Slot slot) {
  TargetLinks& hunt = world.target_links[slot];
  if (hunt.prey == kNoSlot) return;
  leave_place(world, slot);
  leave_turn(world, slot);
  Slot& link_to_it = hunt.previous != kNoSlot ? world.target_links[hunt.previous].next
                                              : world.target_links[hunt.prey].first_hunter;
  link_to_it = hunt.next;
  if (hunt.next != kNoSlot) world.target_links[hunt.next].previous = hunt.previous;
  hunt.prey = hunt.next = hunt.previous = kNoSlot;
}

}  // namespace

void relink_hunter(WorldState& world, Slot slot) {
  unlink(world, slot);
  const Handle target = world.senses[slot].target;
  if (!target) return;
  TargetLinks& hunt = world.target_links[slot];
  Slot& first = world.target_links[target.slot].first_hunter;
  hunt.prey = target.slot;
  hunt.next = first;
  if (first != kNoSlot) world.target_links[first].previous = slot;
  first = slot;
}

void shake_off_hunters(WorldState& world, Slot prey, Reason reason) {
  const Handle handle = world.handle_of(prey);
  for (Slot hunter = world.target_links[prey].first_hunter, next = 0; hunter != kNoSlot;
       hunter = next) {
    next = world.target_links[hunter].next;
    if (world.may_target(world.bodies[hunter], handle)) continue;
    unlink(world, hunter);
    world.senses[hunter].must_drop = reason;
    force_look(world, hunter);
  }
}

}  // namespace mobmind
