#include "content/schema/json_schema.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "content/scenarios/expectation_reader.h"
#include "content/schema/action_reader.h"
#include "content/schema/fields.h"
#include "content/schema/reference.h"
#include "sim/api/events.h"

namespace mobmind::content {

namespace {

using Json = nlohmann::ordered_json;

Json of_type(std::string_view type) { return {{"type", type}}; }
Json ref(std::string_view shape) { return {{"$ref", fmt::format("#/definitions/{}", shape)}}; }
Json any_of(const std::vector<Json>& schemas) { return {{"anyOf", schemas}}; }
Json one_of_words(std::span<const std::string_view> words) {
  return {{"enum", std::vector(words.begin(), words.end())}};
}
Json list_of(const Json& item) { return {{"type", "array"}, {"items", item}}; }
Json list_of(const Json& item, int size) {
  return {{"type", "array"}, {"items", item}, {"minItems", size}, {"maxItems", size}};
}
Json by_name(const Json& value) { return {{"type", "object"}, {"additionalProperties", value}}; }
Json closed_table() {
  return {{"type", "object"}, {"additionalProperties", false}, {"properties", Json::object()}};
}

Json within(std::string_view type, const std::optional<Range>& range) {
  if (!range) return of_type(type);
  return {{"type", type}, {"minimum", range->least}, {"maximum", range->most}};
}

Json seconds_within(const Range& range) {
  return any_of({within("number", range), list_of(within("number", range), 2)});
}

// The links of the reference lead nowhere from an editor, so only their words are kept.
std::string without_links(std::string text) {
  for (std::size_t end = 0; (end = text.find("](")) != std::string::npos;) {
    text.erase(end, text.find(')', end) + 1 - end);
    text.erase(text.rfind('[', end), 1);
  }
  return text;
}

std::string description_of(const Key& key) {
  std::string text(key.meaning);
  if (!key.unit.empty()) text += fmt::format(" Unit: {}.", key.unit);
  if (!key.is_required && !key.fallback.empty()) text += fmt::format(" Default: {}.", key.fallback);
  return without_links(text.substr(text.starts_with(' ') ? 1 : 0));
}

Json table_of(const std::vector<Key>& keys, bool may_merge);

Json single_value_of(const Key& key) {
  const Values& values = key.values;
  if (key.inner) return table_of(key.inner(), values.form != Form::list);
  if (values.shape == "number") return within("number", values.range);
  if (values.shape == "whole") return within("integer", values.range);
  if (values.shape == "seconds") return seconds_within(*values.range);
  if (values.shape == "flag") return of_type("boolean");
  return values.shape == "choice" ? one_of_words(values.choices) : ref(values.shape);
}

Json value_of(const Key& key) {
  Json schema = single_value_of(key);
  if (key.values.form == Form::list) schema = list_of(schema);
  if (key.values.form == Form::by_name) schema = by_name(schema);
  if (key.values.form == Form::or_false) schema = any_of({schema, {{"const", false}}});
  // A validator passes over whatever stands beside a reference.
  if (schema.contains("$ref")) schema = {{"allOf", Json::array({schema})}};
  schema["description"] = description_of(key);
  return schema;
}

// A table that may merge over another can inherit the keys that it needs.
Json table_of(const std::vector<Key>& keys, bool may_merge) {
  Json table = closed_table();
  for (const Key& key : keys) {
    table["properties"][std::string(key.name)] = value_of(key);
    if (key.is_required && !may_merge) table["required"].push_back(key.name);
  }
  return table;
}

template <HasFields T>
Json fields_of();

// This mirrors read_field.
template <class T>
Json field_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return of_type("boolean");
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    return ref("id");
  } else if constexpr (std::is_arithmetic_v<T>) {
    return of_type(std::is_integral_v<T> ? "integer" : "number");
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, Name>) {
    return of_type("string");
  } else if constexpr (std::is_same_v<T, Vec3>) {
    return ref("point");
  } else if constexpr (std::is_same_v<T, Route> || std::is_same_v<T, Multipliers>) {
    return ref(std::is_same_v<T, Route> ? "route" : "multipliers");
  } else if constexpr (NamedEnum<T>) {
    return one_of_words(kValueNames<T>);
  } else if constexpr (HasFields<T>) {
    return fields_of<T>();
  } else if constexpr (std::ranges::range<T>) {
    return list_of(field_of<std::ranges::range_value_t<T>>());
  } else {
    return field_of<typename T::value_type>();
  }
}

template <HasFields T>
Json fields_of() {
  Json table = closed_table();
  const T object{};
  for_each_field(object, [&]<class Field>(std::string_view key, const Field&) {
    if (is_key_of_files(key)) table["properties"][std::string(key)] = field_of<Field>();
  });
  return table;
}

template <class... Bodies>
std::map<std::string_view, Json> fields_by_name(std::type_identity<std::variant<Bodies...>>) {
  std::map<std::string_view, Json> tables;
  const auto add = [&]<class Body>(std::type_identity<Body>) {
    if constexpr (HasFields<Body>) tables[Body::kName] = fields_of<Body>();
  };
  (add(std::type_identity<Bodies>()), ...);
  return tables;
}

// One key, such as `do`, chooses among the tables, so that an error names the key that is at fault.
Json chosen_by(const std::string& key, const std::map<std::string_view, Json>& tables) {
  Json schema = of_type("object");
  for (auto [word, table] : tables) {
    const Json tag = {{"const", word}};
    table["properties"][key] = tag;
    schema["properties"][key]["enum"].push_back(word);
    schema["allOf"].push_back(
        {{"if", {{"properties", {{key, tag}}}, {"required", Json::array({key})}}},
         {"then", table}});
  }
  schema["required"].push_back(key);
  return schema;
}

