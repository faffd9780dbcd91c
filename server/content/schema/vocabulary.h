#pragma once

// The vocabulary turns the names in a world file into the indices that the simulation uses.

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/node.h"
#include "sim/api/setup.h"

namespace mobmind::content {

// A NameList numbers the names of one kind in the order in which they were added.
class NameList {
 public:
  explicit NameList(std::string_view kind) : kind_(kind) {}

  // A name that is there already keeps its number.
  std::size_t add(std::string_view name);
  std::size_t size() const { return indices_.size(); }
  // From now on an unknown name counts as number 0, and the world is left to refuse it.
  void allow_any() { allows_any_ = true; }
  // An unknown name throws InputError.
  std::size_t index_of(const Node& name) const;
  // The mask has one bit for each name in the list.
  std::uint32_t mask_of(const Node& names) const;

 private:
  std::string_view kind_;
  bool allows_any_ = false;
  std::map<std::string, std::size_t, std::less<>> indices_;
};

// The Vocabulary holds everything that a world file can refer to by name.
struct Vocabulary {
  NameList archetypes{"archetype"};
  NameList skills{"skill"};
  NameList effects{"effect"};
  NameList factions{"faction"};
  NameList layers{"layer"};
  NameList route_names{"route"};
  NameList groups{"group"};
  NameList modes{"mode"};
  // A command may name a plain attack in place of a skill.
  std::set<std::string> attacks{std::string(Skill().name.text())};
  std::vector<Route> routes;
  // This counts the stops of every copy of a route against their limit.
  std::size_t stops_used = 0;
  // The rules that a mode lists itself are named after it.
  std::string mode_being_read;
};

}  // namespace mobmind::content
