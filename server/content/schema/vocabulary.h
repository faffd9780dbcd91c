#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "content/toml/node.h"
#include "sim/api/setup.h"

namespace mobmind::content {

// The names of one kind, numbered as they were added.
class NameList {
 public:
  explicit NameList(std::string_view kind) : kind_(kind) {}

  // A name that is there already keeps its number.
  std::size_t add(std::string_view name);
  std::size_t size() const { return indices_.size(); }
  // Throws InputError for an unknown name.
  std::size_t index_of(const Node& name) const;
  // One bit for each name in the list.
  std::uint32_t mask_of(const Node& names) const;

 private:
  std::string_view kind_;
  std::map<std::string, std::size_t, std::less<>> indices_;
};

// Everything that a world file can refer to by name.
struct Vocabulary {
  NameList archetypes{"archetype"};
  NameList skills{"skill"};
  NameList effects{"effect"};
  NameList factions{"faction"};
  NameList layers{"layer"};
  NameList route_names{"route"};
  std::vector<Route> routes;
  // Counts the stops of every copy of a route, against their limit.
  std::size_t stops_used = 0;
};

}  // namespace mobmind::content
