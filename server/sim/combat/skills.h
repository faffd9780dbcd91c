#pragma once

// Skills, for mobs and players alike: cooldown, windup, and the strike that lands or misses.

#include <optional>

#include "core/sparse_list.h"
#include "sim/entities/body.h"
#include "sim/entities/fwd.h"

namespace mobmind {

// In ticks, with their fraction, so that attacks keep time at any tick rate.
struct Cooldown {
  Name skill;
  double ready = -1;
};
MOBMIND_SAVED(Cooldown, skill, ready)
struct Cooldowns {
  // Most have only one skill.
  Cooldown first;
  SparseList<Cooldown> others;
};
MOBMIND_SAVED(Cooldowns, first, others)

// These two are the block's part of the portable state.
struct SavedCooldown {
  std::string skill;
  float left = 0;
  MOBMIND_FIELDS(skill, left)
};

struct SavedCooldowns {
  std::vector<SavedCooldown> cooldowns;
  MOBMIND_FIELDS(cooldowns)
};

// A windup that is under way. It holds copies, so a reload does not change it.
struct Strike {
  Handle source;
  Handle target;
  EntityId source_id = kNoEntity;
  EntityId target_id = kNoEntity;
  Tick lands = 0;
  // The index in its outbox of the event that announces it, until it has its id.
  std::uint32_t event = 0;
  std::uint64_t attack_id = 0;
  Skill skill;
  std::optional<Effect> effect;
  // It lands on a target that gets no farther than `leeway` from where it was, even out of range.
  Vec3 target_was_at{0};
  float leeway = 0;
  // A mob's own attack must end with the target in front of it; one that a host asked for need not.
  bool needs_facing = false;
  bool misses = false;
};
MOBMIND_SAVED(Strike, source, target, source_id, target_id, lands, event, attack_id, skill, effect,
              target_was_at, leeway, needs_facing, misses)

// skills.cpp
bool can_strike(const Mob& mob, const Skill& skill);
// Starts the first skill that is ready and can reach. Returns whether it did.
bool try_attack(Mob& mob);
// The same for healing skills alone, which need no target.
bool tend_friends(Mob& mob);
void begin_windup(Mob& mob, const Skill& skill, Slot target, bool needs_facing);
void begin_player_windup(WorldState& world, Slot player, const Skill& skill, Slot target);
// The first tick in which the skill can be used again.
Tick ready_tick(const Cooldowns& cooldowns, const Skill& skill);
// Someone who is no higher than this above a mob's feet, as in a jump, is within its arms' reach.
inline constexpr float kArmsHeight = 1.5F;
// The range is between two bodies of the usual size, and grows with wider ones.
bool is_within_reach(const WorldState& world, Slot source, Slot target, const Skill& skill,
                     float extra = 0);
void save(const WorldState& world, Slot slot, SavedCooldowns& saved);
void restore(WorldState& world, Slot slot, const SavedCooldowns& saved);

// strikes.cpp
// Judges all of this tick's strikes before any lands, so two mobs can kill each other.
void land_strikes(WorldState& world);
// The nearest that an area effect reaches from its centre, in id order. Walls shield.
const std::vector<Slot>& victims_around(WorldState& world, Vec3 centre, float radius,
                                        FactionMask factions);

}  // namespace mobmind
