#pragma once

// An action is a command with gaps, which selectors fill each time that it runs. Lists of actions
// hold only names, and are stored whole with whatever is waiting to run them.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "sim/api/commands.h"

namespace mobmind {

// This fills one field of a command: an id with whoever is selected, and a point with where they
// stand.
struct Binding {
  std::string field;
  // Unset, it is whom the rule or the skill is about: see docs/encounters.md.
  std::optional<Selector> selector;
  // A region or a tag, if it is not empty, gives a point instead.
  std::string place;
  MOBMIND_FIELDS(field, selector, place)
};

struct Action {
  // Without a command, the action only delays the rest by `seconds`.
  std::optional<Command> command;
  std::vector<Binding> bindings;
  // Beside a command, this is its `duration`.
  std::optional<Seconds> seconds;
  MOBMIND_FIELDS(command, bindings, seconds)

  template <class T>
  const T* as() const {
    return command ? std::get_if<T>(&*command) : nullptr;
  }
};

struct ActionList {
  std::vector<Action> actions;
  MOBMIND_FIELDS(actions)

  template <class T>
  bool has() const {
    return std::ranges::any_of(actions, [](const Action& action) { return action.as<T>(); });
  }
};

}  // namespace mobmind
