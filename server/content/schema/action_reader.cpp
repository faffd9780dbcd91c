#include "content/schema/action_reader.h"

#include "content/schema/fields.h"
#include "content/schema/script.h"
#include "content/toml/file_limits.h"
#include "sim/api/actions.h"

namespace mobmind::content {

namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

class ActionReader {
 public:
  ActionReader(const Node& table, const Signature& verb, Holder holder, Vocabulary& names)
      : table_(table), rest_(table), verb_(verb), holder_(holder), names_(names) {}

  Action read(std::string_view region) {
    for (const Node& node : table_.children) take_if_special(node);
    add_subject();
    add_parties();
    add_place(region);
    std::vector<std::string_view> filled;
    for (const Binding& binding : action_.bindings) filled.push_back(binding.field);
    if (verb_.name == "knockback") filled.emplace_back("direction");
    action_.command = read_command(rest_, names_, filled);
    if (auto* spawn = std::get_if<command::Spawn>(&*action_.command);
        spawn != nullptr && !table_["at"])
      spawn->place = spawn_place_;
    if (auto* spawn = std::get_if<command::Spawn>(&*action_.command);
        spawn != nullptr && is_bound("at"))
      spawn->place.clear();
    return action_;
  }

 private:
  bool has_field(std::string_view key) const { return lists(verb_.fields, key); }
  bool is_bound(std::string_view key) const {
    return std::ranges::count(action_.bindings, key, &Binding::field) > 0;
  }
  bool is_of_skill() const { return holder_ == Holder::skill || holder_ == Holder::ground_skill; }
  bool has_doer() const { return holder_ == Holder::mob || is_of_skill(); }

  void take_if_special(const Node& node) {
    if (!has_field(node.key)) return;
    const auto* text = std::get_if<std::string>(&node.value);
    const Gap gap = gap_in(verb_.name, node.key);
    const bool is_entity = gap == Gap::entity;
    const bool is_point = gap == Gap::point;
    // Large ids are written as text.
    const bool is_word =
        text != nullptr && text->find_first_not_of("0123456789") != std::string::npos;
    if ((is_entity && (is_word || is_selector(node))) || (is_point && is_selector(node))) {
      action_.bindings.push_back({node.key, read_selector(node, names_)});
    } else if (is_point && text != nullptr && verb_.name != "spawn") {
      action_.bindings.push_back({node.key, std::nullopt, node.as_name()});
    } else if (gap == Gap::seconds && node.is<Node::List>()) {
      action_.seconds = read_seconds(node, kDuration);
    } else {
      return;
    }
    std::erase_if(rest_.children, [&](const Node& child) { return child.key == node.key; });
  }

  void bind_if_absent(std::string_view key, std::optional<Pool> pool) {
    if (!has_field(key) || table_[key]) return;
    action_.bindings.push_back(
        {std::string(key), pool ? std::optional(Selector{.of = *pool}) : std::nullopt});
  }

  // A skill's user is the one who speaks, casts or dashes, whoever was struck.
  void add_subject() {
    const bool is_deed = is_among(verb_.name, {"say", "cast", "dash", "call", "threat"});
    if (is_deed && (is_of_skill() || verb_.name == "say")) return bind_if_absent("mob", Pool::self);
    if (verb_.name == "skill") return bind_if_absent("source", Pool::self);
    bind_if_absent(has_field("mob")                          ? "mob"
                   : gap_in(verb_.name, "id") == Gap::entity ? "id"
                                                             : "target",
                   std::nullopt);
  }

  void add_parties() {
    const std::string_view verb = verb_.name;
    if (verb == "signal" ||
        (!is_among(verb, {"noise", "skill"}) && (has_doer() || holder_ == Holder::group)))
      bind_if_absent("source", Pool::self);
    if (verb == "spawn" && has_doer()) bind_if_absent("owner", Pool::self);
    if (verb == "attack") bind_if_absent("target", Pool::cause);
    if (verb == "skill" && !table_["at"]) bind_if_absent("target", Pool::target);
    if (is_of_skill() &&
        (verb == "threat" || (verb == "dash" && !table_["to"] && holder_ == Holder::skill)))
      bind_if_absent("target", std::nullopt);
  }

  // A point that is bound to nothing is where the skill landed.
  void add_place(std::string_view region) {
    const bool is_spawn = verb_.name == "spawn";
    if (holder_ == Holder::ground_skill && verb_.name == "dash" && !table_["target"])
      bind_if_absent("to", std::nullopt);
    if (holder_ == Holder::ground_skill && verb_.name == "teleport")
      bind_if_absent("to", std::nullopt);
    if ((holder_ == Holder::ground_skill && is_spawn) || (is_of_skill() && verb_.name == "noise"))
      return bind_if_absent("at", std::nullopt);
    if (verb_.name == "noise" || (is_spawn && holder_ == Holder::group))
      return bind_if_absent("at", Pool::self);
    spawn_place_ = has_doer() || table_["owner"] ? "owner"
                   : holder_ == Holder::region   ? region
                                                 : "anywhere";
  }

  const Node& table_;
  // These keys are left for the reader of commands.
  Node rest_;
  const Signature& verb_;
  Holder holder_;
  Vocabulary& names_;
  Action action_;
  std::string spawn_place_;
};

Action read_wait(const Node& table) {
  constexpr std::string_view kKeys[] = {"do", "seconds"};
  table.refuse_keys_but(kKeys);
  return {.seconds = read_seconds(table.require("seconds"), kDuration)};
}

}  // namespace

Gap gap_in(std::string_view verb, std::string_view key) {
  if (is_among(key, {"mob", "target", "source", "leader", "owner"}) ||
      (key == "id" && is_among(verb, {"remove", "faction", "untargetable", "walk"})))
    return Gap::entity;
  if (is_among(key, {"at", "to"}) && verb != "flee") return Gap::point;
  return key == "duration" ? Gap::seconds : Gap::none;
}

Actions read_actions(const Node& list, Holder holder, Vocabulary& names, std::string_view region) {
  static const std::vector<Signature> verbs = script_signatures();
  std::vector<std::string_view> words;
  for (const Signature& verb : verbs) words.push_back(verb.name);
  words.emplace_back("wait");
  ActionList read;
  for (const Node& table : list.as_list(limits::kListInArchetype)) {
    table.as_table();
    if (const Node* time = table.find("time"))
      time->fail(R"(an action has no `time`; put `{ do = "wait", seconds = 2 }` before it)");
    const std::size_t index = table.require("do").as_one_of(words);
    read.actions.push_back(index == verbs.size()
                               ? read_wait(table)
                               : ActionReader(table, verbs[index], holder, names).read(region));
  }
  return read.actions.empty() ? nullptr : std::make_shared<const ActionList>(std::move(read));
}

}  // namespace mobmind::content
