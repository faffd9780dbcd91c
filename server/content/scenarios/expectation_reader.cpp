#include "content/scenarios/expectation_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "content/scenarios/clock.h"
#include "content/schema/fields.h"
#include "core/text.h"

namespace mobmind::content {

namespace {

constexpr Range kCount{0, 4e9};

// A Draft is an expectation before its times are turned into ticks.
struct Draft {
  Expectation expectation;
  CountCheck count;
  StateCheck state;
  double from = 0;
  double until = limits::kSeconds;
};

struct EventKind {
  Signature signature;
  std::span<const std::string_view> fields;
  EventBody (*read)(const Node&, Vocabulary&);
};

template <class T>
EventBody read_event(const Node& table, Vocabulary& names) {
  T body;
  read_fields(table, body, names);
  return body;
}

template <class... Events>
std::vector<EventKind> kinds_of(std::type_identity<std::variant<Events...>>) {
  return {
      EventKind{{Events::kName, Events::kFieldList}, kFieldNames<Events>, read_event<Events>}...};
}

std::string as_written(const Node& node) {
  if (const auto* flag = std::get_if<bool>(&node.value)) return *flag ? "true" : "false";
  if (const auto* whole = std::get_if<std::int64_t>(&node.value)) return std::to_string(*whole);
  if (const auto* real = std::get_if<double>(&node.value)) return fmt::format("{}", *real);
  if (const auto* text = std::get_if<std::string>(&node.value)) return quote(*text);
  std::string items;
  for (const Node& child : node.children) {
    items += (items.empty() ? "" : ", ") + (child.key.empty() ? "" : child.key + " = ") +
             as_written(child);
  }
  return node.is<Node::List>() ? "[" + items + "]" : "{ " + items + " }";
}

void count_keys(Keys& keys, Draft& draft) {
  keys.custom("event", {"text", "text"},
              "The [event](commands.md#events) to count. Any of its own keys may follow, and must "
              "match.",
              [](const Node&) {})
      .required();
  keys.id("mob", draft.expectation.mob, "Only this mob's events.");
  keys.id("player", draft.expectation.player, "Only this player's.");
  keys.number("from", draft.from, kDuration, "The start of the time in which it counts, included.");
  keys.number("until", draft.until, kDuration, "The end, included.")
      .by_default("the end of the run");
  keys.whole("count", draft.count.count, kCount, "Exactly so many.");
  keys.whole("at_least", draft.count.at_least, kCount, "So many or more.")
      .by_default("1, with neither of the other two");
  keys.whole("at_most", draft.count.at_most, kCount, "So many or fewer.");
  keys.number("within", draft.expectation.within, {0, limits::kAmount},
              "How far the event's numbers and points may be from those given.")
      .by_default("0.01");
}

void ids_key(Keys& keys, std::string_view name, std::optional<std::vector<EntityId>>& ids,
             std::string_view meaning) {
  keys.custom(name, {"a list of ids", "id", Form::list}, meaning, [&ids](const Node& node) {
    ids.emplace();
    for (const Node& id : node.as_list(limits::kBatch)) ids->push_back(id.as_id());
  });
}

void state_keys(Keys& keys, Draft& draft) {
  StateCheck& check = draft.state;
  keys.number("time", draft.from, kDuration,
              "It is checked after the first tick at or after this time.")
      .required();
  keys.number("until", draft.until, kDuration, "It must go on holding at every tick until then.")
      .by_default("`time`");
  keys.id("mob", draft.expectation.mob, "Whom to check. Give this or `player`.");
  keys.id("player", draft.expectation.player, "A player is `idle` or `dead`.");
  keys.choice("state", check.state, "A mob that died is still `dead` once its body is gone.");
  keys.custom("target", {"an id", "id"}, "Its target, or 0 for none.",
              [&check](const Node& node) { check.target = node.as_id(); });
  keys.number("health", check.health, kPoints, "Its health, to within 0.01.");
  keys.number("health_below", check.health_below, kPoints, "Its health is less.");
  keys.number("health_above", check.health_above, kPoints, "Its health is more.");
  keys.custom("near", {"a point or an id", "point_or_id"},
              "The place, mob or player that `within` and `beyond` measure from.",
              [&check](const Node& node) {
                if (node.is<Node::List>()) {
                  check.near = node.as_point();
                } else {
                  check.near = node.as_id();
                }
              });
  keys.number("within", draft.expectation.within, {0, limits::kCoordinate, "m"},
              "It is at most so far from `near`.")
      .by_default("0.5, without `beyond`");
  keys.number("beyond", check.beyond, {0, limits::kCoordinate, "m"},
              "It is at least so far from `near`.");
  keys.number("yaw", check.yaw, {-360, 360, "degrees"}, "Its facing, to within 1 degree.");
  keys.flag("detected", check.detected, "It senses its target now.");
  keys.flag("aggression", check.aggression, "It wants to fight.");
  keys.flag("action_delay", check.action_delay, "A windup or a hit reaction is playing.");
  keys.choice("rate", check.rate, "How often it looks.");
  keys.choice("tactic", check.tactic, "The tactic in force.");
  keys.custom(
      "mode", {"a name", "text"}, "Its mode; `\"\"` is the archetype itself.",
      [&check, &names = keys.names](const Node& node) { read_field(node, check.mode, names); });
  ids_key(keys, "visible", check.visible, "All the targets that a mob sees, nearest first.");
  ids_key(keys, "nearby_enemies", check.nearby_enemies,
          "A player's list of nearby enemies, in id order.");
  keys.text("why", check.why,
            "Words that the mob's [explanation](commands.md#asking-why) must contain.");
}

// This moves the event's own keys out of the table. `from` is always the time.
Node take_fields(Node& table, std::span<const std::string_view> fields) {
  Node taken = table;
  const auto is_field = [&](const Node& child) {
    return child.key != "from" &&
           std::find(fields.begin(), fields.end(), child.key) != fields.end();
  };
  std::erase_if(table.children, is_field);
  std::erase_if(taken.children, std::not_fn(is_field));
  return taken;
}

EventPattern read_event_pattern(const EventKind& kind, const Node& fields, Vocabulary& names) {
  // Release 0.1.0 loaded any `skill` in an `attack`, so there `check` only warns.
  if (const Node& skill = fields["skill"];
      skill && kind.signature.name != "attack" && !names.attacks.contains(skill.text()))
    names.skills.index_of(skill);
  EventPattern pattern{kind.read(fields, names)};
  for (std::size_t i = 0; i < kind.fields.size(); ++i) {
    if (fields.find(kind.fields[i]) != nullptr) pattern.given |= 1U << i;
  }
  return pattern;
}

RefusalPattern read_refusal_pattern(const Node& fields, Vocabulary& names) {
  RefusalPattern pattern;
  if (const Node* reason = fields.find("reason")) read_field(*reason, pattern.reason, names);
  if (const Node* command = fields.find("command")) {
    std::vector<std::string_view> known;
    for (const Signature& signature : script_signatures()) known.push_back(signature.name);
    pattern.command = known[command->as_one_of(known)];
  }
  for (const std::string_view key : {"mob", "player"}) {
    if (const Node* node = fields.find(key))
      node->fail("a refusal has only `command` and `reason`");
  }
  return pattern;
}

void read_count_check(Node table, Draft& draft, Vocabulary& names) {
  static constexpr std::string_view kRefusalFields[] = {"command", "reason", "mob", "player"};
  static const std::vector<EventKind> kinds = kinds_of(std::type_identity<EventBody>());
  std::vector<std::string_view> event_names;
  for (const EventKind& kind : kinds) event_names.push_back(kind.signature.name);
  event_names.push_back(kRefusedEvent);
  const std::size_t index = table.require("event").as_one_of(event_names);
  const bool is_refusal = index == kinds.size();
  const std::span<const std::string_view> fields =
      is_refusal ? kRefusalFields : kinds[index].fields;

  if (const Node* time = table.find("time"))
    time->fail("an event is counted between `from` and `until`");
  const Keys keys(names, count_keys, draft);
  check_keys(table, fields, keys.known(), {});
  const Node given = take_fields(table, fields);
  keys.read(table);
  CountCheck& check = draft.count;
  if (is_refusal) {
    check.pattern = read_refusal_pattern(given, names);
  } else {
    check.pattern = read_event_pattern(kinds[index], given, names);
  }
  if (check.count && (check.at_least || check.at_most))
    table.fail("give either `count`, or `at_least` and `at_most`");
  if (check.at_least == 0U && !check.at_most) table.fail("`at_least = 0` holds whatever happens");
  draft.expectation.check = check;
}

void read_state_check(const Node& table, Draft& draft, Vocabulary& names) {
  const Keys keys(names, state_keys, draft);
  if (table.find("time") == nullptr) {
    constexpr std::string_view kEvent[] = {"event", "from", "count"};
    check_keys(table, keys.known(), kEvent, {});
    table.fail("give `event` to count events, or `time` and `mob` to check a mob");
  }
  keys.read(table);
  if (draft.expectation.mob == kNoEntity && draft.expectation.player == kNoEntity)
    table.require("mob");
  if (draft.expectation.within || draft.state.beyond) table.require("near");
  const std::size_t framing = table.find("until") != nullptr ? 3 : 2;
  if (table.children.size() == framing)
    table.fail("nothing is checked; add `state`, `target`, `health` or `near`");
  draft.expectation.check = draft.state;
}

}  // namespace

Expectation read_expectation(const Node& table, double duration, int tick_rate, Vocabulary& names) {
  Draft draft;
  const bool counts = table.find("event") != nullptr;
  if (counts) {
    read_count_check(table, draft, names);
  } else {
    read_state_check(table, draft, names);
  }
  Expectation& expectation = draft.expectation;
  if (expectation.mob != kNoEntity && expectation.player != kNoEntity)
    table.fail("give either `mob` or `player`");
  if (draft.from > duration) {
    table.require(counts ? "from" : "time")
        .fail(fmt::format("is after the end of the run, since `duration` is {}", duration));
  }
  if (draft.until < draft.from) table.require("until").fail("is before the start");

  const Tick end = last_tick_until(duration, tick_rate);
  expectation.first = std::min(first_tick_from(draft.from, tick_rate), end);
  expectation.last = std::min(last_tick_until(draft.until, tick_rate), end);
  if (!counts && (table.find("until") == nullptr || expectation.last < expectation.first)) {
    expectation.last = expectation.first;
  }
  if (expectation.last < expectation.first) table.fail("no tick falls between `from` and `until`");
  expectation.origin = table.origin();
  expectation.text = as_written(table);
  return expectation;
}

std::vector<ReferenceTable> expectation_reference() {
  return {{"expect events", Keys::described(count_keys)},
          {"expect state", Keys::described(state_keys)}};
}

std::vector<Signature> event_signatures() {
  std::vector<Signature> signatures;
  for (const EventKind& kind : kinds_of(std::type_identity<EventBody>()))
    signatures.push_back(kind.signature);
  return signatures;
}

}  // namespace mobmind::content
