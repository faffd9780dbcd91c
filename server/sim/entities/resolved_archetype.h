#pragma once

#include <array>
#include <cmath>

#include "core/ids.h"
#include "sim/api/setup.h"

namespace mobmind {

// Without std::ceil, which is a function call on the oldest x86-64.
inline Tick round_up(double ticks) {
  const auto whole = static_cast<std::int64_t>(ticks);
  return static_cast<Tick>(whole + (ticks > static_cast<double>(whole) ? 1 : 0));
}

// Rounded up, so that no timer ends early, except by the error of a decimal that is a whole count.
inline Tick to_ticks(float seconds, int tick_rate) {
  return round_up(static_cast<double>(seconds) * tick_rate * (1 - 1e-6));
}

// The cosine that a direction must exceed to lie less than half of `angle` from a facing.
float cone_cosine(float angle);

// An archetype as one world uses it: defaults settled, seconds in ticks and angles as cosines.
// What every look needs comes first.
struct ResolvedArchetype {
  ResolvedArchetype(const Archetype& archetype, const Rules& rules, const Level& level,
                    int tick_rate);

  const Archetype* rules;
  bool senses = true;
  bool has_own_targets = false;
  FactionMask own_targets = 0;
  float sight_radius = 0;
  float sight_cosine = 0;
  float eye_height = 0;
  LayerMask blocked_by = 0;
  // The largest sense range, and the same in grid cells.
  float sense_range = 0;
  int sense_cells = 0;
  Tick look_ticks = 1;
  bool notices_gradually = false;
  // It has several cones or a sweep. With cones, the radius and the cosine above enclose them all.
  bool has_special_sight = false;

  const NavMesh* navmesh;
  FactionIndex faction = kEnemyFaction;
  Name pack;
  float radius = 0;
  // Ranges grow by this much, which is how far it is wider than a player.
  float girth = 0;
  float walk_speed = 0;
  float hover = 0;
  bool moved_by_host = false;
  Tick memory_ticks = 0;
  // It turns its body once its target is this far off, and strikes only within the second.
  float turn_cosine = 0;
  float strike_cosine = 0;
  float back_cosine = 0;
  float bite_cosine = 0;
  // This is the skill whose range it keeps to, and by which it judges whether it needs a path.
  const Skill* best_skill;
  float ranged_min = 0;
  float ranged_max = 0;
  struct Cone {
    float radius;
    float cosine;
    float notice_time;
  };
  // The main cone is the first, and the list is empty if that is the only one.
  std::vector<Cone> cones;
  // Awareness fades over the longest of its notice times.
  float fade_time = 0;

  // These are the bits of the RuleTriggers that it must hear of.
  std::uint32_t triggers = 0;
  // It has a rule with a timer, or one that waits for its condition.
  bool polls_rules = false;
  bool watches_counters = false;
  bool has_peaceful_skills = false;
  bool looks_for_corpses = false;

  std::array<Name, kValueNames<Clip>.size()> clips;
};

inline bool is_in_front(const ResolvedArchetype& kind, Vec2 forward, Vec2 toward) {
  return glm::dot(unit_or(toward, forward), forward) > kind.strike_cosine;
}

// A mob uses such a skill outside a fight too.
inline bool is_peaceful(const Skill& skill) {
  if (skill.when && skill.when->state) return skill.when->state != MobState::combat;
  return skill.first.most == 0 && (skill.heal > 0 || skill.picks(Pool::corpses));
}

}  // namespace mobmind
