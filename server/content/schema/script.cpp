#include "content/schema/script.h"

#include <fmt/core.h>

#include <algorithm>

#include "content/loading/ground_checks.h"
#include "content/scenarios/clock.h"
#include "content/schema/fields.h"
#include "content/schema/keys.h"
#include "content/schema/placement_keys.h"
#include "content/toml/toml_file.h"

namespace mobmind::content {

namespace {

constexpr std::string_view kOwnKeys[] = {"time", "do"};

struct Verb {
  Signature signature;
  Command (*read)(const Node&, Vocabulary&, std::span<const std::string_view> filled);
};

std::vector<std::string_view> file_keys_among(std::span<const std::string_view> fields) {
  std::vector<std::string_view> keys;
  std::ranges::copy_if(fields, std::back_inserter(keys), is_key_of_files);
  return keys;
}

template <class T>
void read_spawning(Node table, T& command, Vocabulary& names) {
  const auto take = [&](std::string_view key) {
    std::erase_if(table.children, [&](const Node& child) { return child.key == key; });
  };
  if (table["archetype"].is<Node::Table>()) {
    command.weights = read_weights(table["archetype"], names);
    take("archetype");
  }
  if constexpr (std::is_same_v<T, command::Spawn>) {
    if (!table["at"]) command.place = table["owner"] ? "owner" : "anywhere";
    if (table["at"].is<std::string>()) {
      command.place = table["at"].as_name();
      take("at");
    }
  }
  read_fields(table, command, names);
}

template <class T>
Command read_body(const Node& table, Vocabulary& names, std::span<const std::string_view> filled) {
  check_keys(table, file_keys_among(kFieldNames<T>), kOwnKeys, T::kRequired, filled);
  T command;
  if constexpr (requires { command.weights; }) {
    read_spawning(table, command, names);
  } else {
    read_fields(table, command, names);
  }
  return command;
}

template <class T>
void add_verb(std::vector<Verb>& verbs) {
  if constexpr (HasFields<T> && !std::is_same_v<T, command::SetOverload> &&
                !std::is_same_v<T, command::Admit>) {
    verbs.push_back({{T::kName, T::kFieldList, T::kRequired}, read_body<T>});
  }
}

template <class... Commands>
std::vector<Verb> verbs_of(std::type_identity<std::variant<Commands...>>) {
  std::vector<Verb> verbs;
  (add_verb<Commands>(verbs), ...);
  return verbs;
}

void check_spawn(const command::Spawn& spawn, const Node& table, const WorldSetup& setup,
                 const Vocabulary& names) {
  if (!spawn.weights.empty() || !spawn.place.empty()) return;
  const Archetype& archetype =
      setup.rules->archetypes[names.archetypes.index_of(table.require("archetype"))];
  const NavMesh& navmesh = navmesh_of(*setup.level, archetype);
  if (const auto fault = footing_fault(*setup.level, navmesh, spawn.at))
    table.require("at").fail("the mob " + *fault);
  for (const RouteStop& stop : spawn.route.stops) {
    if (const auto fault = footing_fault(*setup.level, navmesh, stop.at))
      table.require("route").fail("the stop " + *fault);
  }
}

void check_command(const Command& command, const Node& table, const WorldSetup& setup,
                   const Vocabulary& names) {
  if (const auto* spawn = std::get_if<command::Spawn>(&command))
    check_spawn(*spawn, table, setup, names);
}

}  // namespace

Command read_command(const Node& table, Vocabulary& names,
                     std::span<const std::string_view> filled) {
  static const std::vector<Verb> verbs = verbs_of(std::type_identity<Command>());
  std::vector<std::string_view> words;
  words.reserve(verbs.size());
  for (const Verb& verb : verbs) words.push_back(verb.signature.name);
  if (table["do"].is<std::string>() && table["do"].text() == "wait")
    table["do"].fail("`wait` is only for a `then`; give a later `time` to the entries that follow");
  Command command = verbs[table.require("do").as_one_of(words)].read(table, names, filled);
  if (table["add"] && table["set"]) table.fail("give either `add` or `set`");
  if (const CommandResult result = check_values(command); result.refusal != Refusal::none) {
    const Node* key = table.find(result.field);
    (key != nullptr ? *key : table).origin().fail(result.message);
  }
  return command;
}

std::vector<ScriptCommand> read_script(std::span<const Node> tables, const WorldSetup& setup,
                                       Vocabulary& names) {
  // Ticks are sorted apart from the commands, which are large.
  std::vector<std::pair<Tick, const Node*>> order;
  for (const Node& table : tables) {
    const Node* time = table.find("time");
    const double seconds = time != nullptr ? time->as_number(kDuration) : 0;
    order.emplace_back(first_tick_from(seconds, setup.tick_rate), &table);
  }
  std::sort(order.begin(), order.end());

  std::vector<ScriptCommand> script;
  for (const auto& [tick, table] : order) {
    Command command = read_command(*table, names);
    check_command(command, *table, setup, names);

    script.push_back({tick, std::move(command), table->origin()});
  }
  return script;
}

Command parse_command(std::string_view text) {
  Vocabulary names;
  for (NameList* list : {&names.archetypes, &names.skills, &names.effects, &names.factions,
                         &names.groups, &names.modes}) {
    list->allow_any();
  }
  const Node table = parse_toml(text, "script");
  if (const Node* time = table.find("time"))
    time->fail("a command for a running world has no time");
  return read_command(table, names);
}

std::string_view name_of_command(const Command& command) {
  return std::visit([](const auto& body) { return body.kName; }, command);
}

std::vector<Signature> script_signatures() {
  std::vector<Signature> signatures;
  for (const Verb& verb : verbs_of(std::type_identity<Command>()))
    signatures.push_back(verb.signature);
  return signatures;
}

}  // namespace mobmind::content
