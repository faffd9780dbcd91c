#include "sim/queries/explain_rules.h"

#include <fmt/format.h>

#include "sim/reactions/reactions.h"

namespace mobmind {

namespace {

using Firing = std::pair<Tick, NamedReason>;

std::string time_left(const WorldState& world, double tick) {
  return fmt::format("{:.1f} s left", world.seconds_until(tick));
}

void explain_list(const Viewpoint& view, std::span<const Rule> rules,
                  std::span<const RuleState> states, const std::string& prefix,
                  Explanation& explanation, std::vector<Firing>& firings) {
  const WorldState& world = view.world;
  for (const Rule& rule : rules) {
    const auto state = std::ranges::find(states, rule.name, &RuleState::rule);
    explanation.rules.push_back(
        {prefix + std::string(rule.name.text()),
         why_not_fired(view, rule, state != states.end() ? &*state : nullptr)});
  }
  for (const RuleState& state : states) {
    const std::string name = prefix + std::string(state.rule.text());
    if (state.next_beat >= 0)
      explanation.timers.push_back({name, "`every`: " + time_left(world, state.next_beat)});
    if (state.last_fired == kNever) continue;
    std::string why = fmt::format("{:.1f} s ago", world.seconds(world.now - state.last_fired));
    if (state.refused_action != 0) {
      const bool found_nobody = state.refusal == Refusal::unknown_id;
      why += fmt::format("; its action {} {}", state.refused_action,
                         found_nobody ? "found nothing to act on"
                                      : fmt::format("was refused as `{}`", name_of(state.refusal)));
    }
    firings.emplace_back(state.last_fired, NamedReason{name, why});
  }
}

void explain_sequences(const WorldState& world, Slot slot, const RuleHolder* group,
                       Explanation& explanation) {
  std::vector<const Sequence*> waiting;
  for (const Sequence& sequence : world.agenda.sequences) {
    const bool is_its_groups =
        group != nullptr && sequence.author == Author::group && sequence.owner == group->name;
    if ((is_its_groups || sequence.self == world.handle_of(slot)) && !is_cancelled(world, sequence))
      waiting.push_back(&sequence);
  }
  std::ranges::sort(waiting, {},
                    [](const Sequence* each) { return std::pair(each->due, each->number); });
  for (const Sequence* sequence :
       std::span(waiting).first(std::min<std::size_t>(waiting.size(), limits::kSelected))) {
    const std::string prefix =
        sequence->author == Author::group ? fmt::format("{}: ", group->name.text()) : "";
    explanation.timers.push_back(
        {prefix +
             std::string(sequence->name.empty() ? "a stop of its route" : sequence->name.text()),
         (sequence->next == 0 ? "`after`: " : "`wait`: ") + time_left(world, sequence->due)});
  }
}

void explain_tactics(const WorldState& world, Slot slot, Explanation& explanation) {
  const std::vector<TacticRule>& tactics = world.kind_of(slot).rules->tactics;
  for (std::size_t index = 0; index < tactics.size(); ++index) {
    const std::string_view key = failing_key({world, slot}, tactics[index].when);
    explanation.rules.push_back(
        {fmt::format("tactic {}", index + 1),
         key.empty() ? "its conditions hold" : fmt::format("`{}` does not hold", key)});
  }
}

void explain_casts(const WorldState& world, Slot slot, Explanation& explanation) {
  const std::unique_ptr<Extras>& extras = world.behaviours[slot].extras;
  if (!extras) return;
  for (const WaitingCast& cast : extras->casts) {
    explanation.timers.push_back({std::string(cast.skill.text()),
                                  "`cast` waits until it can: " + time_left(world, cast.expires)});
  }
}

}  // namespace

void explain_rules(const WorldState& world, Slot slot, Explanation& explanation) {
  constexpr std::size_t kMostFirings = 8;
  const Archetype& archetype = *world.kind_of(slot).rules;
  const RuleHolder* group = world.group_with(slot);
  explanation.mode = archetype.mode.text();

  std::vector<Firing> firings;
  explain_list({world, slot}, archetype.rules, world.rule_states[slot].view(), "", explanation,
               firings);
  if (group != nullptr) {
    const Group& rules =
        world.rules->groups[static_cast<std::size_t>(group - world.agenda.groups.data())];
    explain_list(viewpoint_of(world, *group), rules.rules, group->states,
                 fmt::format("{}: ", group->name.text()), explanation, firings);
  }
  std::ranges::stable_sort(firings, std::greater(), &Firing::first);
  firings.resize(std::min(firings.size(), kMostFirings));
  for (Firing& firing : firings) explanation.fired.push_back(std::move(firing.second));

  explain_sequences(world, slot, group, explanation);
  for (const ActiveEffect& active : world.stats[slot].effects.view()) {
    explanation.timers.push_back(
        {std::string(active.effect.name.text()), "effect: " + time_left(world, active.ends)});
  }
  if (!world.kind_of(slot).senses || !world.bodies[slot].stands()) return;
  explain_tactics(world, slot, explanation);
  explain_casts(world, slot, explanation);
  const auto add = [&](const Skill& skill) {
    explanation.skills.push_back(
        {std::string(skill.name.text()), why_not_used(world, slot, skill)});
  };
  for (const SkillIndex index : archetype.skills) add(world.rules->skills[index]);
  add(archetype.attack);
}

}  // namespace mobmind
