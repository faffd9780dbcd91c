// A group's fight begins with that of its first member, and ends with that of its last.

#include "sim/reactions/reactions.h"

namespace mobmind {

namespace {

bool is_alive(const WorldState& world, Slot slot) { return world.bodies[slot].life == Life::alive; }
bool is_in_fight(const WorldState& world, Slot slot) {
  return is_alive(world, slot) && world.behaviours[slot].fight_began != kNever;
}

}  // namespace

Viewpoint viewpoint_of(const WorldState& world, const RuleHolder& group, Handle cause) {
  Viewpoint view{.world = world, .cause = cause, .group = &group};
  if (group.members.empty()) return view;
  view.self = std::ranges::max(group.members, {}, [&](Slot slot) {
    return std::pair(is_in_fight(world, slot), is_alive(world, slot));
  });
  return view;
}

void tell_group(WorldState& world, RuleHolder& group, const Happening& happening) {
  if (happening.on == RuleTrigger::engage && !std::exchange(group.in_fight, true)) {
    tell_holder(world, Author::group, group, RuleTrigger::engage, happening.cause);
  }
  if (happening.on == RuleTrigger::death) group.has_lost_member = true;
  if (happening.on == RuleTrigger::death || happening.on == RuleTrigger::reset)
    judge_group(world, group, happening.cause);
}

void judge_group(WorldState& world, RuleHolder& group, Handle cause) {
  const auto any_member = [&](auto is) {
    return std::ranges::any_of(group.members, [&](Slot slot) { return is(world, slot); });
  };
  // Several who die in one tick clear it once, and what is still to split from them counts as
  // alive.
  const bool will_split = std::ranges::any_of(world.deaths.aftermaths, [&](const Aftermath& each) {
    return each.traits.group == group.name;
  });
  if (will_split) world.agenda.has_groups_to_judge = true;
  const bool is_empty = !will_split && !any_member(is_alive);
  const bool is_cleared =
      is_empty && group.has_lost_member && !std::exchange(group.was_cleared, true);
  const bool is_wipe = !is_empty && !will_split && group.in_fight && !any_member(is_in_fight);
  group.has_lost_member &= will_split;
  if (!is_cleared && !is_wipe) return;
  group.in_fight = false;
  group.fight_ended = world.agenda.last_sequence;
  tell_holder(world, Author::group, group, is_cleared ? RuleTrigger::cleared : RuleTrigger::wipe,
              cause);
  const Group& rules =
      world.rules->groups[static_cast<std::size_t>(&group - world.agenda.groups.data())];
  rearm_rules(rules.rules, group.states);
  // Its `cleared` rules that fire once stay spent, or each wave would call up the same next one.
  for (RuleState& state : group.states) {
    const auto rule = std::ranges::find(rules.rules, state.rule, &Rule::name);
    state.is_spent = rule != rules.rules.end() && rule->once && rule->on == RuleTrigger::cleared &&
                     state.last_fired != kNever;
  }
}

}  // namespace mobmind
