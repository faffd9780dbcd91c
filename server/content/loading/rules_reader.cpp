#include "content/loading/rules_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "content/loading/archetype_tables.h"
#include "content/loading/markers.h"
#include "content/loading/placements.h"
#include "content/schema/reaction_keys.h"
#include "content/schema/rule_keys.h"
#include "content/toml/file_limits.h"

namespace mobmind::content {

namespace {

std::span<const Node> declare(const Node* section, std::size_t most, NameList& list) {
  const std::span<const Node> definitions = definitions_of(section, most);
  for (const Node& definition : definitions) {
    if (list.add(definition.key) == most)
      definition.fail(fmt::format("is over the limit of {}", most));
  }
  return definitions;
}

template <class T>
T read_named(const Node& table, Describe<T> describe, Vocabulary& names) {
  T item;
  item.name = Name(table.key);
  Keys(names, describe, item).read(table);
  return item;
}

void read_factions(const Node* section, Vocabulary& names, std::vector<Faction>& factions) {
  for (const Faction& built_in : factions) names.factions.add(built_in.name.text());
  const std::span<const Node> tables = declare(section, limits::kFactions, names.factions);
  factions.resize(names.factions.size());
  for (const Node& table : tables) {
    Faction& faction = factions[names.factions.add(table.key)];
    faction.name = Name(table.key);
    Keys(names, faction_keys, faction).read(table);
  }
}

Effect read_effect(const Node& table, Vocabulary& names) {
  const Effect effect = read_named(table, effect_keys, names);
  if (effect.kind == EffectKind::slow && effect.strength > 1) {
    table.require("strength").fail_for_not("from 0 to 1 for a slow");
  }
  if (effect.kind != EffectKind::modify && table["multiply"])
    table["multiply"].fail(R"(needs `kind = "modify"`)");
  if (effect.kind == EffectKind::modify) table.require("multiply");
  return effect;
}

void settle_skill(const Node& table, Skill& skill) {
  const bool is_harmless = skill.is_for_friends() || skill.picks(Pool::self) || table["then"];
  if (is_harmless && !table["damage"]) skill.damage = 0;
  if (skill.angle > 0 && (skill.width > 0 || skill.radius > 0 || skill.speed > 0))
    table["angle"].fail("a cone has no `width`, `radius` or `speed`");
  if (skill.width > 0 && skill.radius > 0 && skill.speed == 0)
    table["width"].fail("give either `width` for a line, or `radius` for a circle");
  if (skill.speed > 0 && skill.speed < 0.01F) table["speed"].fail_for_not("0, or at least 0.01");
}

void check_tactics(const Node& table, const Archetype& archetype, const Rules& rules) {
  if (archetype.tactic == Tactic::seek) {
    table.require("tactic").fail(
        R"(`seek` needs a tag: tactics = [{ use = "seek", tag = "..." }])");
  }
  for (std::size_t i = 0; i < archetype.tactics.size(); ++i) {
    const TacticRule& rule = archetype.tactics[i];
    if ((rule.use == Tactic::seek) == rule.tag.empty()) {
      table.require("tactics").children[i].fail(
          "`seek` needs a `tag`, and no other tactic takes one");
    }
  }
  float longest = archetype.attack.range;
  for (const SkillIndex skill : archetype.skills)
    longest = std::max(longest, rules.skills[skill].range);
  const float nearest = archetype.ranged_min.value_or(0.5F * archetype.attack.range);
  const float farthest = archetype.ranged_max.value_or(0.9F * longest);
  if (nearest > farthest) {
    table.require(archetype.ranged_min ? "ranged_min" : "ranged_max")
        .fail(fmt::format("`ranged_min` ({:g}) is above `ranged_max` ({:g})", nearest, farthest));
  }
}

void check_limbs(const Node& table, const std::vector<Limb>& limbs) {
  for (std::size_t i = 0; i < limbs.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (limbs[i].name == limbs[j].name)
        table.require("limbs").children[i].fail("two limbs have this name");
    }
  }
  const auto can_be_hit = [](const Limb& limb) { return limb.weight > 0; };
  if (!limbs.empty() && std::none_of(limbs.begin(), limbs.end(), can_be_hit)) {
    table.require("limbs").fail("at least one limb needs a `weight` above 0");
  }
}

Archetype read_archetype(const ArchetypeTable& merged, const Rules& rules, Vocabulary& names) {
  const Node& table = merged.table;
  names.mode_being_read = merged.mode_lists_rules ? merged.mode : "";
  Archetype archetype = read_named(table, archetype_keys, names);
  names.mode_being_read.clear();
  if (!merged.mode.empty()) archetype.mode = Name(merged.mode);
  if (const Node* attack = table.find("attack")) settle_skill(*attack, archetype.attack);
  check_tactics(table, archetype, rules);
  check_limbs(table, archetype.limbs);
  return archetype;
}

template <class T>
void sort_by_name(std::vector<T>& items) {
  std::ranges::sort(items, {}, [](const T& item) { return item.name.text(); });
}

void read_holders(const Outline& outline, Rules& rules, Vocabulary& names) {
  for (const Node& table : definitions_of(outline.groups, limits::kDefinitions))
    rules.groups.push_back(read_named(table, group_keys, names));
  for (const Node& table : definitions_of(outline.regions, limits::kRegions)) {
    if (table["rules"])
      rules.regions.push_back(
          {Name(table.key), read_rule_list(table["rules"], Holder::region, names, table.key)});
  }
  if (outline.rules != nullptr) rules.rules = read_rule_list(*outline.rules, Holder::world, names);
  sort_by_name(rules.groups);
  sort_by_name(rules.regions);
}

void add_default_archetypes(const LevelSource& level, Vocabulary& names, Rules& rules) {
  for (const Marker& marker : level.markers) {
    if (marker.kind != MarkerKind::mob && marker.kind != MarkerKind::spawner) continue;
    const Node table = table_of(marker);
    const std::string& name = table.require("archetype").as_name();
    if (names.archetypes.add(name) < rules.archetypes.size()) continue;
    if (rules.archetypes.size() == limits::kArchetypes) {
      table.fail(fmt::format("over the limit of {} archetypes", limits::kArchetypes));
    }
    rules.archetypes.emplace_back().name = Name(name);
  }
}

}  // namespace

