#pragma once

// These functions judge conditions and choose by selectors, for tactics, dialogue, skills and rules
// alike. Of anyone but `self` they read only what serial code writes, so they may run in a think.

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/entities/state.h"

namespace mobmind {

// A viewpoint says who asks, and about whom.
struct Viewpoint {
  const WorldState& world;
  // The world's own rules may have none.
  Slot self = kNoSlot;
  Handle cause;
  // Unless this is set, the target is that of `self`.
  Handle target;
  // Selectors measure from here if there is no `self`.
  std::optional<Vec3> at;
  const RuleHolder* group = nullptr;
  // A region's rule looks for players inside it.
  const Region* region = nullptr;
  // This keeps apart the random picks that one entity makes in one tick.
  std::uint64_t salt = 0;

  bool is_mob() const { return self != kNoSlot && !world.bodies[self].is_player; }
};

// conditions.cpp

// This returns the key of the first part that does not hold, or nothing.
std::string_view failing_key(const Viewpoint& view, const Condition& condition);
// A selector's conditions are about its candidate, and so is their distance.
std::string_view failing_key(const Viewpoint& view, const Condition& condition, Slot candidate);
inline bool holds(const Viewpoint& view, const std::optional<Condition>& condition) {
  return !condition || failing_key(view, *condition).empty();
}
bool is_back_turned(const WorldState& world, Slot mob, Slot target, Vec3 target_at);
// It stops counting at `enough`.
std::uint32_t count_packmates(const WorldState& world, Slot slot,
                              std::uint32_t enough = ~std::uint32_t{0});
std::uint32_t count_summons(const WorldState& world, Slot slot);

// selectors.cpp

// These are its own faction, and those who share a foe with it and are no foe themselves.
FactionMask friends_of(const WorldState& world, FactionIndex own);
// A player's foes are all who are hostile to it or it to them, and dummies.
FactionMask foes_of(const WorldState& world, const Body& body);
Handle target_of(const Viewpoint& view);

// Without `within`, a rule looks this far for friends and corpses, and the dead for their foes.
inline constexpr float kUsualSelectorRange = 40;

struct Selection {
  // They stand in the order of the selector's `pick`, until the next selection on this thread.
  std::span<const Slot> slots;
  std::size_t looked_at = 0;
};
// The test, which may be dear, is made for the best candidates only.
Selection select(const Viewpoint& view, const Selector& selector, float range = kUsualSelectorRange,
                 const std::function<bool(Slot)>& passes = nullptr);
std::uint32_t count_foes(const WorldState& world, Slot mob, std::uint32_t enough);

}  // namespace mobmind
