#pragma once

// This is the portable state of rules: what has fired, what is waiting, and what the world has
// counted. With it, a fight that an upgrade interrupts goes on in its phase.

#include <optional>
#include <string>
#include <vector>

#include "sim/api/actions.h"
#include "sim/entities/state.h"

namespace mobmind::saved {

struct RuleProgress {
  std::string rule;
  std::optional<float> next_beat;
  float ready_in = 0;
  std::optional<float> fired_ago;
  bool is_spent = false;
  bool was_holding = false;
  MOBMIND_FIELDS(rule, next_beat, ready_in, fired_ago, is_spent, was_holding)
};

struct Role {
  std::string group;
  EntityId owner = kNoEntity;
  bool is_summon = false;
  std::uint8_t summonings = 0;
  Multipliers own;
  Multipliers set_by_command;
  std::vector<EntityId> bodies_found;
  std::optional<float> fought_for;
  std::vector<RuleProgress> rules;
  MOBMIND_FIELDS(group, owner, is_summon, summonings, own, set_by_command, bodies_found, fought_for,
                 rules)
};

struct Holder {
  Author author = Author::world;
  std::string name;
  std::vector<RuleProgress> rules;
  bool in_fight = false;
  bool was_cleared = false;
  std::vector<EntityId> occupants;
  MOBMIND_FIELDS(author, name, rules, in_fight, was_cleared, occupants)
};

struct WaitingActions {
  float left = 0;
  // This is an index into Encounter::action_lists.
  std::uint32_t list = 0;
  std::uint32_t next = 0;
  Author author = Author::mob;
  std::string name;
  std::string owner;
  EntityId self = kNoEntity;
  EntityId cause = kNoEntity;
  EntityId target = kNoEntity;
  Vec3 at{0};
  std::vector<EntityId> struck;
  bool ends_with_fight = false;
  bool ends_with_life = false;
  MOBMIND_FIELDS(left, list, next, author, name, owner, self, cause, target, at, struck,
                 ends_with_fight, ends_with_life)
};

struct StopActions {
  std::uint32_t route = 0;
  std::uint32_t stop = 0;
  std::uint32_t list = 0;
  MOBMIND_FIELDS(route, stop, list)
};

struct Encounter {
  std::vector<ActionList> action_lists;
  std::vector<WaitingActions> waiting;
  std::vector<StopActions> stops;
  std::vector<Holder> holders;
  std::vector<command::Count> counters;
  std::vector<command::SendSignal> signals;
  std::optional<float> light;
  MOBMIND_FIELDS(action_lists, waiting, stops, holders, counters, signals, light)
};

// Most mobs have none.
std::optional<Role> capture_role(const WorldState& world, Slot slot);
Traits traits_of(const WorldState& world, const Role& role);
void resume_role(WorldState& world, Slot slot, const Role& role);

Encounter capture_encounter(const WorldState& world, const std::vector<Route>& routes);
// This gives the stops their actions back. It throws InputError if an index leads nowhere.
void attach_stop_actions(const Encounter& encounter, std::vector<Route>& routes);
// Everyone that it may name must be in the world.
void resume_encounter(WorldState& world, const Encounter& encounter);
// This is the command that would make the spawner as it is now.
command::SetSpawner settings_of(const WorldState& world, const mobmind::Spawner& spawner);

}  // namespace mobmind::saved
