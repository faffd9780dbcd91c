#include "content/schema/reaction_keys.h"

#include <fmt/format.h>

#include "content/schema/action_reader.h"
#include "content/toml/file_limits.h"

namespace mobmind::content {

namespace {

constexpr Range kHeadCount{0, 1e6, ""};
constexpr Range kHour{0, 24, ""};
constexpr std::size_t kNamedPools = static_cast<std::size_t>(Pool::owner) + 1;

void counter_keys(Keys& keys, CounterRange& counter) {
  keys.text("name", counter.name, "A counter that was never counted is 0.").required();
  keys.whole("at_least", counter.at_least, "It is so much or more.");
  keys.whole("at_most", counter.at_most, "It is so much or less.");
}

void keys_about_itself(Keys& keys, Condition& when) {
  keys.number("health_below", when.health_below, kShare,
              "Its health is under this share of full health.");
  keys.number("health_above", when.health_above, kShare, "Its health is over this share.");
  keys.choice("state", when.state, "It is in this state.");
  keys.custom("mode", {"a name", "text"}, "It is in this mode; `\"\"` is the archetype itself.",
              [&when](const Node& node) { when.mode = node.as_text(limits::kNameBytes); });
  keys.name_in("has_effect", when.has_effect, keys.names.effects, "It bears this effect.");
  keys.name_in("lacks_effect", when.lacks_effect, keys.names.effects, "It does not.");
  keys.whole("summons_at_most", when.summons_at_most, kHeadCount,
             "At most so many of its summons live.");
  keys.whole("foes_at_least", when.foes_at_least, {0, limits::kSelected},
             "It sees or knows at least so many foes.");
  keys.whole("packmates_at_least", when.packmates_at_least, kHeadCount,
             "At least so many living packmates are within `pack_radius`.");
  keys.whole("packmates_at_most", when.packmates_at_most, kHeadCount, "At most so many are.");
  keys.whole("players_at_least", when.players_at_least, kHeadCount,
             "At least so many living players are within `pack_radius`, or in the region, or in "
             "the world.");
  keys.whole("players_at_most", when.players_at_most, kHeadCount, "At most so many are.");
}

void keys_about_target(Keys& keys, Condition& when) {
  keys.number("distance_below", when.distance_below, kDistance, "The target is nearer than this.");
  keys.number("distance_above", when.distance_above, kDistance, "The target is farther than this.");
  keys.choice("target_facing", when.target_facing,
              "`away` holds while the target's back is turned, as for `bite`.");
  keys.number("target_health_below", when.target_health_below, kShare,
              "The target's health is under this share.");
  keys.name_in("target_has_effect", when.target_has_effect, keys.names.effects,
               "The target bears this effect.");
  keys.name_in("target_lacks_effect", when.target_lacks_effect, keys.names.effects, "It does not.");
  keys.flag("target_casting", when.target_casting, "The target is in a windup.");
  keys.flag("target_unreachable", when.target_unreachable, "The mob has no path to its target.");
}

std::vector<std::string_view> triggers_of(Holder holder) {
  if (holder == Holder::group) return {"engage", "wipe", "cleared", "signal"};
  if (holder == Holder::region) return {"enter", "leave", "signal"};
  if (holder == Holder::world) return {"spawn", "signal"};
  return {"spawn",  "engage",     "hurt", "kill", "death",     "reset",
          "arrive", "suspicious", "lost", "body", "spoken_to", "signal"};
}

void rule_keys(Keys& keys, Rule& rule, Holder holder, std::string_view region) {
  keys.text("name", rule.name, "For explanations, and to keep its state across a reload.")
      .by_default("its place in the list");
  keys.custom("on",
              {"a [trigger](encounters.md#rules)", "choice", Form::one, {}, triggers_of(holder)},
              "With neither `on` nor `every`, it fires when its `if` comes to hold.",
              [&rule, holder](const Node& node) {
                const std::vector<std::string_view> triggers = triggers_of(holder);
                rule.on = value_named<RuleTrigger>(triggers[node.as_one_of(triggers)]);
              });
  keys.text("signal", rule.signal, "For `on = \"signal\"`: which one.");
  keys.custom("by", {"a list of names", "names"},
              "For `enter` and `leave`: the factions that set it off.",
              [&rule, &names = keys.names](const Node& node) {
                rule.by = names.factions.mask_of(node);
              })
      .by_default("`player`");
  keys.seconds("every", rule.every, {0.001, limits::kSeconds, "s"},
               "A repeating timer. With `on`, the trigger starts it.");
  keys.seconds("after", rule.after, kDuration,
               "A delay, which the end of the fight or death cancels. With `every`, the time to "
               "the first beat.");
  condition_key(keys, rule.when, "It fires only if these hold.");
  keys.number("chance", rule.chance, kShare, "The odds that it fires.");
  keys.seconds("cooldown", rule.cooldown, kDuration, "The least time from one firing to the next.");
  keys.flag("once", rule.once, "Once a fight for a mob or a group, and otherwise once.");
  keys.custom("then", {"a list of [actions](encounters.md#actions)", "action", Form::list},
              "What it does, in order.",
              [&rule, &names = keys.names, holder, region](const Node& node) {
                rule.then = read_actions(node, holder, names, region);
              })
      .required();
}

void check_rule(const Node& table, const Rule& rule) {
  if (!rule.then) table["then"].fail("a rule needs at least one action");
  if (rule.on == RuleTrigger::signal) table.require("signal");
  if (rule.on != RuleTrigger::signal && table["signal"])
    table["signal"].fail(R"(needs `on = "signal"`)");
  if (rule.on != RuleTrigger::enter && rule.on != RuleTrigger::leave && table["by"])
    table["by"].fail("is only for `enter` and `leave`");
}

}  // namespace

void condition_keys(Keys& keys, Condition& condition) {
  keys_about_itself(keys, condition);
  keys_about_target(keys, condition);
  Key& counter = keys.table("counter", condition.counter, counter_keys,
                            "One of the world's counters is within these bounds.");
  counter.read = [read = counter.read, &range = condition.counter](const Node& node) {
    read(node);
    if (range && !range->at_least && !range->at_most)
      node.fail("give `at_least`, `at_most` or both");
  };
  keys.custom("hours", {"`[from, to]`", "hours"},
              "The world's hour is in this range, which may pass midnight.",
              [&condition](const Node& node) {
                if (!node.is<Node::List>() || node.children.size() != 2)
                  node.fail_for_not("two hours, as `[20, 6]`");
                condition.hours = {static_cast<float>(node.children[0].as_number(kHour)),
                                   static_cast<float>(node.children[1].as_number(kHour))};
              });
}

void selector_keys(Keys& keys, Selector& selector) {
  keys.choice("of", selector.of, "Whom it chooses from.").required();
  keys.choice("pick", selector.pick, "Whom it prefers. `all` ignores `count`.");
  keys.whole("count", selector.count, {1, limits::kSelected}, "How many it chooses.");
  keys.number("within", selector.within, kDistance, "How near they must be.")
      .by_default("a skill's `range`; in a rule, 40 for `friends` and `corpses`");
  keys.choice("except", selector.except, "Whom it leaves out.");
  condition_key(keys, selector.when,
                "Those about the mob itself, and about distance, are about the candidate.");
}

void multiplier_keys(Keys& keys, Multipliers& multiply) {
  constexpr Range kTimes{0, limits::kMultiplier};
  keys.number("health", multiply.health, {1 / limits::kMultiplier, limits::kMultiplier},
              "Its full health. It keeps its share.");
  keys.number("damage", multiply.damage, kTimes,
              "The damage of its skills, its `damage` actions and its explosion.");
  keys.number("damage_taken", multiply.damage_taken, kTimes, "All damage to it, after armour.");
  keys.number("armour", multiply.armour, kTimes, "Its armour.");
  keys.number("speed", multiply.speed, kTimes, "Its walking and running speeds.");
  keys.number("sight", multiply.sight, kTimes, "The radius of each of its cones.");
  keys.number("cooldown", multiply.cooldown, kTimes, "The cooldowns of its skills.");
}

void group_keys(Keys& keys, Group& group) {
  keys.choice("formation", group.formation, "How its members follow the first who has a route.");
  keys.number("spacing", group.spacing, {0.1, 100, "m"},
              "The distance between two places of the formation.");
  rules_key(keys, group.rules, Holder::group, "What it does as a whole.");
}

std::vector<Key> describe_rule(Holder holder) {
  Vocabulary none;
  Rule defaults;
  Keys keys(none);
  rule_keys(keys, defaults, holder, {});
  return keys.described();
}

Key& condition_key(Keys& keys, std::optional<Condition>& field, std::string_view meaning) {
  return keys.custom("if", {"[conditions](#conditions)", "conditions"}, meaning,
                     [&field, &names = keys.names](const Node& node) {
                       Keys(names, condition_keys, field.emplace()).read(node);
                     });
}

Key& multiply_key(Keys& keys, Multipliers& field, std::string_view meaning) {
  return keys.custom("multiply", {"[multipliers](#multipliers)", "multipliers"}, meaning,
                     [&field, &names = keys.names](const Node& node) {
                       Keys(names, multiplier_keys, field).read(node);
                     });
}

Key& rules_key(Keys& keys, std::vector<Rule>& field, Holder holder, std::string_view meaning) {
  const std::string_view shape = holder == Holder::group ? "group_rule" : "rules";
  return keys.custom("rules", {"a list of [rules](#rules)", shape, Form::list}, meaning,
                     [&field, &names = keys.names, holder](const Node& node) {
                       field = read_rule_list(node, holder, names);
                     });
}

std::span<const std::string_view> selector_words() {
  return std::span(kValueNames<Pool>).first(kNamedPools);
}

bool is_selector(const Node& node) {
  const auto* word = std::get_if<std::string>(&node.value);
  return node.is<Node::Table>() ||
         (word != nullptr && value_named<Pool>(*word).value_or(Pool::foes) <= Pool::owner);
}

Selector read_selector(const Node& node, Vocabulary& names) {
  Selector selector;
  if (node.is<Node::Table>()) {
    Keys(names, selector_keys, selector).read(node);
    return selector;
  }
  if (const auto* word = std::get_if<std::string>(&node.value);
      word != nullptr && !is_selector(node) && value_named<Pool>(*word)) {
    node.fail(fmt::format(R"(write `{{ of = "{}" }}`)", *word));
  }
  selector.of = static_cast<Pool>(node.as_one_of(selector_words()));
  return selector;
}

std::vector<Rule> read_rule_list(const Node& list, Holder holder, Vocabulary& names,
                                 std::string_view region) {
  std::vector<Rule> rules;
  for (const Node& table : list.as_list(limits::kListInArchetype)) {
    Rule rule;
    Keys keys(names);
    rule_keys(keys, rule, holder, region);
    keys.read(table);
    check_rule(table, rule);
    // A mode's own list must not share its state with the archetype's.
    const std::string mode = names.mode_being_read.empty() ? "" : names.mode_being_read + " ";
    if (rule.name.empty()) rule.name = Name(fmt::format("{}rule {}", mode, rules.size() + 1));
    if (std::ranges::count(rules, rule.name, &Rule::name) > 0)
      table.fail("two rules of this list have the same name");
    rules.push_back(std::move(rule));
  }
  return rules;
}

}  // namespace mobmind::content
