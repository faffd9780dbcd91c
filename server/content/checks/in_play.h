#pragma once

// Some mistakes show only when a whole world is in view. InPlay lists the tables that matter for
// that: all that the world file itself holds, and what it uses of the files that it includes. A
// shared bestiary may then hold mobs whose doors, tags and signals this world lacks.

#include <set>

#include "content/loading/archetype_tables.h"
#include "content/loading/loaded_world.h"

namespace mobmind::content {

struct TableInPlay {
  const Node& table;
  // This is the key of the table or of its list, such as "sight" or "rules". For a definition it is
  // the section, such as "skills", and for the file itself it is "world".
  std::string_view role;
  std::string_view parent_role;
  // This is the archetype or the mode that the table is part of, if any.
  const Archetype* archetype = nullptr;

  bool is_command() const { return role == "script" || role == "then"; }
  bool does(std::string_view verb) const { return is_command() && table["do"].text() == verb; }
  bool is_skill() const { return role == "skills" || role == "attack"; }
};

// The document and the world must have been read without an error, and must outlive it.
class InPlay {
 public:
  InPlay(const Document& document, const LoadedWorld& loaded, const Vocabulary& names);
  InPlay(const InPlay&) = delete;
  InPlay& operator=(const InPlay&) = delete;

  // A table that is inherited comes once for each heir.
  const std::vector<TableInPlay>& tables() const { return tables_; }
  // This says whether an archetype in play lists the skill, or a command names it.
  bool uses_skill(const std::string& name) const { return used_skills_.contains(name); }
  // This says whether a spawner, a command or a split makes mobs of the archetype.
  bool spawns(std::string_view archetype) const { return spawned_.contains(archetype); }

  const LoadedWorld& world;

 private:
  void add_own_tables(const Document& document);
  void add_archetype(std::string_view name);
  void add_skill(std::string_view name);
  void add_inner(const Node& value, std::string_view role, const TableInPlay& parent);
  void follow_names(const TableInPlay& played);

  std::vector<ArchetypeTable> merged_;
  // These hold what is not in play yet.
  std::multimap<std::string_view, std::size_t> waiting_archetypes_;
  std::map<std::string_view, const Node*> waiting_skills_;
  std::vector<TableInPlay> tables_;
  std::set<std::string_view> used_skills_;
  std::set<std::string_view> spawned_;
};

}  // namespace mobmind::content
