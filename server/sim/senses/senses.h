#pragma once

// This block holds what a mob perceives and remembers, and chooses whom it targets.

#include <optional>
#include <span>
#include <vector>

#include "core/limits.h"
#include "sim/api/events.h"
#include "sim/entities/body.h"
#include "sim/entities/fwd.h"

namespace mobmind {

// A contact is what a mob remembers of one entity.
struct Contact {
  Handle who;
  // It was last heard, felt or called against here.
  Vec3 last_at{0};
  Reason known_by = Reason::hearing;
  // The mob found no path to it from `shunned_at`, and prefers others while it stays there.
  bool shunned = false;
  Tick known_since = 0;
  Tick known_until = 0;
  Tick last_told = 0;
  // It was heard or felt so lately that it counts as sensed.
  Tick sensed_until = 0;
  // Both decay in closed form from their tick.
  float threat = 0;
  Tick threat_tick = 0;
  float awareness = 0;
  Tick awareness_tick = 0;
  Vec3 shunned_at{0};
  std::uint32_t shunned_doors = 0;

  bool operator==(const Contact&) const = default;
};
MOBMIND_SAVED(Contact, who, last_at, known_by, shunned, known_since, known_until, last_told,
              sensed_until, threat, threat_tick, awareness, awareness_tick, shunned_at,
              shunned_doors)

// These are the ways in which a mob can hold its target.
enum class Hold : std::uint8_t { seen, clear_ray, memory, known, forced };

struct Senses {
  Handle target;
  // This sums the hashed ids in `nearby_players`, so a look that changes nothing need not read
  // them.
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
  // This is set when the target has died or left.
  std::optional<Reason> must_drop;

  EntityId target_id = kNoEntity;
  // The target is here, or was last known to be.
  Vec3 last_at{0};
  Tick blocked_since = kNever;
  // It last had the target in view at this tick, and on this course.
  Tick last_seen = 0;
  Vec2 last_course{0};
  // Until then it sees the target this much farther, which is what its last windup cost it.
  float slack = 0;
  Tick slack_until = 0;
  // It has lost its prey, and if it finds them again before this, a glimpse is enough to hold them.
  Tick dogged_until = 0;
  // A foe's blow keeps it from giving up until then.
  Tick leash_held_until = 0;
  // This is the id of its Pull, or 0.
  std::uint32_t pull = 0;
  Tick next_rally = 0;
  // This is a taunter, or the target of a host's order.
  Handle forced;
  Tick forced_until = 0;
  Tick next_call = 0;
  // These are in id order.
  std::vector<EntityId> nearby_players;

  bool knows_where_target_is() const {
    return hold == Hold::seen || hold == Hold::clear_ray || hold == Hold::forced;
  }
  // A new mob takes no target until then, unless it is provoked.
  Tick grace_until = 0;
  // It lost its last target for this reason.
  Reason lost_for = Reason::removed;
  // It has glimpsed or heard this one, and is suspicious.
  Handle suspect;

  // This is for a mob in a melee, which has no use for more news of bystanders.
  bool is_too_busy_for(Handle who) const {
    return target && target != who && contacts.size() >= limits::kContactsWhenBusy;
  }
  bool operator==(const Senses&) const = default;
};
MOBMIND_SAVED(Senses, target, nearby_digest, contacts, has_news, has_challengers, evading, provoked,
              was_called, heard_something, hold, must_drop, target_id, last_at, blocked_since,
              last_seen, last_course, slack, slack_until, dogged_until, leash_held_until, pull,
              next_rally, forced, forced_until, next_call, nearby_players, grace_until, lost_for,
              suspect)

// These links list who targets whom, so that a death or a heal finds the hunters at once.
struct TargetLinks {
  Slot prey = kNoSlot;
  Slot next = kNoSlot;
  Slot previous = kNoSlot;
  Slot first_hunter = kNoSlot;
};
MOBMIND_SAVED(TargetLinks, prey, next, previous, first_hunter)

// Those who called or answered each other share one of these, and so stay and give up as one.
struct Pull {
  std::uint32_t id = 0;
  Tick leash_held_until = 0;
  // One of them last began a blow at this tick.
  Tick last_strike = 0;
  Tick last_rally = 0;
  Tick given_up = kNever;
  Tick expires = 0;
};
MOBMIND_SAVED(Pull, id, leash_held_until, last_strike, last_rally, given_up, expires)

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
  float hit_remembered_for = 0;
  MOBMIND_FIELDS(threats, taunter, taunted_for, provoked, evading, hit_remembered_for)
};

