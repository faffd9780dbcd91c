// These warnings concern rules, tactics and skills that can never apply.

#include <fmt/core.h>

#include "content/checks/advice.h"
#include "content/schema/action_reader.h"
#include "content/schema/fields.h"
#include "content/schema/script.h"
#include "core/text.h"

namespace mobmind::content {

namespace {

// A tactic's conditions may stand in the entry itself, or in its `if`.
std::vector<const Node*> conditions_in(const Node& table) {
  std::vector<const Node*> conditions;
  for (const Node* part : {&table, &table["if"]}) {
    for (const Node& value : part->children) {
      if (!lists("use, tag, stay, if", value.key)) conditions.push_back(&value);
    }
  }
  return conditions;
}

const Node& condition_in(const Node& table, std::string_view key) {
  return table[key] ? table[key] : table["if"][key];
}

// It returns nothing unless the bounds leave no value between them.
std::optional<std::string> empty_range(const Node& table, const std::string& stem, double most) {
  const Node& above = condition_in(table, stem + "_above");
  const Node& below = condition_in(table, stem + "_below");
  if (above.number(0) < below.number(most)) return std::nullopt;
  if (above && below)
    return fmt::format("nothing is above {:g} and below {:g}", above.number(), below.number());
  return fmt::format("`{}` is {:g}", (above ? above : below).key, (above ? above : below).number());
}

std::optional<std::string> why_hours_never_come(const Node& hours, const DayClock& clock) {
  const double from = hours.children[0].number();
  const double to = hours.children[1].number();
  if (from == to) return "its `hours` end as they begin";
  const bool has_begun = clock.start_hour >= from;
  const bool is_not_over = clock.start_hour < to;
  if (clock.day_length > 0 || (from < to ? has_begun && is_not_over : has_begun || is_not_over))
    return std::nullopt;
  return fmt::format("without a `day_length`, the hour is always {:g}", clock.start_hour);
}

std::optional<std::string> why_never(const Node& table, const DayClock& clock) {
  if (auto cause = empty_range(table, "health", 1)) return cause;
  if (auto cause = empty_range(table, "target_health", 1)) return cause;
  if (auto cause = empty_range(table, "distance", kInfinity)) return cause;
  for (const std::string stem : {"packmates_", "players_"}) {
    const Node& least = condition_in(table, stem + "at_least");
    if (least.number() > condition_in(table, stem + "at_most").number(kInfinity))
      return fmt::format("`{0}at_least` is above `{0}at_most`", stem);
  }
  const Node& counter = condition_in(table, "counter");
  if (counter.is<Node::Table>() &&
      counter["at_least"].number(-kInfinity) > counter["at_most"].number(kInfinity))
    return "the counter's `at_least` is above its `at_most`";
  for (const std::string stem : {"", "target_"}) {
    const Node& has = condition_in(table, stem + "has_effect");
    if (has && has.text() == condition_in(table, stem + "lacks_effect").text())
      return "nobody both has and lacks " + quote(has.text());
  }
  const Node& hours = condition_in(table, "hours");
  return hours ? why_hours_never_come(hours, clock) : std::nullopt;
}

// This says whether the first condition holds whenever the second, of the same key, does.
bool covers(const Node& wide, const Node& narrow) {
  if (!narrow) return false;
  if (wide.key.ends_with("below") || wide.key.ends_with("at_most"))
    return narrow.number() <= wide.number();
  if (wide.key.ends_with("above") || wide.key.ends_with("at_least"))
    return narrow.number() >= wide.number();
  if (wide.is<std::string>()) return wide.text() == narrow.text();
  return wide.is<bool>() && wide.as_flag() == narrow.as_flag();
}

void advise_on_order(std::span<const Node> tactics, Advice& advice) {
  for (std::size_t first = 0; first < tactics.size(); ++first) {
    // A seeker that has been to its thing passes on to the entries below.
    const Node& stay = tactics[first]["stay"];
    if (tactics[first]["use"].text() == "seek" && !(stay && stay.as_flag())) continue;
    const std::vector<const Node*> conditions = conditions_in(tactics[first]);
    for (const Node& later : tactics.subspan(first + 1)) {
      const auto is_covered = [&](const Node* wide) {
        return covers(*wide, condition_in(later, wide->key));
      };
      if (std::ranges::all_of(conditions, is_covered))
        advice.add(
            later,
            fmt::format(
                "this tactic can never apply: entry {} comes first, and holds whenever it does",
                first + 1));
    }
  }
}

// Without a trigger that someone sets off, a rule of the world or of a region is about nobody.
void advise_on_subjects(const Node& rule, Advice& advice) {
  static const std::vector<Signature> verbs = script_signatures();
  if (lists("enter, leave, signal", rule["on"].text()) && !rule["every"]) return;
  for (const Node& action : rule["then"].children) {
    const auto verb = std::ranges::find(verbs, action["do"].text(), &Signature::name);
    if (verb == verbs.end()) continue;
    for (const std::string_view key : {"mob", "target", "id"}) {
      if (action[key] || !lists(verb->required, key)) continue;
      advice.add(action, fmt::format("this action can never apply: nobody sets its rule off, so "
                                     "give `{}` a selector or an id",
                                     key));
    }
  }
}

void advise_on_rule(const TableInPlay& played, Advice& advice) {
  const Node& rule = played.table;
  const Node& when = rule["if"];
  if (rule["chance"].number(1) == 0)
    advice.add(rule["chance"], "this can never apply: its `chance` is 0");
  if (rule["on"].text() == "death" && when["health_above"])
    advice.add(when, "this can never apply: the dead have no health");
  if (played.archetype != nullptr && !rule["on"] && !rule["every"] && !when && !rule["after"] &&
      played.archetype->mode.empty())
    advice.add(
        rule,
        R"(with no `on`, `every` or `if`, this fires once as the mob appears; if that is meant, write `on = "spawn"`)");
  if (lists("world, regions", played.parent_role)) advise_on_subjects(rule, advice);
}

// This holds only for a mob that has no modes, since one of them may change what stands in the way.
void advise_on_temper(const Node& table, const Archetype& archetype, Advice& advice) {
  const bool is_dummy = archetype.type == MobType::dummy;
  const bool flees = archetype.flee_health > 0 && archetype.aggression_mode != AggressionMode::high;
  // An heir may well switch off a part of what it inherits.
  const auto is_own = [&](const Node& node) {
    return node.path == table.path + ".tactics" || node.path == table.path + ".rules";
  };
  for (const Node& tactic : table["tactics"].children) {
    if (!is_own(tactic)) break;
    if (is_dummy) {
      advice.add(tactic, "this tactic can never apply: a dummy does not fight");
    } else if (flees && !lists("seek, run", tactic["use"].text()) &&
               static_cast<float>(condition_in(tactic, "health_below").number(kInfinity)) <=
                   archetype.flee_health) {
      advice.add(
          tactic,
          fmt::format("this tactic can never apply: it flees below its `flee_health` of {:g}",
                      archetype.flee_health));
    }
  }
  for (const Node& rule : table["rules"].children) {
    if (is_dummy && is_own(rule) && lists("suspicious, lost, body", rule["on"].text()))
      advice.add(rule, "this can never apply: a dummy senses nothing");
  }
}

void advise_on_reach(const Node& skill, Advice& advice) {
  // Reach is measured from the edges of bodies, and a condition's distance from their middles.
  constexpr double kLeewayForBodies = 1;
  const double range = skill["range"].number(Skill().range);
  const Node& above = skill["if"]["distance_above"];
  if (skill["target"] || skill["heal"] || above.number() < range + kLeewayForBodies) return;
  advice.add(above, fmt::format("this can never apply: the skill's `range` is only {:g} m", range));
}

}  // namespace

void advise_on_conditions(const InPlay& play, Advice& advice) {
  std::set<std::string_view> has_modes;
  for (const Archetype& archetype : play.world.setup.rules->archetypes) {
    if (!archetype.mode.empty()) has_modes.insert(archetype.name.text());
  }
  for (const TableInPlay& played : play.tables()) {
    const Node& table = played.table;
    const bool is_tactic = played.role == "tactics";
    if (is_tactic || (played.role == "if" && played.parent_role != "tactics")) {
      if (const auto cause = why_never(table, play.world.setup.clock))
        advice.add(table, "this can never apply: " + *cause);
    }
    if (is_tactic &&
        lists("idle, patrol, follow, return, dead", condition_in(table, "state").text()))
      advice.add(table, "this tactic can never apply: a mob has tactics only in a fight");
    if (played.role == "rules") advise_on_rule(played, advice);
    if (played.is_skill()) advise_on_reach(table, advice);
    if (played.role != "archetypes") continue;
    advise_on_order(table["tactics"].children, advice);
    if (!has_modes.contains(table.key)) advise_on_temper(table, *played.archetype, advice);
  }
}

}  // namespace mobmind::content
