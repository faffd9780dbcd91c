#pragma once

// Health, armour and effects: one set of rules for mobs and players.

#include <functional>
#include <optional>
#include <string_view>

#include "core/sparse_list.h"
#include "sim/api/events.h"
#include "sim/entities/body.h"
#include "sim/entities/fwd.h"

namespace mobmind {

// Who did something. The id outlives the entity, for loot.
struct Source {
  EntityId id = kNoEntity;
  Handle handle;
};
MOBMIND_SAVED(Source, id, handle)

struct ActiveEffect {
  Effect effect;
  Source source;
  Tick last_pulse = 0;
  Tick ends = 0;
  std::uint32_t stacks = 1;
  // A shield has this many points left.
  float absorbs = 0;
  // It began while its bearer was fighting, so a reset ends it if it is of the kind `modify`.
  bool is_of_fight = false;
};
MOBMIND_SAVED(ActiveEffect, effect, source, last_pulse, ends, stacks, absorbs, is_of_fight)

struct Stats {
  float health = 0;
  // 0 for a player who was given no health.
  float max_health = 0;
  float armour = 0;
  // These two follow from the effects.
  float speed_factor = 1;
  bool stunned = false;
  bool listed_as_affected = false;
  Tick next_hit_reaction = 0;
  SparseList<ActiveEffect> effects;
  SparseList<event::Contribution> contributions;
  // Others read these two as they think, in place of the blocks that the mob itself writes.
  Tick casting_until = 0;
  MobState shown_state = MobState::idle;
  // These are the bits of the kinds of its effects.
  std::uint16_t effect_kinds = 0;

  bool has(EffectKind kind) const { return (effect_kinds & bit_of(kind)) != 0; }
};
MOBMIND_SAVED(Stats, health, max_health, armour, speed_factor, stunned, listed_as_affected,
              next_hit_reaction, effects, contributions, casting_until, shown_state, effect_kinds)

// These two are the block's part of the portable state.
struct SavedEffect {
  std::string name;
  EntityId source = kNoEntity;
  float left = 0;
  std::uint32_t stacks = 1;
  std::optional<float> absorbs;
  bool is_of_fight = false;
  MOBMIND_FIELDS(name, source, left, stacks, absorbs, is_of_fight)
};

struct SavedStats {
  std::vector<SavedEffect> effects;
  std::vector<event::Contribution> contributions;
  MOBMIND_FIELDS(effects, contributions)
};

struct Blow {
  Slot victim = kNoSlot;
  Source source;
  // Before limbs and armour.
  float amount = 0;
  float threat = 1;
  std::uint64_t attack_id = 0;
  // False for damage over time, which strikes no limb and causes no reaction.
  bool has_impact = true;
  // Null picks one by weight.
  const Limb* limb = nullptr;
  // Where it came from, if not from where the source stands.
  std::optional<Vec3> from;
};

// A blow that has taken its health. The other blocks answer it once the queue is drained, so no
// list changes under the code that dealt it.
struct Hit {
  Handle victim;
  Source source;
  float threat = 0;
  bool has_impact = true;
  const Limb* limb = nullptr;
};

// A mob that has given up cannot be hurt on its way home.
bool is_immune(const WorldState& world, Slot slot);
void deal_damage(WorldState& world, const Blow& blow);
// A hit reaction plays at most once a second, and never interrupts a windup.
void flinch(Mob& mob, Stats& stats);
// It goes on acting until the tick's deaths are resolved.
void begin_dying(WorldState& world, Slot slot, EntityId killer);
void heal(WorldState& world, Slot slot, const Source& source, float amount);
void set_health(WorldState& world, Slot slot, float health, float max_health);

// Renews an effect of the same name rather than stacking it. A duration of 0 ends it.
void apply_effect(WorldState& world, Slot slot, const Source& source, const Effect& effect);
void end_all_effects(WorldState& world, Slot slot);
void end_effects_if(WorldState& world, Slot slot,
                    const std::function<bool(const ActiveEffect&)>& ends);
// This returns what is left of the damage once shields have absorbed their share.
float pass_shields(WorldState& world, Slot slot, float damage);
// This works out all that follows from its effects, its multipliers and its mode.
void settle_stats(WorldState& world, Slot slot);
// It has its full health again, and no harmful effect, and its loot is nobody's.
void make_whole(WorldState& world, Slot slot);
// Deals damage and healing over time, once a second, and ends what has run out.
void run_effects(WorldState& world);

void save(const WorldState& world, Slot slot, SavedStats& saved);
void restore(WorldState& world, Slot slot, const SavedStats& saved);

}  // namespace mobmind
