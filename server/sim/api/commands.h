#pragma once

// Everything that can change a world from outside. kName is the `do` of a world file's script and
// the fields are its keys; kRequired lists those that a script must give.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/ids.h"
#include "core/math.h"
#include "core/reflect.h"
#include "sim/api/rules.h"
#include "sim/api/setup.h"

namespace mobmind {

MOBMIND_ENUM(Stance, standing, crouching)

namespace command {

// Adds a player, or moves it there at once. What is unset stays as it was.
struct Player {
  static constexpr std::string_view kName = "player", kRequired = "id, at";
  EntityId id = kNoEntity;
  Vec3 at{0};
  std::optional<float> yaw;
  // Makes footsteps for a second, or until the next update. The server does not extrapolate.
  Vec3 velocity{0};
  std::optional<Stance> stance;
  // From 0 to 1, in place of ambient light and lamps; -1 goes back to those.
  std::optional<float> light;
  // A player who is never given health is still hit, and never dies.
  std::optional<float> health;
  std::optional<float> armour;
  std::optional<float> view_radius;
  std::optional<float> max_health;
  // No client that follows another player is told of a hidden one. Mobs still sense it.
  std::optional<bool> hidden;
  MOBMIND_FIELDS(id, at, yaw, velocity, stance, light, health, armour, view_radius, max_health,
                 hidden)
};

// All of them or none.
struct Players {
  static constexpr std::string_view kName = "players", kRequired = "players";
  std::vector<Player> players;
  // The runtime takes bad entries out before the world sees them.
  bool each_alone = false;
  MOBMIND_FIELDS(players, each_alone)
};

// Walks a player in a straight line, facing the way it goes.
struct Walk {
  static constexpr std::string_view kName = "walk", kRequired = "id, to";
  EntityId id = kNoEntity;
  Vec3 to{0};
  float speed = 3.5F;
  MOBMIND_FIELDS(id, to, speed)
};

// Removes a player or despawns a mob.
struct Remove {
  static constexpr std::string_view kName = "remove", kRequired = "id";
  EntityId id = kNoEntity;
  MOBMIND_FIELDS(id)
};

struct Spawn {
  static constexpr std::string_view kName = "spawn", kRequired = "archetype";
  // 0 lets the server choose; the result holds the id.
  EntityId id = kNoEntity;
  std::string archetype;
  Vec3 at{0};
  float yaw = 0;
  Route route;
  EntityId leader = kNoEntity;
  std::optional<float> health;
  std::uint32_t count = 1;
  // Unless this is empty, it decides each mob's archetype in place of `archetype`.
  std::vector<WeightedArchetype> weights;
  // A region, a tag, "owner" or "anywhere" stands in for `at`.
  std::string place;
  std::string group;
  // The mobs of an owner that is a mob are its summons.
  EntityId owner = kNoEntity;
  Multipliers multiply;
  std::string label;
  std::vector<EntityId> visible_to;
  MOBMIND_FIELDS(id, archetype, at, yaw, route, leader, health, count, weights, place, group, owner,
                 multiply, label, visible_to)
};

struct Damage {
  static constexpr std::string_view kName = "damage", kRequired = "target, amount";
  EntityId target = kNoEntity;
  // 0, or someone who has left, makes no threat.
  EntityId source = kNoEntity;
  // Before armour.
  float amount = 0;
  // Empty picks one by weight.
  std::string limb;
  MOBMIND_FIELDS(target, source, amount, limb)
};

struct Heal {
  static constexpr std::string_view kName = "heal", kRequired = "target, amount";
  EntityId target = kNoEntity;
  EntityId source = kNoEntity;
  float amount = 0;
  MOBMIND_FIELDS(target, source, amount)
};

// A health of 0 kills.
struct SetHealth {
  static constexpr std::string_view kName = "set_health", kRequired = "target, health";
  EntityId target = kNoEntity;
  float health = 0;
  std::optional<float> max_health;
  MOBMIND_FIELDS(target, health, max_health)
};

// How a host reports a death where combat is its own: there, damage alone never kills.
struct Kill {
  static constexpr std::string_view kName = "kill", kRequired = "target";
  EntityId target = kNoEntity;
  EntityId source = kNoEntity;
  MOBMIND_FIELDS(target, source)
};

// A dead player, or a mob whose body is still there.
struct Revive {
  static constexpr std::string_view kName = "revive", kRequired = "target";
  EntityId target = kNoEntity;
  // Unset is full health.
  std::optional<float> health;
  MOBMIND_FIELDS(target, health)
};

// A player or mob uses any skill of the world. Range, line of sight and cooldown apply.
struct UseSkill {
  static constexpr std::string_view kName = "skill", kRequired = "source, skill";
  EntityId source = kNoEntity;
  std::string skill;
  EntityId target = kNoEntity;
  // This is a point to aim at, in place of a target.
  std::optional<Vec3> at;
  MOBMIND_FIELDS(source, skill, target, at)
};

struct ApplyEffect {
  static constexpr std::string_view kName = "effect", kRequired = "target, effect";
  EntityId target = kNoEntity;
  EntityId source = kNoEntity;
  std::string effect;
  // Unset is the effect's own; 0 ends it.
  std::optional<float> duration;
  MOBMIND_FIELDS(target, source, effect, duration)
};

struct Taunt {
  static constexpr std::string_view kName = "taunt", kRequired = "mob, source";
  EntityId mob = kNoEntity;
  EntityId source = kNoEntity;
  float duration = 3;
  MOBMIND_FIELDS(mob, source, duration)
};

struct Noise {
  static constexpr std::string_view kName = "noise", kRequired = "at";
  Vec3 at{0};
  float loudness = 1;
  EntityId source = kNoEntity;
  MOBMIND_FIELDS(at, loudness, source)
};

struct Speak {
  static constexpr std::string_view kName = "speak", kRequired = "mob";
  EntityId mob = kNoEntity;
  EntityId source = kNoEntity;
  MOBMIND_FIELDS(mob, source)
};

// Opens or closes a door. With `min` and `max` it also adds the door, or moves it.
struct SetDoor {
  static constexpr std::string_view kName = "door", kRequired = "id, open";
  std::uint64_t id = 0;
  bool open = false;
  std::optional<Vec3> min;
  std::optional<Vec3> max;
  MOBMIND_FIELDS(id, open, min, max)
};

struct RemoveDoor {
  static constexpr std::string_view kName = "remove_door", kRequired = "id";
  std::uint64_t id = 0;
  MOBMIND_FIELDS(id)
};

// Adds an obstacle, or replaces the one with this id.
struct SetObstacle {
  static constexpr std::string_view kName = "obstacle", kRequired = "id, min, max";
  std::uint64_t id = 0;
  Vec3 min{0};
  Vec3 max{0};
  float yaw = 0;
  bool blocks_sight = true;
  MOBMIND_FIELDS(id, min, max, yaw, blocks_sight)
};

struct RemoveObstacle {
  static constexpr std::string_view kName = "remove_obstacle", kRequired = "id";
  std::uint64_t id = 0;
  MOBMIND_FIELDS(id)
};

// Changes a region, or adds one if `min` and `max` are given. What is unset stays as it was.
struct SetRegion {
  static constexpr std::string_view kName = "region", kRequired = "name";
  std::string name;
  std::optional<Vec3> min;
  std::optional<Vec3> max;
  std::optional<bool> safe;
  std::optional<float> cost;
  MOBMIND_FIELDS(name, min, max, safe, cost)
};

// Changes a lamp, or adds one if `at` is given.
struct SetLamp {
  static constexpr std::string_view kName = "lamp", kRequired = "id";
  std::uint64_t id = 0;
  std::optional<bool> on;
  std::optional<Vec3> at;
  std::optional<float> radius;
  std::optional<float> intensity;
  MOBMIND_FIELDS(id, on, at, radius, intensity)
};

// Adds or replaces a tagged thing.
struct SetThing {
  static constexpr std::string_view kName = "thing", kRequired = "id, tag, at";
  std::uint64_t id = 0;
  std::string tag;
  Vec3 at{0};
  std::string effect;
  MOBMIND_FIELDS(id, tag, at, effect)
};

struct RemoveThing {
  static constexpr std::string_view kName = "remove_thing", kRequired = "id";
  std::uint64_t id = 0;
  MOBMIND_FIELDS(id)
};

struct SetFaction {
  static constexpr std::string_view kName = "faction", kRequired = "id, faction";
  EntityId id = kNoEntity;
  std::string faction;
  MOBMIND_FIELDS(id, faction)
};

// Nobody senses, targets or strikes an untargetable entity: for loading screens.
struct SetUntargetable {
  static constexpr std::string_view kName = "untargetable", kRequired = "id";
  EntityId id = kNoEntity;
  bool value = true;
  MOBMIND_FIELDS(id, value)
};

struct Teleport {
  static constexpr std::string_view kName = "teleport", kRequired = "mob, to";
  EntityId mob = kNoEntity;
  Vec3 to{0};
  std::optional<float> yaw;
  // Whether its home moves too.
  bool home = false;
  MOBMIND_FIELDS(mob, to, yaw, home)
};

// Pushes a mob along the ground, as far as the first wall.
struct Knockback {
  static constexpr std::string_view kName = "knockback", kRequired = "mob, direction, distance";
  EntityId mob = kNoEntity;
  Vec3 direction{0};
  float distance = 0;
  float speed = 12;
  MOBMIND_FIELDS(mob, direction, distance, speed)
};

// The next four take a mob over until Release. It still senses and reports targets.
struct OrderMove {
  static constexpr std::string_view kName = "move", kRequired = "mob, to";
  EntityId mob = kNoEntity;
  Vec3 to{0};
  // Unset is the mob's `speed`.
  std::optional<float> speed;
  MOBMIND_FIELDS(mob, to, speed)
};

// Also ends when the leader leaves.
struct OrderFollow {
  static constexpr std::string_view kName = "follow", kRequired = "mob, leader";
  EntityId mob = kNoEntity;
  EntityId leader = kNoEntity;
  MOBMIND_FIELDS(mob, leader)
};

// Also ends when the target dies or leaves.
struct OrderAttack {
  static constexpr std::string_view kName = "attack", kRequired = "mob, target";
  EntityId mob = kNoEntity;
  EntityId target = kNoEntity;
  MOBMIND_FIELDS(mob, target)
};

// To the nearest thing with the tag, by path.
struct OrderSeek {
  static constexpr std::string_view kName = "seek", kRequired = "mob, tag";
  EntityId mob = kNoEntity;
  std::string tag;
  MOBMIND_FIELDS(mob, tag)
};

struct Release {
  static constexpr std::string_view kName = "release", kRequired = "mob";
  EntityId mob = kNoEntity;
  MOBMIND_FIELDS(mob)
};

struct SetRate {
  static constexpr std::string_view kName = "rate", kRequired = "mob, interval";
  EntityId mob = kNoEntity;
  // Seconds between looks; 0 gives the choice back to the server.
  float interval = 0;
  MOBMIND_FIELDS(mob, interval)
};

struct Recalculate {
  static constexpr std::string_view kName = "recalculate", kRequired = "mob";
  EntityId mob = kNoEntity;
  MOBMIND_FIELDS(mob)
};

struct MobPosition {
  EntityId mob = kNoEntity;
  Vec3 at{0};
  std::optional<float> yaw;
  MOBMIND_FIELDS(mob, at, yaw)
};

// Where the mobs that the host moves are now. Mobs that have died or gone are passed over.
struct Report {
  static constexpr std::string_view kName = "report", kRequired = "mobs";
  std::vector<MobPosition> mobs;
  MOBMIND_FIELDS(mobs)
};

// The mob uses the skill as soon as it can, whatever its cooldown.
struct Cast {
  static constexpr std::string_view kName = "cast", kRequired = "mob, skill";
  EntityId mob = kNoEntity;
  std::string skill;
  // At 0, the skill chooses.
  EntityId target = kNoEntity;
  MOBMIND_FIELDS(mob, skill, target)
};

struct SetMode {
  static constexpr std::string_view kName = "mode", kRequired = "mob, mode";
  EntityId mob = kNoEntity;
  // The empty name is the archetype itself.
  std::string mode;
  MOBMIND_FIELDS(mob, mode)
};

struct SayText {
  static constexpr std::string_view kName = "say", kRequired = "mob, text";
  EntityId mob = kNoEntity;
  std::string text;
  EntityId target = kNoEntity;
  MOBMIND_FIELDS(mob, text, target)
};

// This is a charge or a leap along the ground, to a target or to a point.
struct Dash {
  static constexpr std::string_view kName = "dash", kRequired = "mob";
  EntityId mob = kNoEntity;
  EntityId target = kNoEntity;
  std::optional<Vec3> to;
  float speed = 12;
  MOBMIND_FIELDS(mob, target, to, speed)
};

struct Flee {
  static constexpr std::string_view kName = "flee", kRequired = "mob";
  EntityId mob = kNoEntity;
  std::optional<float> duration;
  // This is empty, or "friends" to fetch help.
  std::string to;
  MOBMIND_FIELDS(mob, duration, to)
};

struct CallPack {
  static constexpr std::string_view kName = "call", kRequired = "mob";
  EntityId mob = kNoEntity;
  std::optional<float> radius;
  MOBMIND_FIELDS(mob, radius)
};

struct ChangeThreat {
  static constexpr std::string_view kName = "threat", kRequired = "mob";
  EntityId mob = kNoEntity;
  // At 0 it adds to the mob's target, or multiplies everyone's threat.
  EntityId target = kNoEntity;
  float add = 0;
  float multiply = 1;
  MOBMIND_FIELDS(mob, target, add, multiply)
};

// Rules hear it in the next tick: those of the group, or without one all of the world.
struct SendSignal {
  static constexpr std::string_view kName = "signal", kRequired = "signal";
  std::string signal;
  EntityId source = kNoEntity;
  std::string group;
  MOBMIND_FIELDS(signal, source, group)
};

// With neither `add` nor `set`, it adds 1.
struct Count {
  static constexpr std::string_view kName = "count", kRequired = "counter";
  std::string counter;
  std::optional<std::int32_t> add;
  std::optional<std::int32_t> set;
  MOBMIND_FIELDS(counter, add, set)
};

// This changes a spawner, or adds one if it names an archetype. What is unset stays as it was.
struct SetSpawner {
  static constexpr std::string_view kName = "spawner", kRequired = "name";
  std::string name;
  std::optional<bool> on;
  std::optional<std::uint32_t> count;
  std::string archetype;
  std::vector<WeightedArchetype> weights;
  std::optional<Vec3> at;
  std::optional<float> radius;
  std::optional<float> respawn;
  std::optional<float> away_from_players;
  std::optional<float> grace;
  Route route;
  EntityId leader = kNoEntity;
  std::string group;
  EntityId owner = kNoEntity;
  std::optional<Multipliers> multiply;
  std::optional<bool> connected;
  std::optional<bool> replaces_removed;
  std::string label;
  std::vector<EntityId> visible_to;
  MOBMIND_FIELDS(name, on, count, archetype, weights, at, radius, respawn, away_from_players, grace,
                 route, leader, group, owner, multiply, connected, replaces_removed, label,
                 visible_to)
};

struct SetLight {
  static constexpr std::string_view kName = "light", kRequired = "ambient";
  // At -1, the world file decides again.
  float ambient = 1;
  MOBMIND_FIELDS(ambient)
};

// This ends the mob's fight, and sends it home.
struct Reset {
  static constexpr std::string_view kName = "reset", kRequired = "mob";
  EntityId mob = kNoEntity;
  MOBMIND_FIELDS(mob)
};

// This replaces the multipliers of an earlier Stats, and multiplies with all others.
struct SetStats {
  static constexpr std::string_view kName = "stats", kRequired = "mob, multiply";
  EntityId mob = kNoEntity;
  Multipliers multiply;
  MOBMIND_FIELDS(mob, multiply)
};

inline constexpr std::uint32_t kMaxOverload = 3;

// From the runtime, never from a host. Level 1 halves the rate of mobs that no player can see,
// level 2 slows those that one can, and level 3 slows fights.
struct SetOverload {
  static constexpr std::string_view kName = "overload", kRequired = "level";
  std::uint32_t level = 0;
  MOBMIND_FIELDS(level)
};

// From the runtime, never from a host or a script: a mob arrives from another world.
struct Admit {
  static constexpr std::string_view kName = "admit";
  // The bytes of World::pack_mob.
  std::string mob;
  // 0 lets the server choose. A mob that comes back may take the server's id that it had.
  EntityId id = kNoEntity;
  Vec3 at{0};
  std::optional<float> yaw;
  // The mob is back in the world that it left, where its home, route, order and spawner still hold.
  bool returns = false;
  MOBMIND_FIELDS(mob, id, at, yaw, returns)
};

// From the runtime, never from a host or a script. Mobs keep their archetype and faction by name;
// it is refused if one that is in use has gone.
struct ReloadRules {
  static constexpr std::string_view kName = "reload";
  std::shared_ptr<const Rules> rules;
};

}  // namespace command

using Command = std::variant<
    command::Player, command::Players, command::Walk, command::Remove, command::Spawn,
    command::Damage, command::Heal, command::SetHealth, command::Kill, command::Revive,
    command::UseSkill, command::ApplyEffect, command::Taunt, command::Noise, command::Speak,
    command::SetDoor, command::SetLamp, command::SetThing, command::RemoveThing,
    command::SetFaction, command::SetUntargetable, command::Teleport, command::Knockback,
    command::OrderMove, command::OrderFollow, command::OrderAttack, command::OrderSeek,
    command::Release, command::SetRate, command::Recalculate, command::Report, command::SetOverload,
    command::ReloadRules, command::Admit, command::RemoveDoor, command::SetObstacle,
    command::RemoveObstacle, command::SetRegion, command::Cast, command::SetMode, command::SayText,
    command::Dash, command::Flee, command::CallPack, command::ChangeThreat, command::SendSignal,
    command::Count, command::SetSpawner, command::SetLight, command::Reset, command::SetStats>;

MOBMIND_ENUM(Refusal, none, bad_value, unknown_id, duplicate_id, unknown_name, wrong_kind,
             off_navmesh, limit, dead, out_of_range, not_ready)

// A refused command has changed nothing.
struct CommandResult {
  Refusal refusal = Refusal::none;
  // Names the command and the field, as in `damage.amount: must be from 0 to 1e+12`.
  std::string message;
  // The mob that a Spawn or an Admit made.
  EntityId id = kNoEntity;
  // The command's field that is at fault, as in `amount`. The message names it too.
  std::string field;
};

// The checks that need no world: finite numbers within their limits, valid text, allowed ids.
// World::step makes them too.
CommandResult check_values(const Command& command);

}  // namespace mobmind
