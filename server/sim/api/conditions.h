#pragma once

// Conditions and selectors are the words in which tactics, skills and rules say when and whom.
// They hold names and no indices, so one that is under way outlasts a reload.

#include <cstdint>
#include <optional>
#include <string>

#include "core/ids.h"
#include "core/random.h"
#include "core/reflect.h"

namespace mobmind {

MOBMIND_ENUM(MobState, idle, patrol, follow, search, combat, flee, return_, dead)
MOBMIND_ENUM(TargetFacing, any, toward, away)

// This is a time that is either fixed, or chosen afresh from a range each time that it is used.
struct Seconds {
  Seconds(float fixed = 0) : least(fixed), most(fixed) {}  // NOLINT(google-explicit-constructor)
  Seconds(float from, float to) : least(from), most(to) {}
  float least;
  float most;
  MOBMIND_FIELDS(least, most)

  float pick(Random& random) const { return least == most ? least : random.between(least, most); }
};

struct CounterRange {
  std::string name;
  std::optional<std::int32_t> at_least;
  std::optional<std::int32_t> at_most;
  MOBMIND_FIELDS(name, at_least, at_most)
};

// It runs past midnight if `from` is the later hour.
struct HourRange {
  float from = 0;
  float to = 24;
  MOBMIND_FIELDS(from, to)
};

// Every part that is set must hold. Healths are shares of full health, from 0 to 1.
struct Condition {
  // These are about the mob itself, or about a selector's candidate.
  std::optional<float> health_below;
  std::optional<float> health_above;
  std::optional<MobState> state;
  std::optional<std::string> mode;
  std::string has_effect;
  std::string lacks_effect;
  std::optional<std::uint32_t> summons_at_most;
  std::optional<std::uint32_t> foes_at_least;
  // These four count the living within Archetype::pack_radius.
  std::optional<std::uint32_t> packmates_at_least;
  std::optional<std::uint32_t> packmates_at_most;
  std::optional<std::uint32_t> players_at_least;
  std::optional<std::uint32_t> players_at_most;

  // These are about its target.
  std::optional<float> distance_below;
  std::optional<float> distance_above;
  TargetFacing target_facing = TargetFacing::any;
  std::optional<float> target_health_below;
  std::string target_has_effect;
  std::string target_lacks_effect;
  std::optional<bool> target_casting;
  std::optional<bool> target_unreachable;

  // These are about the world.
  std::optional<CounterRange> counter;
  std::optional<HourRange> hours;

  MOBMIND_FIELDS(health_below, health_above, state, mode, has_effect, lacks_effect, summons_at_most,
                 foes_at_least, packmates_at_least, packmates_at_most, players_at_least,
                 players_at_most, distance_below, distance_above, target_facing,
                 target_health_below, target_has_effect, target_lacks_effect, target_casting,
                 target_unreachable, counter, hours)

  bool is_about_health() const { return health_below || health_above; }
};

// The first four name one entity each.
MOBMIND_ENUM(Pool, self, target, cause, owner, foes, friends, group, summons, corpses, players)
MOBMIND_ENUM(Pick, nearest, farthest, random, weakest, threat, all)
MOBMIND_ENUM(Except, target, self)

struct Selector {
  Pool of = Pool::target;
  Pick pick = Pick::nearest;
  std::uint32_t count = 1;
  std::optional<float> within;
  std::optional<Except> except;
  std::optional<Condition> when;
  MOBMIND_FIELDS(of, pick, count, within, except, when)
};

}  // namespace mobmind