Json command_of(const Signature& verb, Json table, bool is_action) {
  Json& keys = table["properties"];
  if (keys.contains("archetype")) keys["archetype"] = ref("weights");
  if (verb.name == "spawn") keys["at"] = any_of({ref("point"), ref("name")});
  for (const auto& [key, value] : keys.items()) {
    const Gap gap = is_action ? gap_in(verb.name, key) : Gap::none;
    if (gap == Gap::entity) value = any_of({ref("id"), ref("selector")});
    if (gap == Gap::point) value = any_of({ref("point"), ref("selector"), ref("name")});
    if (gap == Gap::seconds) value = seconds_within(kDuration);
  }
  std::vector<std::string> required;
  for (const auto& entry : keys.items()) {
    const Gap gap = gap_in(verb.name, entry.key());
    const bool may_be_filled =
        gap == Gap::entity || gap == Gap::point || entry.key() == "direction";
    if (lists(verb.required, entry.key()) && !(is_action && may_be_filled))
      required.push_back(entry.key());
  }
  if (!required.empty()) table["required"] = required;
  if (!is_action) table["properties"]["time"] = within("number", kDuration);
  return table;
}

Json any_command(bool is_action) {
  const auto fields = fields_by_name(std::type_identity<Command>());
  std::map<std::string_view, Json> tables;
  for (const Signature& verb : script_signatures())
    tables[verb.name] = command_of(verb, fields.at(verb.name), is_action);
  if (is_action) {
    Json& wait = tables["wait"] = closed_table();
    wait["properties"]["seconds"] = seconds_within(kDuration);
    wait["required"].push_back("seconds");
  }
  return chosen_by("do", tables);
}

// An event's own keys take the place of the keys for counting, but `from` is always the time.
Json any_event(const Json& counting) {
  std::map<std::string_view, Json> tables = fields_by_name(std::type_identity<EventBody>());
  Json& refusal = tables[kRefusedEvent] = closed_table();
  refusal["properties"] = {{"command", ref("name")}, {"reason", field_of<Refusal>()}};
  for (auto& entry : tables) {
    Json& keys = entry.second["properties"];
    keys.erase("from");
    for (const auto& key : counting["properties"].items()) keys.emplace(key.key(), true);
  }
  Json schema = chosen_by("event", tables);
  for (const auto& key : counting["properties"].items())
    schema["properties"].emplace(key.key(), Json(key.value()));
  return schema;
}

void add_plain_shapes(Json& shapes) {
  const Json hour = within("number", Range{0, 24});
  shapes["text"] = of_type("string");
  shapes["name"] = {{"type", "string"}, {"minLength", 1}, {"maxLength", limits::kNameBytes}};
  shapes["names"] = any_of({of_type("string"), list_of(of_type("string"))});
  shapes["id"] = any_of(
      {{{"type", "integer"}, {"minimum", 0}}, {{"type", "string"}, {"pattern", "^[0-9]+$"}}});
  shapes["point"] = list_of(within("number", Range{-limits::kCoordinate, limits::kCoordinate}), 3);
  shapes["point_or_id"] = any_of({ref("point"), ref("id")});
  shapes["hours"] = list_of(hour, 2);
  shapes["light"] = any_of({within("number", kShare), list_of(list_of(hour, 2))});
  shapes["weights"] = any_of({ref("name"), by_name({{"type", "number"}, {"minimum", 0}})});
  shapes["stop"] = any_of({ref("point"), ref("stops")});
  shapes["route"] = any_of({ref("name"), list_of(ref("stop")), ref("routes")});
  shapes["selector"] = any_of({one_of_words(selector_words()), ref("selectors")});
  Json immunity = field_of<EffectKind>();
  immunity["enum"].push_back("knockback");
  shapes["immunities"] = any_of({immunity, list_of(immunity)});
}

}  // namespace

std::string world_json_schema() {
  Json shapes;
  for (const ReferenceTable& table : key_reference()) {
    // An included file has no `level`, and any file may change a part of what it includes.
    const bool may_merge = lists("world, effects, selectors", table.name);
    shapes[table.name] = table_of(table.keys, may_merge);
  }
  shapes["group_rule"] = table_of(describe_rule(Holder::group), false);
  shapes["region_rule"] = table_of(describe_rule(Holder::region), false);
  shapes["world_rule"] = table_of(describe_rule(Holder::world), false);
  shapes["command"] = any_command(false);
  shapes["action"] = any_command(true);
  Json expectation = {{"if", {{"required", Json::array({"event"})}}},
                      {"then", any_event(shapes["expect events"])},
                      {"else", shapes["expect state"]}};
  shapes["expectation"] = std::move(expectation);
  add_plain_shapes(shapes);

  Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"},
                 {"title", "Mobmind world file"}};
  schema.update(shapes["world"]);
  for (const char* inlined : {"world", "expect events", "expect state"}) shapes.erase(inlined);
  // Each definition takes a line, which keeps the file small and its changes easy to find.
  std::string text = schema.dump();
  text.pop_back();
  text += ",\n\"definitions\":{";
  for (const auto& shape : shapes.items())
    text += fmt::format("\n\"{}\":{},", shape.key(), shape.value().dump());
  text.pop_back();
  return text + "\n}}\n";
}

}  // namespace mobmind::content
