#pragma once

// Skills, for mobs and players alike: cooldown, windup, and the strike that lands or misses.

#include <optional>
#include <string>

#include "core/sparse_list.h"
#include "sim/combat/strikes.h"
#include "sim/entities/body.h"
#include "sim/entities/fwd.h"

namespace mobmind {

// In ticks, with their fraction, so that attacks keep time at any tick rate.
struct Cooldown {
  Name skill;
  double ready = -1;
  // A skill that found nobody does not search again before this.
  Tick next_search = 0;
};
MOBMIND_SAVED(Cooldown, skill, ready, next_search)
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

// The mob has been told to use this skill as soon as it can.
struct WaitingCast {
  Name skill;
  // Without a target, the skill chooses.
  Handle target;
  Tick expires = 0;
};
MOBMIND_SAVED(WaitingCast, skill, target, expires)

// A skill is used on an entity, or else at a point.
struct Mark {
  Slot target = kNoSlot;
  Vec3 at{0};
};

// skills.cpp

// This starts the first skill that is ready and has a target in reach, and returns whether it did.
bool try_attack(Mob& mob);
// This does the same for the skills whose `target` is itself or its friends.
bool try_support(Mob& mob);
// This does the same for the skills that need no fight, such as healing.
bool use_peaceful_skills(Mob& mob);
// This starts the first of its waiting casts, if it can.
bool try_cast(Mob& mob, std::vector<WaitingCast>& casts);
// This says in words what keeps the mob from using the skill now, or that nothing does.
std::string why_not_used(const WorldState& world, Slot slot, const Skill& skill);
// No skill that is ready reaches farther than this. It is unset if none is ready.
std::optional<float> longest_ready_range(const Mob& mob);
// This finds one of the world's skills, or the entity's plain attack.
const Skill* find_skill(const WorldState& world, Slot user, std::string_view name);
// These are whom the skill would choose now, until the next selection on this thread.
std::span<const Slot> targets_for(const WorldState& world, Slot user, const Skill& skill);

// windups.cpp

void begin_windup(Mob& mob, const Skill& skill, std::span<const Mark> marks, bool needs_facing);
// This is for a player, and for a mob that has died.
void begin_bare_windup(WorldState& world, Slot user, const Skill& skill, const Mark& mark);
Cooldown& cooldown_for(Cooldowns& cooldowns, Name skill);
const Cooldown* find_cooldown(const Cooldowns& cooldowns, Name skill);
void start_cooldown(const WorldState& world, Slot user, Cooldowns& cooldowns, const Skill& skill);
// The skill can be used again from this tick.
Tick ready_tick(const Cooldowns& cooldowns, const Skill& skill);

// Someone who is no higher than this above a mob's feet, as in a jump, is within its arms' reach.
inline constexpr float kArmsHeight = 1.5F;
// The range is between two bodies of the usual size, and grows with wider ones.
bool is_within_reach(const WorldState& world, Slot source, Slot target, float range,
                     bool through_solids);
inline bool is_within_reach(const WorldState& world, Slot source, Slot target, const Skill& skill,
                            float extra = 0) {
  return is_within_reach(world, source, target, skill.range + extra, skill.through_solids);
}

void save(const WorldState& world, Slot slot, SavedCooldowns& saved);
void restore(WorldState& world, Slot slot, const SavedCooldowns& saved);

}  // namespace mobmind