// A mob calls as it enters a fight, when it is hurt, and from time to time for those who come by. A
// call `for_help` reaches all of its faction.
enum class CallCause : std::uint8_t { engaged, hurt, rally, told, for_help };

struct Call {
  Slot caller = kNoSlot;
  Handle against;
  Vec3 at{0};
  CallCause cause = CallCause::engaged;
  // Its group and its summons hear it at any distance.
  float radius = 0;
};

struct NoiseMade {
  Vec3 at{0};
  float loudness = 0;
  Handle source;
};

// targeting.cpp
// This applies the rules for the target. Without `look`, it applies only those that need no eyes.
void choose_target(Mob& mob, bool look);
void lose_target(Mob& mob, Reason reason);
// With no path to its target, the mob turns to another. This returns false if it has none.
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
// These are its target and the few others who have most threat.
std::vector<Contact> main_foes_of(const WorldState& world, Slot slot);

void save(const WorldState& world, Slot slot, SavedSenses& saved);
void restore(WorldState& world, Slot slot, const SavedSenses& saved);

// trigger.cpp
// This returns whether anyone that the mob cares about is in the cells within its senses.
bool update_triggers(Mob& mob);
void clear_triggers(Mob& mob);

// stimuli.cpp
void feel_attack(WorldState& world, Slot victim, Handle attacker, float threat);
void resent_healing(WorldState& world, Slot healed, Handle healer, float amount);
void hear(WorldState& world, const NoiseMade& noise);
void feel_touch(WorldState& world, Slot slot, Handle other);
void alert_followers(WorldState& world, Slot leader, Handle attacker);
// The owner's pets and summons turn on this one, whom the owner has struck or been struck by.
void alert_owned(WorldState& world, Slot owner, Handle foe);
// The mob will go and look at the spot, unless it has a target.
void raise_suspicion(WorldState& world, Slot slot, Vec3 at, Handle suspect);
// The mob knows of these foes at once, with the threat that they had.
void inherit_foes(WorldState& world, Slot slot, std::span<const Contact> foes);
// A mob heeds only those whom it may target, and nobody while it evades.
bool heeds(const WorldState& world, Slot slot, Handle who);
void learn(WorldState& world, Slot slot, Handle who, Vec3 at, Reason how, float threat = 0);
// `until` is kNever for a host's order.
void force_target(WorldState& world, Slot slot, Handle target, Tick until);

// calls.cpp
void call_pack(WorldState& world, const Call& call);
// These return null unless the mob is part of a pull.
const Pull* pull_of(const WorldState& world, Slot slot);
Pull* pull_of(WorldState& world, Slot slot);
void forget_old_pulls(WorldState& world);

// tracking.cpp
// This returns why the target must go, or nothing if the mob keeps it.
std::optional<Reason> look_at_target(Mob& mob);
// Looks wait during an action delay, but the mob's eyes still follow its target.
void keep_eyes_on_target(Mob& mob);
void note_sighting(Mob& mob);

// target_links.cpp
// This makes the slot a hunter of its current target, and of no other.
void relink_hunter(WorldState& world, Slot slot);
// Those who target it, and no longer may, drop it in this tick.
void shake_off_hunters(WorldState& world, Slot prey, Reason reason);

}  // namespace mobmind
