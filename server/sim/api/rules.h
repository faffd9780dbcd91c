#pragma once

// What designers tune, as plain data. The initialisers are the defaults. Distances are metres,
// durations seconds and angles degrees. Indices point into the lists of the same Rules.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/name.h"
#include "core/reflect.h"
#include "geometry/level_spec.h"
#include "sim/api/conditions.h"

namespace mobmind {

MOBMIND_ENUM(MobType, enemy, ally, dummy)
MOBMIND_ENUM(RestBehaviour, guard, wander, patrol, follow)
MOBMIND_ENUM(AggressionMode, low, normal, high)
MOBMIND_ENUM(Tactic, simple, back, bite, run, ranged, seek)

MOBMIND_ENUM(EffectKind, slow, stun, root, damage, heal, modify, shield, silence, fear, hidden)
// A line that is `told` comes from a `say` command.
MOBMIND_ENUM(DialogueTrigger, noticed, lost, hurt, fleeing, death, spoken_to, told)
MOBMIND_ENUM(Clip, idle, walk, run, search, attack, hit, stunned, jump, climb, death)
MOBMIND_ENUM(Authority, server, host)
MOBMIND_ENUM(Aim, target, ground, direction)
MOBMIND_ENUM(Formation, line, column, wedge, ring)
MOBMIND_ENUM(RuleTrigger, spawn, engage, hurt, kill, death, reset, arrive, suspicious, lost, body,
             spoken_to, wipe, cleared, enter, leave, signal)

using FactionIndex = std::uint8_t;
using FactionMask = std::uint32_t;
using ArchetypeIndex = std::uint16_t;
using SkillIndex = std::uint16_t;
using EffectIndex = std::uint16_t;

inline constexpr FactionIndex kPlayerFaction = 0;
inline constexpr FactionIndex kEnemyFaction = 1;
inline constexpr FactionIndex kAllyFaction = 2;
inline constexpr FactionIndex kDummyFaction = 3;
constexpr FactionMask faction_bit(FactionIndex faction) { return FactionMask{1} << faction; }

template <class Enum>
constexpr std::uint32_t bit_of(Enum value) {
  return 1U << static_cast<unsigned>(value);
}
// An archetype's immunities are the bits of EffectKind, and this one.
inline constexpr std::uint32_t kKnockbackBit = 1U << kValueNames<EffectKind>.size();

struct ActionList;
// This is null if there are none.
using Actions = std::shared_ptr<const ActionList>;

struct Multipliers {
  float health = 1;
  float damage = 1;
  float damage_taken = 1;
  float armour = 1;
  float speed = 1;
  float sight = 1;
  float cooldown = 1;
  MOBMIND_FIELDS(health, damage, damage_taken, armour, speed, sight, cooldown)
  bool operator==(const Multipliers&) const = default;
};

struct Rule {
  // This is its `name`, or else its place in its list, as in "rule 2".
  Name name;
  std::optional<RuleTrigger> on;
  Name signal;
  // A region notices the members of these factions.
  FactionMask by = faction_bit(kPlayerFaction);
  std::optional<Seconds> every;
  std::optional<Seconds> after;
  std::optional<Condition> when;
  float chance = 1;
  Seconds cooldown;
  bool once = false;
  Actions then;

  // Such a rule fires when its condition comes to hold.
  bool is_watch() const { return !on && !every; }
};

struct Faction {
  Name name;
  // Whom its members sense and fight. It need not be mutual.
  FactionMask hostile = 0;
};

struct Effect {
  Name name;
  EffectKind kind = EffectKind::slow;
  float duration = 3;
  // For slow, the share of speed that is lost. For damage and heal, points a second.
  // For shield, the points that it absorbs.
  float strength = 0.5F;
  std::uint32_t stacks = 1;
  Multipliers multiply;
};

struct Skill {
  Name name{"attack"};
  float range = 1.5F;
  float damage = 10;
  // A mob uses a skill that heals on its most hurt friend in range, itself included.
  float heal = 0;
  Seconds windup = 0.4F;
  // From the start of one windup to the start of the next.
  Seconds cooldown = 1;
  // Above 0, it strikes a circle round its aim.
  float radius = 0;
  // Threat for each point of damage.
  float threat = 1;
  // How long it forces the victim to target its user.
  float taunt = 0;
  std::optional<EffectIndex> effect;
  // For this much of its windup, a blow allows for a target that keeps its pace.
  float leeway = 0.6F;
  bool interruptible = true;
  bool through_solids = false;
  // Unset, it is the mob's target, or its most hurt friend if the skill heals.
  std::optional<Selector> target;
  std::optional<Condition> when;
  float chance = 1;
  // It waits this long from the start of a fight.
  Seconds first;
  Aim aim = Aim::target;
  // Above 0, these make a cone or a line from the user, as long as `range`.
  float angle = 0;
  float width = 0;
  // Above 0, it flies as a projectile.
  float speed = 0;
  // Above 0, it stays as a zone.
  Seconds lasts;
  Seconds pulse = 1;
  Actions then;

