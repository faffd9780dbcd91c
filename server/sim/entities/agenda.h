#pragma once

// The agenda is all that rules have yet to answer or to do. The blocks only add to it, and
// reactions/ works it off once in each tick, under a budget.

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "sim/api/commands.h"
#include "sim/entities/body.h"
#include "sim/entities/fwd.h"

namespace mobmind {

struct RuleState {
  Name rule;
  // Its repeating timer runs out then. It is in ticks with their fraction, and below 0 when
  // stopped.
  double next_beat = -1;
  Tick ready = 0;
  Tick last_fired = kNever;
  // Each try draws other random numbers, also within one tick.
  std::uint32_t tries = 0;
  bool is_spent = false;
  // Its condition held when it was last looked at.
  bool was_holding = false;
  // Since it last fired, this action of it was refused, counted from 1.
  std::uint16_t refused_action = 0;
  Refusal refusal = Refusal::none;
};
MOBMIND_SAVED(RuleState, rule, next_beat, ready, last_fired, tries, is_spent, was_holding,
              refused_action, refusal)

// Something has happened to a mob that its rules, or those of its group, may answer.
struct Happening {
  Handle mob;
  RuleTrigger on = RuleTrigger::spawn;
  Handle cause;
  Name signal;
};
MOBMIND_SAVED(Happening, mob, on, cause, signal)

MOBMIND_ENUM(Author, mob, skill, group, region, world)

// A sequence is a list of actions that waits or runs, with whom it is about.
struct Sequence {
  Tick due = 0;
  std::uint64_t number = 0;
  Actions actions;
  std::uint32_t next = 0;
  Author author = Author::mob;
  // These name the rule or the skill, and the group or the region.
  Name name;
  Name owner;
  Handle self;
  Handle cause;
  // A skill was used on this one, landed here, and struck these.
  Handle target;
  Vec3 at{0};
  std::vector<Handle> struck;
  bool ends_with_fight = false;
  bool ends_with_life = false;
};
MOBMIND_SAVED(Sequence, due, number, actions, next, author, name, owner, self, cause, target, at,
              struck, ends_with_fight, ends_with_life)

struct SentSignal {
  Name signal;
  Name group;
  Handle source;
  Tick sent = 0;
};
MOBMIND_SAVED(SentSignal, signal, group, source, sent)

// This is the state of the rules of a group, a region or the world.
struct RuleHolder {
  Name name;
  std::vector<RuleState> states;
  Tick next_poll = 0;
  // A group's sequences with lower numbers than this were cancelled by the end of a fight.
  std::uint64_t fight_ended = 0;
  bool in_fight = false;
  // These were inside a region when it last looked, in slot order.
  std::vector<Handle> occupants;
  // A group's members stand in id order, the dead too.
  std::vector<Slot> members;
  bool needs_arranging = false;
  bool has_lost_member = false;
  bool was_cleared = false;
};
MOBMIND_SAVED(RuleHolder, name, states, next_poll, fight_ended, in_fight, occupants, members,
              needs_arranging, has_lost_member, was_cleared)

struct Agenda {
  std::deque<Happening> happenings;
  // This is a heap, with the soonest first.
  std::vector<Sequence> sequences;
  std::uint64_t last_sequence = 0;
  std::vector<SentSignal> signals;
  std::map<std::string, std::int32_t, std::less<>> counters;
  bool has_counted = false;
  // These two are indexed like the lists in Rules, which are sorted by name.
  std::vector<RuleHolder> groups;
  std::vector<RuleHolder> regions;
  RuleHolder world;
  bool has_groups_to_arrange = false;
  // The next tick goes on from these, if its budget ended this one's round.
  std::uint32_t next_region = 0;
  std::uint32_t next_corpse = 0;
  // A `light` command has put this in place of the world file's light.
  std::optional<float> fixed_light;
  bool has_groups_to_judge = false;
};
MOBMIND_SAVED(Agenda, happenings, sequences, last_sequence, signals, counters, has_counted, groups,
              regions, world, has_groups_to_arrange, next_region, next_corpse, fixed_light,
              has_groups_to_judge)

// These two add a happening, if the mob has a rule, a mode, a group or a summon that may care.
bool cares_about(const WorldState& world, Slot slot, RuleTrigger on);
void raise_trigger(WorldState& world, Slot slot, RuleTrigger on, Handle cause = {});
// A sequence that has a number already keeps it.
void add_sequence(WorldState& world, Sequence sequence);
Sequence take_first_sequence(Agenda& agenda);
bool is_cancelled(const WorldState& world, const Sequence& sequence);
void drop_cancelled_sequences(WorldState& world);

}  // namespace mobmind
