#pragma once

// What a mob perceives and remembers, and whom it targets.

#include <optional>
#include <vector>

#include "sim/api/events.h"
#include "sim/entities/body.h"
#include "sim/entities/fwd.h"

namespace mobmind {

// What a mob remembers of one entity.
struct Contact {
  Handle who;
  // Where it was last heard, felt or called against.
  Vec3 last_at{0};
  Reason known_by = Reason::hearing;
  // The mob found no path to it from `shunned_at`, and prefers others while it stays there.
  bool shunned = false;
  Tick known_since = 0;
  Tick known_until = 0;
  // It was heard or felt so lately that it counts as sensed.
  Tick sensed_until = 0;
  // Both decay in closed form from their tick.
  float threat = 0;
  Tick threat_tick = 0;
  float awareness = 0;
  Tick awareness_tick = 0;
  Vec3 shunned_at{0};
  std::uint32_t shunned_doors = 0;
};
MOBMIND_SAVED(Contact, who, last_at, known_by, shunned, known_since, known_until, sensed_until,
              threat, threat_tick, awareness, awareness_tick, shunned_at, shunned_doors)

// How a mob holds its target.
enum class Hold : std::uint8_t { seen, clear_ray, memory, known, forced };

struct Senses {
  Handle target;
  // The sum of the hashed ids in `nearby_players`: a look that changes nothing need not read them.
  std::uint64_t nearby_digest = 0;
  std::vector<Contact> contacts;
  // Damage, a noise, a call or a taunt has changed the contacts since it last chose.
  bool has_news = false;
  // Someone other than its target may have threat.
  bool has_challengers = false;
  // It is returning after giving up, and takes no threat and no target.
  bool evading = false;
  // It or a packmate was hurt, which is what a mob of low aggression waits for.
  bool provoked = false;
  // Those who were called do not call in turn.
  bool was_called = false;
  // A noise without a source waits at `last_at` to be searched.
  bool heard_something = false;
  Hold hold = Hold::seen;
  // Set when the target has died or left.
  std::optional<Reason> must_drop;

  EntityId target_id = kNoEntity;
  // Where the target is, or was last known to be.
  Vec3 last_at{0};
  Tick blocked_since = kNever;
  // A taunter, or the target of a host's order.
  Handle forced;
  Tick forced_until = 0;
  Tick next_call = 0;
  // In id order.
  std::vector<EntityId> nearby_players;

  bool knows_where_target_is() const {
    return hold == Hold::seen || hold == Hold::clear_ray || hold == Hold::forced;
  }
};
MOBMIND_SAVED(Senses, target, nearby_digest, contacts, has_news, has_challengers, evading, provoked,
              was_called, heard_something, hold, must_drop, target_id, last_at, blocked_since,
              forced, forced_until, next_call, nearby_players)

// Who targets whom, so that a death or a heal finds the hunters at once.
struct TargetLinks {
  Slot prey = kNoSlot;
  Slot next = kNoSlot;
  Slot previous = kNoSlot;
  Slot first_hunter = kNoSlot;
};
MOBMIND_SAVED(TargetLinks, prey, next, previous, first_hunter)

// These two are the block's part of the portable state.
struct SavedThreat {
  EntityId id = kNoEntity;
  float threat = 0;
  Vec3 last_at{0};
  float known_for = 0;
  Reason known_by = Reason::damage;
  MOBMIND_FIELDS(id, threat, last_at, known_for, known_by)
};

struct SavedSenses {
  std::vector<SavedThreat> threats;
  EntityId taunter = kNoEntity;
  float taunted_for = 0;
  bool provoked = false;
  bool evading = false;
  MOBMIND_FIELDS(threats, taunter, taunted_for, provoked, evading)
};

struct Call {
  Slot caller = kNoSlot;
  Handle against;
  Vec3 at{0};
};

struct NoiseMade {
  Vec3 at{0};
  float loudness = 0;
  Handle source;
};

// targeting.cpp
// Applies the rules for the current target; without `look`, only those that need no eyes.
void choose_target(Mob& mob, bool look);
void lose_target(Mob& mob, Reason reason);
// Turns to another target because there is no path to this one. False if it has none.
bool shun_target(Mob& mob);
void forget_everything(Mob& mob);
// This is the block's hook for a death or a removal.
void shut_down_senses(Mob& mob, Reason reason);

// contacts.cpp
const Contact* find_contact(const Senses& senses, Handle who);
Contact& contact_for(const WorldState& world, const ResolvedArchetype& kind, Senses& senses,
                     Handle who);
float threat_now(const WorldState& world, const ResolvedArchetype& kind, const Contact& contact);
float awareness_now(const WorldState& world, const ResolvedArchetype& kind, const Contact& contact);
void prune_contacts(Mob& mob);

void save(const WorldState& world, Slot slot, SavedSenses& saved);
void restore(WorldState& world, Slot slot, const SavedSenses& saved);

// trigger.cpp
// Returns whether anyone that the mob cares about is in the cells within its senses.
bool update_triggers(Mob& mob);
void clear_triggers(Mob& mob);

// stimuli.cpp
void feel_attack(WorldState& world, Slot victim, Handle attacker, float threat);
void resent_healing(WorldState& world, Slot healed, Handle healer, float amount);
void hear(WorldState& world, const NoiseMade& noise);
void call_pack(WorldState& world, const Call& call, bool was_hurt);
// `until` is kNever for a host's order.
void force_target(WorldState& world, Slot slot, Handle target, Tick until);

// hunters.cpp
// Makes the slot a hunter of its current target, and of no other.
void relink_hunter(WorldState& world, Slot slot);
// Those who target it, and no longer may, drop it in this tick.
void shake_off_hunters(WorldState& world, Slot prey, Reason reason);

}  // namespace mobmind