  bool picks(Pool pool) const { return target && target->of == pool; }
  bool is_for_friends() const {
    return heal > 0 || picks(Pool::friends) || picks(Pool::group) || picks(Pool::summons) ||
           picks(Pool::corpses) || picks(Pool::owner);
  }
};

struct SightCone {
  float radius = 3;
  float angle = 90;
  // Unset, it is that of the main cone.
  std::optional<float> notice_time;
};

struct Sweep {
  // This is the whole width of the swing.
  float angle = 90;
  float period = 6;
};

struct SightRules {
  float radius = 3;
  float angle = 90;
  float lose_distance = 2;
  float interval = 0.2F;
  float dark = 0.3F;
  float notice_time = 0;
  float eye_height = 1.6F;
  // The obstruction mask. Unset, it is every layer that blocks sight.
  std::optional<LayerMask> blocked_by;
  // It follows its target with its eyes through a windup, a jump or a dash.
  bool tracks = true;
  // It notices whomever it bumps into.
  bool touch = true;
  std::vector<SightCone> cones;
  // With this set, noises and glimpses make it go and look, and no more.
  std::optional<float> suspicious_at;
  std::optional<Sweep> sweep;
};

struct HearingRules {
  float radius = 0;
  // The share of the distance that is left behind a wall or a closed door.
  float muffle = 0.5F;
};

// This is a tactic, and when to use it.
struct TacticRule {
  Tactic use = Tactic::simple;
  // For seek: the tag of the thing to go to.
  std::string tag;
  // A seeker that stays does not fight again while the rule holds.
  bool stay = false;
  Condition when;
};

struct ThreatRules {
  // Points lost a second.
  float decay = 0;
  // Threat for each point that someone heals one of its foes.
  float healing = 0.5F;
  // What a challenger must exceed, as a multiple of the target's threat, in and out of attack
  // range.
  float switch_near = 1.1F;
  float switch_far = 1.3F;
};

struct DialogueLine {
  DialogueTrigger on = DialogueTrigger::noticed;
  Name text;
  float weight = 1;
  // Before this mob says anything on the same trigger again.
  float cooldown = 10;
  std::optional<Condition> when;
};

struct LookAtRules {
  // Largest turns to either side, and the largest tilt of the head.
  float head = 70;
  float torso = 30;
  float pitch = 45;
};

struct Limb {
  Name name;
  // Its chance of taking a hit that names no limb, against the other limbs' weights.
  float weight = 1;
  // Multiplies damage.
  float damage = 1;
  std::optional<EffectIndex> effect;
};

struct SoundRules {
  // Loudness; 0 is silent. Footsteps are this loud at 3.5 m/s.
  float attack = 1;
  float footsteps = 0.5F;
};

struct DeathRules {
  struct Explosion {
    float radius = 3;
    float damage = 20;
  };
  struct Split {
    ArchetypeIndex archetype = 0;
    std::uint32_t count = 2;
    bool keeps_threat = true;
  };
  std::optional<Explosion> explode;
  std::optional<Split> split;
  // How long the body stays before it is despawned.
  float corpse_time = 10;
};

// These say how a fight ends.
struct ResetRules {
  bool heal = true;
  bool immune = true;
  bool together = true;
  bool avoids_threat = true;
  // After so long without a way home it is put there. At 0 it never is.
  float stranded = 10;
};

struct Archetype {
  Name name;
  MobType type = MobType::enemy;
  // Unset, it is the faction named like its type.
  std::optional<FactionIndex> faction;
  // The target mask. Unset, it is whatever its faction is hostile to.
  std::optional<FactionMask> targets;
  // Empty, it is the archetype's name.
  Name pack;

