#pragma once

// Rules turn triggers, timers and conditions into sequences of actions, and an action is a command.
// A mob judges its own timers and conditions as it thinks, so one with no rule due costs nothing.

#include <span>
#include <string>
#include <vector>

#include "sim/api/views.h"
#include "sim/conditions/conditions.h"

namespace mobmind {

// A rulebook is one list of rules with its state, as one mob, group, region or world has it.
struct Rulebook {
  std::span<const Rule> rules;
  std::vector<RuleState>& states;
  Viewpoint view;
  Author author = Author::mob;
  // This names the group or the region.
  Name owner;
  bool in_fight = false;
  // The sequences that it starts go here.
  std::vector<Sequence>& started;
};

// rules.cpp

void answer_trigger(const Rulebook& book, RuleTrigger on, Name signal = {});
// This runs the timers and the rules that wait for a condition, and returns when it is next needed.
Tick poll_rules(const Rulebook& book);
// Spent rules may fire again, and those that choose a mode by the world's state choose afresh.
void rearm_rules(std::span<const Rule> rules, std::vector<RuleState>& states);
Rulebook rulebook_of(Mob& mob, Handle cause = {});
void poll_rules(Mob& mob);
// This says in words what keeps the rule from firing now.
std::string why_not_fired(const Viewpoint& view, const Rule& rule, const RuleState* state);

// actions.cpp

// This runs actions until one must wait, and returns the work that they took.
std::size_t run_sequence(WorldState& world, Sequence sequence);

// groups.cpp

// A group speaks and judges through its first member who fights, or else its first who lives.
Viewpoint viewpoint_of(const WorldState& world, const RuleHolder& group, Handle cause = {});
// A member has engaged, died or been reset.
void tell_group(WorldState& world, RuleHolder& group, const Happening& happening);
// This finds out whether the group is cleared, or has no foe left.
void judge_group(WorldState& world, RuleHolder& group, Handle cause = {});

// holders.cpp

Viewpoint viewpoint_of(const WorldState& world, Author author, const RuleHolder* holder,
                       Handle cause);
// The rules of a group, a region or the world answer a trigger.
void tell_holder(WorldState& world, Author author, RuleHolder& holder, RuleTrigger on, Handle cause,
                 Name signal = {});
void poll_holders(WorldState& world);
void watch_regions(WorldState& world);

// phase.cpp

// This answers all that has happened, and runs what is due, for as long as the budget lasts.
void run_rules(WorldState& world);

}  // namespace mobmind
