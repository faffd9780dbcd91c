#pragma once

// Everything that a world reports. kName and the fields are the event's JSON form. Applied in order
// to an empty replica, the events from tick 0 give exactly the state in entity_state.h.

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/ids.h"
#include "core/inline_vector.h"
#include "core/math.h"
#include "core/name.h"
#include "core/reflect.h"
#include "sim/api/commands.h"
#include "sim/api/rules.h"

namespace mobmind {

MOBMIND_ENUM(Reason, sight, hearing, damage, call, threat, taunt, order, out_of_range, occluded,
             removed, died, leash, unreachable, untargetable, faction)

// How often a mob looks, from never to most often.
MOBMIND_ENUM(Rate, far, near, watched, fighting)
MOBMIND_ENUM(Gait, still, walk, run, pushed, jump, climb)
MOBMIND_ENUM(DeathKind, fall, explode, split)
// Each value is the name of an event that clients hold for the world: see fixture_state.h.
MOBMIND_ENUM(FixtureKind, door, lamp, thing, obstacle, region, projectile, zone)

inline constexpr std::size_t kTrajectoryPoints = 8;

namespace event {

struct TargetChanged {
  static constexpr std::string_view kName = "target_changed";
  EntityId target = kNoEntity;
  EntityId previous = kNoEntity;
  // How the first target was sensed, or why the previous one gave way.
  Reason reason = Reason::sight;
  MOBMIND_FIELDS(target, previous, reason)
};

struct TargetFound {
  static constexpr std::string_view kName = "target_found";
  EntityId target = kNoEntity;
  Reason reason = Reason::sight;
  MOBMIND_FIELDS(target, reason)
};

struct TargetLost {
  static constexpr std::string_view kName = "target_lost";
  EntityId target = kNoEntity;
  Reason reason = Reason::out_of_range;
  MOBMIND_FIELDS(target, reason)
};

// From this tick the mob goes from `at` through `points` at `speed`, measured along the line in 3D,
// and stays at the last point. A longer path goes on with another move target. With no points, it
// has stopped at `at`.
struct MoveTarget {
  static constexpr std::string_view kName = "move_target";
  Vec3 at{0};
  // The destination, which may lie beyond the last point.
  Vec3 to{0};
  InlineVector<Vec3, kTrajectoryPoints> points;
  float speed = 0;
  // Stands for its footsteps.
  Gait gait = Gait::still;
  // Its facing at `at`. Unless it is strafing, it turns from there to face along each leg.
  float yaw = 0;
  // It keeps to the yaw of the latest Turned instead.
  bool strafing = false;
  // The host moves this mob: the path is advice, and only Placed changes the position.
  bool advisory = false;
  MOBMIND_FIELDS(at, to, points, speed, gait, yaw, strafing, advisory)
};

// It is at the end of its path and stands still.
struct Arrived {
  static constexpr std::string_view kName = "arrived";
  Vec3 at{0};
  MOBMIND_FIELDS(at)
};

// It turns the shorter way from `from` to `yaw` at its turn rate. Sent only while it stands or
// strafes.
struct Turned {
  static constexpr std::string_view kName = "turned";
  float from = 0;
  float yaw = 0;
  MOBMIND_FIELDS(from, yaw)
};

// A teleport, or a host's report. It ends any trajectory that is not advisory.
struct Placed {
  static constexpr std::string_view kName = "placed";
  Vec3 at{0};
  float yaw = 0;
  MOBMIND_FIELDS(at, yaw)
};

struct StateChanged {
  static constexpr std::string_view kName = "state_changed";
  MobState state = MobState::idle;
  MOBMIND_FIELDS(state)
};

struct Detected {
  static constexpr std::string_view kName = "detected";
  bool value = false;
  MOBMIND_FIELDS(value)
};

struct Aggression {
  static constexpr std::string_view kName = "aggression";
  bool value = false;
  MOBMIND_FIELDS(value)
};

struct ActionDelay {
  static constexpr std::string_view kName = "action_delay";
  bool value = false;
  MOBMIND_FIELDS(value)
};

// The mob has joined or left this player's list of nearby enemies.
struct Trigger {
  static constexpr std::string_view kName = "trigger";
  EntityId player = kNoEntity;
  bool value = false;
  MOBMIND_FIELDS(player, value)
};

// How far a mob has got, from 0 to 1, in noticing someone whom it sees.
struct Awareness {
  static constexpr std::string_view kName = "awareness";
  EntityId target = kNoEntity;
  float value = 0;
  MOBMIND_FIELDS(target, value)
};

struct RateChanged {
  static constexpr std::string_view kName = "rate_changed";
  Rate rate = Rate::far;
  MOBMIND_FIELDS(rate)
};

// A mob's or a player's windup starts.
struct Attack {
  static constexpr std::string_view kName = "attack";
  EntityId target = kNoEntity;
  Name skill;
  std::uint64_t attack_id = 0;
  float windup = 0;
  // Before armour: what a host that runs combat itself needs.
  float damage = 0;
  // The rest lets a client draw the warning. A circle lies round `at`, and a cone or a line goes
  // `range` from the attacker along `yaw`.
  Aim aim = Aim::target;
  Vec3 at{0};
  float yaw = 0;
  float range = 0;
  float radius = 0;
  float angle = 0;
  float width = 0;
  MOBMIND_FIELDS(target, skill, attack_id, windup, damage, aim, at, yaw, range, radius, angle,
                 width)
};

// Belongs to the attacker.
struct Missed {
  static constexpr std::string_view kName = "missed";
  EntityId target = kNoEntity;
  std::uint64_t attack_id = 0;
  MOBMIND_FIELDS(target, attack_id)
};

// Belongs to the victim, a mob or a player, as do the next three.
struct Damaged {
  static constexpr std::string_view kName = "damaged";
  EntityId target = kNoEntity;
  EntityId source = kNoEntity;
  float amount = 0;
  float health = 0;
  // 0 unless an attack did it.
  std::uint64_t attack_id = 0;
  MOBMIND_FIELDS(target, source, amount, health, attack_id)
};

struct Healed {
  static constexpr std::string_view kName = "healed";
  EntityId target = kNoEntity;
  EntityId source = kNoEntity;
  float amount = 0;
  float health = 0;
  MOBMIND_FIELDS(target, source, amount, health)
};

// Set by a host, or by a reload.
struct HealthSet {
  static constexpr std::string_view kName = "health_set";
  float health = 0;
  float max_health = 0;
  MOBMIND_FIELDS(health, max_health)
};

// An effect starts or is renewed (`value` true), or ends.
struct EffectChanged {
  static constexpr std::string_view kName = "effect";
  Name effect;
  EffectKind kind = EffectKind::slow;
  bool value = false;
  EntityId source = kNoEntity;
  float duration = 0;
  float strength = 0;
  std::uint32_t stacks = 0;
  MOBMIND_FIELDS(effect, kind, value, source, duration, strength, stacks)
};

// A new mob is idle, still, on the far rate and without a target, and plays `clip`.
struct Spawned {
  static constexpr std::string_view kName = "spawned";
  Name archetype;
  Vec3 at{0};
  float yaw = 0;
  MobType type = MobType::enemy;
  Name faction;
  float health = 0;
  float max_health = 0;
  float sight_radius = 0;
  float sight_angle = 0;
  float turn_rate = 0;
  float radius = 0;
  Name clip;
  Name mode;
  EntityId owner = kNoEntity;
  bool hidden = false;
  float sweep_angle = 0;
  float sweep_period = 0;
  std::string label;
  std::vector<EntityId> visible_to;
  MOBMIND_FIELDS(archetype, at, yaw, type, faction, health, max_health, sight_radius, sight_angle,
                 turn_rate, radius, clip, mode, owner, hidden, sweep_angle, sweep_period, label,
                 visible_to)
};

// After a reload or a change of faction. For a player, only the last three mean anything.
struct ProfileChanged {
  static constexpr std::string_view kName = "profile_changed";
  MobType type = MobType::enemy;
  float sight_radius = 0;
  float sight_angle = 0;
  float turn_rate = 0;
  float radius = 0;
  Name faction;
  bool untargetable = false;
  bool hidden = false;
  float sweep_angle = 0;
  float sweep_period = 0;
  MOBMIND_FIELDS(type, sight_radius, sight_angle, turn_rate, radius, faction, untargetable, hidden,
                 sweep_angle, sweep_period)
};

struct Contribution {
  EntityId source = kNoEntity;
  float damage = 0;
  MOBMIND_FIELDS(source, damage)
};

// Its target, signals, motion, health and state have each been ended by their own event.
struct Died {
  static constexpr std::string_view kName = "died";
  Name archetype;
  Vec3 at{0};
  EntityId killer = kNoEntity;
  // Greatest first.
  std::vector<Contribution> contributors;
  DeathKind kind = DeathKind::fall;
  std::string label;
  MOBMIND_FIELDS(archetype, at, killer, contributors, kind, label)
};

// A mob or a player lives again.
struct Revived {
  static constexpr std::string_view kName = "revived";
  float health = 0;
  MOBMIND_FIELDS(health)
};

// The last event of a mob.
struct Despawned {
  static constexpr std::string_view kName = "despawned";
  // `removed`, or `died` when a body is cleared away.
  Reason reason = Reason::removed;
  MOBMIND_FIELDS(reason)
};

// A new player is standing, alive and targetable. A max_health of 0 means that it never dies.
struct PlayerJoined {
  static constexpr std::string_view kName = "player_joined";
  Vec3 at{0};
  float yaw = 0;
  float health = 0;
  float max_health = 0;
  Name faction;
  bool hidden = false;
  MOBMIND_FIELDS(at, yaw, health, max_health, faction, hidden)
};

// The player is at `at` until the next one. The velocity is only for drawing it smoothly.
struct PlayerMoved {
  static constexpr std::string_view kName = "player_moved";
  Vec3 at{0};
  float yaw = 0;
  Vec3 velocity{0};
  Stance stance = Stance::standing;
  MOBMIND_FIELDS(at, yaw, velocity, stance)
};

struct PlayerDied {
  static constexpr std::string_view kName = "player_died";
  EntityId killer = kNoEntity;
  MOBMIND_FIELDS(killer)
};

// The last event of a player.
struct PlayerLeft {
  static constexpr std::string_view kName = "player_left";
  Vec3 at{0};
  MOBMIND_FIELDS(at)
};

struct Say {
  static constexpr std::string_view kName = "say";
  std::string text;
  DialogueTrigger on = DialogueTrigger::noticed;
  EntityId target = kNoEntity;
  MOBMIND_FIELDS(text, on, target)
};

struct Animation {
  static constexpr std::string_view kName = "animation";
  Name clip;
  MOBMIND_FIELDS(clip)
};

struct Sound {
  static constexpr std::string_view kName = "sound";
  Name sound;
  Vec3 at{0};
  float loudness = 0;
  MOBMIND_FIELDS(sound, at, loudness)
};

// Degrees: the torso turns from the body's facing, the head from the torso, and pitch is upward.
// A target of 0 looks ahead again.
struct LookAt {
  static constexpr std::string_view kName = "look_at";
  EntityId target = kNoEntity;
  float head = 0;
  float torso = 0;
  float pitch = 0;
  MOBMIND_FIELDS(target, head, torso, pitch)
};

struct Hit {
  static constexpr std::string_view kName = "hit";
  Name limb;
  // A unit vector, the way that the blow travels.
  Vec3 direction{0};
  // The share of full health that it took.
  float strength = 0;
  MOBMIND_FIELDS(limb, direction, strength)
};

// This belongs to the attacker. A zone lands at each pulse that strikes somebody.
struct Landed {
  static constexpr std::string_view kName = "landed";
  std::uint64_t attack_id = 0;
  Name skill;
  Vec3 at{0};
  // They stand in id order.
  std::vector<EntityId> victims;
  MOBMIND_FIELDS(attack_id, skill, at, victims)
};

struct Interrupted {
  static constexpr std::string_view kName = "interrupted";
  std::uint64_t attack_id = 0;
  Name skill;
  MOBMIND_FIELDS(attack_id, skill)
};

struct ModeChanged {
  static constexpr std::string_view kName = "mode_changed";
  Name mode;
  MOBMIND_FIELDS(mode)
};

// This belongs to its sender, or else to the world.
struct Signal {
  static constexpr std::string_view kName = "signal";
  std::string signal;
  std::string group;
  MOBMIND_FIELDS(signal, group)
};

// These two belong to a player, whom only its host can move.
struct KnockedBack {
  static constexpr std::string_view kName = "knocked_back";
  EntityId source = kNoEntity;
  Vec3 direction{0};
  float distance = 0;
  float speed = 0;
  MOBMIND_FIELDS(source, direction, distance, speed)
};

struct Teleported {
  static constexpr std::string_view kName = "teleported";
  EntityId source = kNoEntity;
  Vec3 to{0};
  MOBMIND_FIELDS(source, to)
};

// The rest belong to no entity.

// From the Noise command.
struct Noise {
  static constexpr std::string_view kName = "noise";
  Vec3 at{0};
  float loudness = 0;
  EntityId source = kNoEntity;
  MOBMIND_FIELDS(at, loudness, source)
};

// From tick `start` it flies from `at` to `to`, or after `target`. In its last event, `to` is where
// it stopped. Its id is that of its attack.
struct Projectile {
  static constexpr std::string_view kName = "projectile";
  std::uint64_t id = 0;
  EntityId source = kNoEntity;
  Name skill;
  Vec3 at{0};
  Vec3 to{0};
  EntityId target = kNoEntity;
  float speed = 0;
  Tick start = 0;
  bool present = true;
  MOBMIND_FIELDS(id, source, skill, at, to, target, speed, start, present)
};

// Its shape is as in Attack, from `at`, and it moves with `target`. Its id is that of its attack.
struct Zone {
  static constexpr std::string_view kName = "zone";
  std::uint64_t id = 0;
  EntityId source = kNoEntity;
  Name skill;
  Vec3 at{0};
  float yaw = 0;
  float range = 0;
  float radius = 0;
  float angle = 0;
  float width = 0;
  EntityId target = kNoEntity;
  Tick start = 0;
  float lasts = 0;
  bool present = true;
  MOBMIND_FIELDS(id, source, skill, at, yaw, range, radius, angle, width, target, start, lasts,
                 present)
};

// This comes from the `light` command, and every few seconds while the clock runs.
struct Light {
  static constexpr std::string_view kName = "light";
  float ambient = 0;
  float hour = 0;
  MOBMIND_FIELDS(ambient, hour)
};

struct DoorChanged {
  static constexpr std::string_view kName = "door";
  std::uint64_t id = 0;
  bool open = false;
  Vec3 min{0};
  Vec3 max{0};
  // A door that is removed is also open, for clients that do not know this field.
  bool present = true;
  MOBMIND_FIELDS(id, open, min, max, present)
};

struct LampChanged {
  static constexpr std::string_view kName = "lamp";
  std::uint64_t id = 0;
  bool on = false;
  Vec3 at{0};
  float radius = 0;
  float intensity = 0;
  MOBMIND_FIELDS(id, on, at, radius, intensity)
};

struct ThingChanged {
  static constexpr std::string_view kName = "thing";
  std::uint64_t id = 0;
  std::string tag;
  Vec3 at{0};
  bool present = true;
  MOBMIND_FIELDS(id, tag, at, present)
};

struct ObstacleChanged {
  static constexpr std::string_view kName = "obstacle";
  std::uint64_t id = 0;
  Vec3 min{0};
  Vec3 max{0};
  float yaw = 0;
  bool blocks_sight = false;
  bool present = true;
  MOBMIND_FIELDS(id, min, max, yaw, blocks_sight, present)
};

struct RegionChanged {
  static constexpr std::string_view kName = "region";
  std::uint64_t id = 0;
  std::string name;
  Vec3 min{0};
  Vec3 max{0};
  bool safe = false;
  float cost = 0;
  MOBMIND_FIELDS(id, name, min, max, safe, cost)
};

}  // namespace event

using EventBody = std::variant<
    event::TargetChanged, event::TargetFound, event::TargetLost, event::MoveTarget, event::Arrived,
    event::Turned, event::Placed, event::StateChanged, event::Detected, event::Aggression,
    event::ActionDelay, event::Trigger, event::Awareness, event::RateChanged, event::Attack,
    event::Missed, event::Damaged, event::Healed, event::HealthSet, event::EffectChanged,
    event::Spawned, event::ProfileChanged, event::Died, event::Revived, event::Despawned,
    event::PlayerJoined, event::PlayerMoved, event::PlayerDied, event::PlayerLeft, event::Say,
    event::Animation, event::Sound, event::LookAt, event::Hit, event::Noise, event::DoorChanged,
    event::LampChanged, event::ThingChanged, event::ObstacleChanged, event::RegionChanged,
    event::Landed, event::Interrupted, event::ModeChanged, event::Signal, event::KnockedBack,
    event::Teleported, event::Projectile, event::Zone, event::Light>;

// In JSON, the entity's id goes under the key of this name.
MOBMIND_ENUM(Subject, world, mob, player)

struct Event {
  Event() = default;
  template <class Body>
  Event(EntityId id, Slot index, Subject kind, Body&& what)
      : entity(id), slot(index), subject(kind), body(std::forward<Body>(what)) {}

  EntityId entity = kNoEntity;
  Slot slot = kNoSlot;
  Subject subject = Subject::world;
  EventBody body;
};

}  // namespace mobmind