  float health = 100;
  float armour = 0;
  float hit_reaction = 0.2F;

  // Unset, it is the level's agent_radius.
  std::optional<float> radius;
  float speed = 3.5F;
  // Unset, it is `speed`.
  std::optional<float> walk_speed;
  float turn_rate = 720;
  // Unset, it is Rules::movement.
  std::optional<Authority> moved_by;
  // It crosses these layers though others cannot, and ordinary ground too if it `walks`.
  std::optional<LayerMask> moves_on;
  bool walks = true;
  // Clients see it this far above its ground.
  float hover = 0;

  RestBehaviour behaviour = RestBehaviour::guard;
  float wander_radius = 8;
  // The mean pause between two strolls.
  float wander_pause = 3;
  float follow_distance = 2;
  bool keeps_up = true;
  bool defends_leader = true;
  // It keeps clear of other bodies, and they of it.
  bool solid = true;

  AggressionMode aggression_mode = AggressionMode::normal;
  // The first rule that holds decides; with none, `tactic` does.
  std::vector<TacticRule> tactics;
  Tactic tactic = Tactic::simple;
  float tactic_hold = 1;
  // For back: how far behind the target it aims, and how far round it must be to strike.
  float back_distance = 2;
  float back_angle = 60;
  float bite_angle = 60;
  float run_distance = 5;
  // The band for ranged. Unset, they are 0.5 and 0.9 of the range of its best skill.
  std::optional<float> ranged_min;
  std::optional<float> ranged_max;
  // The share of full health below which it flees.
  float flee_health = 0;

  float memory = 5;
  float leash = 40;
  // How long it goes without a path to its target before it gives up.
  float patience = 5;
  float call_radius = 0;
  bool calls_through_walls = false;
  // It runs on for so many seconds of a vanished target's course.
  float pursuit = 2;
  ResetRules reset;
  float pack_radius = 8;
  ThreatRules threat;

  SightRules sight;
  HearingRules hearing;

  Skill attack;
  // Tried in order, before `attack`.
  std::vector<SkillIndex> skills;

  std::vector<DialogueLine> dialogue;
  // Its own names for the clips, indexed by Clip. Missing or empty ones keep the Clip's name.
  std::vector<Name> clips;
  LookAtRules look_at;
  // With none, every hit lands on "body".
  std::vector<Limb> limbs;
  SoundRules sound;
  DeathRules death;
  // These are bits of EffectKind, and kKnockbackBit.
  std::uint32_t immune = 0;
  bool hidden = false;
  bool opens_doors = false;
  float search_radius = 8;
  std::vector<Rule> rules;
  // A mode is an archetype of its own that keeps the name, and stands after all that are no modes.
  Name mode;
  // A mob starts in this mode, and a reset brings it back there.
  Name first_mode;
};

struct PlayerRules {
  float view_radius = 30;
  float eye_height = 1.6F;
  float crouch_eye_height = 1;
  // The loudness of footsteps at 3.5 m/s, standing and crouching.
  float footsteps = 1;
  float crouch_footsteps = 0.3F;
  // At 0, any number of mobs attack one player at once.
  std::uint32_t max_attackers = 0;
};

struct Group {
  Name name;
  std::optional<Formation> formation;
  float spacing = 1.5F;
  std::vector<Rule> rules;
};

struct RegionRules {
  Name name;
  std::vector<Rule> rules;
};

// Everything that a reload may change while a world runs.
struct Rules {
  // The four built-in factions always come first.
  std::vector<Faction> factions{
      {Name("player"), faction_bit(kEnemyFaction)},
      {Name("enemy"), faction_bit(kPlayerFaction) | faction_bit(kAllyFaction)},
      {Name("ally"), faction_bit(kEnemyFaction)},
      {Name("dummy"), 0}};
  std::vector<Archetype> archetypes;
  std::vector<Skill> skills;
  std::vector<Effect> effects;
  PlayerRules players;
  Authority combat = Authority::server;
  Authority movement = Authority::server;
  std::vector<Group> groups;
  std::vector<RegionRules> regions;
  // These belong to the world itself.
  std::vector<Rule> rules;
};

}  // namespace mobmind