Rules read_rules(const Document& document, const LevelSource& level, Vocabulary& names) {
  const Outline& outline = document.outline();
  Rules rules;
  rules.combat = outline.combat;
  rules.movement = outline.movement;
  for (const Layer& layer : level.layers) names.layers.add(layer.name);
  if (outline.players != nullptr) Keys(names, player_keys, rules.players).read(*outline.players);
  read_factions(outline.factions, names, rules.factions);
  for (const Node& table : declare(outline.effects, limits::kDefinitions, names.effects)) {
    rules.effects.push_back(read_effect(table, names));
  }
  // Actions may name any of these, wherever it is defined.
  declare(outline.archetypes, limits::kArchetypes, names.archetypes);
  declare(outline.groups, limits::kDefinitions, names.groups);
  const std::span<const Node> skills = declare(outline.skills, limits::kDefinitions, names.skills);
  const std::vector<ArchetypeTable> archetypes = merge_archetypes(outline, names.archetypes);
  for (const ArchetypeTable& merged : archetypes) {
    if (!merged.mode.empty()) names.modes.add(merged.mode);
    if (const Node& name = merged.table["attack"]["name"]) names.attacks.insert(name.as_name());
  }
  read_routes(outline.routes, markers_used_by(document, level), names);

  for (const Node& table : skills)
    settle_skill(table, rules.skills.emplace_back(read_named(table, skill_keys, names)));
  for (const ArchetypeTable& merged : archetypes)
    rules.archetypes.push_back(read_archetype(merged, rules, names));
  read_holders(outline, rules, names);
  if (document.is_bare_level()) add_default_archetypes(level, names, rules);
  return rules;
}

}  // namespace mobmind::content
