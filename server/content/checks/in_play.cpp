#include "content/checks/in_play.h"

#include "content/schema/fields.h"

namespace mobmind::content {

InPlay::InPlay(const Document& document, const LoadedWorld& loaded, const Vocabulary& names)
    : world(loaded), merged_(merge_archetypes(document.outline(), names.archetypes)) {
  for (std::size_t index = 0; index < merged_.size(); ++index)
    waiting_archetypes_.emplace(merged_[index].table.key, index);
  for (const Node& skill : document.root()["skills"].children)
    waiting_skills_.emplace(skill.key, &skill);
  add_own_tables(document);
  // The level's markers place some that the file does not name.
  const std::vector<Archetype>& archetypes = world.setup.rules->archetypes;
  for (const MobSetup& mob : world.setup.mobs) add_archetype(archetypes[mob.archetype].name.text());
  for (const SpawnerSetup& spawner : world.setup.spawners) {
    add_archetype(archetypes[spawner.archetype].name.text());
    spawned_.insert(archetypes[spawner.archetype].name.text());
  }
  // The list grows as it is walked, and its first entry is the file, whose sections are in it.
  for (std::size_t next = 1; next < tables_.size(); ++next) {
    const TableInPlay played = tables_[next];
    if (played.role == "expect" || played.role == "level") continue;
    follow_names(played);
    for (const Node& child : played.table.children) {
      if (child.key != "archetype" && child.key != "clips") add_inner(child, child.key, played);
    }
  }
}

void InPlay::add_own_tables(const Document& document) {
  const Node& root = document.root();
  const TableInPlay file{root, "world"};
  tables_.push_back(file);
  for (const Node& section : root.children) {
    if (lists("effects, groups, regions, routes", section.key)) {
      for (const Node& definition : section.children) add_inner(definition, section.key, file);
    } else if (!lists("archetypes, skills, factions", section.key)) {
      add_inner(section, section.key, file);
    }
  }
  for (const Node& skill : root["skills"].children) {
    if (skill.file == root.file) add_skill(skill.key);
  }
  // A host may spawn any archetype, but one that others extend need not be whole by itself.
  std::set<std::string_view> extended;
  for (const Node& table : root["archetypes"].children) extended.insert(table["extends"].text());
  for (const Node& table : root["archetypes"].children) {
    if (table.file == root.file && !extended.contains(table.key)) add_archetype(table.key);
  }
}

void InPlay::add_archetype(std::string_view name) {
  const auto [first, last] = waiting_archetypes_.equal_range(name);
  for (auto entry = first; entry != last; ++entry) {
    tables_.push_back({merged_[entry->second].table, "archetypes", "world",
                       &world.setup.rules->archetypes[entry->second]});
  }
  waiting_archetypes_.erase(first, last);
}

void InPlay::add_skill(std::string_view name) {
  if (const auto entry = waiting_skills_.extract(name))
    tables_.push_back({*entry.mapped(), "skills", "world"});
}

void InPlay::add_inner(const Node& value, std::string_view role, const TableInPlay& parent) {
  const auto add = [&](const Node& node) {
    if (node.is<Node::Table>()) tables_.push_back({node, role, parent.role, parent.archetype});
  };
  add(value);
  if (value.is<Node::List>()) std::ranges::for_each(value.children, add);
}

void InPlay::follow_names(const TableInPlay& played) {
  const auto spawn = [&](std::string_view name) {
    add_archetype(name);
    if (played.role != "mobs") spawned_.insert(name);
  };
  const Node& archetype = played.table["archetype"];
  if (archetype.is<std::string>()) spawn(archetype.text());
  for (const Node& weight : archetype.children) spawn(weight.key);
  if (const Node& skills = played.table[played.is_command() ? "skill" : "skills"]) {
    for (const Node& name : skills.as_texts(SIZE_MAX)) {
      add_skill(name.text());
      used_skills_.insert(name.text());
    }
  }
}

}  // namespace mobmind::content
