#include "content/schema/reference.h"

#include <fmt/core.h>

#include "content/scenarios/expectation_reader.h"
#include "content/schema/level_keys.h"
#include "content/schema/placement_keys.h"
#include "content/schema/reaction_keys.h"
#include "content/schema/rule_keys.h"

namespace mobmind::content {

std::vector<ReferenceTable> key_reference() {
  std::vector<ReferenceTable> tables = expectation_reference();
  const auto add = [&](const char* name, auto describe) {
    tables.push_back({name, Keys::described(describe)});
  };
  add("world", outline_keys);
  add("level", level_keys);
  add("layers", layer_keys);
  add("archetypes", archetype_keys);
  add("skills", skill_keys);
  add("effects", effect_keys);
  add("factions", faction_keys);
  add("players", player_keys);
  add("conditions", condition_keys);
  add("selectors", selector_keys);
  tables.push_back({"rules", describe_rule(Holder::mob)});
  add("multipliers", multiplier_keys);
  add("groups", group_keys);
  add("routes", route_keys);
  add("stops", stop_keys);
  add("mobs", mob_keys);
  add("spawners", spawner_keys);
  add("doors", door_keys);
  add("obstacles", obstacle_keys);
  add("regions", region_keys);
  add("lamps", lamp_keys);
  add("things", thing_keys);
  add("links", link_keys);
  return tables;
}

std::string rows_of(const std::vector<Key>& keys, const std::string& prefix) {
  std::string text;
  for (const Key& key : keys) {
    if (!key.is_listed) continue;
    const std::string name = prefix + std::string(key.name);
    text += fmt::format("| `{}` | {} | {} | {} | {} |\n", name,
                        key.is_required ? "required" : key.fallback, key.unit, key.values.words,
                        key.meaning);
    if (key.inner) text += rows_of(key.inner(), name + ".");
  }
  return text;
}

}  // namespace mobmind::content
