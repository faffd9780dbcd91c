#pragma once

#include <functional>
#include <string>

#include "sim/api/actions.h"

namespace mobmind::testing {

// Adds rules, modes, skills, groups and regions to a random world. Triggers, selectors and actions
// are dealt out in turn, so that every world has each of them.
//
// A rule adds to the counter that is named after its trigger, and an action to the one named after
// its command. Whoever a selector finds is told the selector's name.
class RandomEncounters {
 public:
  RandomEncounters(Random& random, std::function<Vec3()> any_point)
      : random_(random), any_point_(std::move(any_point)) {}

  void add_to(Rules& rules);
  static std::size_t kinds_of_action();

 private:
  Condition any_condition();
  Selector next_selector();
  Action next_action();
  Actions next_actions(const std::string& counter);
  Rule rule_on(std::optional<RuleTrigger> trigger);
  Rule timer_rule();
  void add_skills(Rules& rules);
  void add_to(Archetype& archetype, Rules& rules);

  Random& random_;
  std::function<Vec3()> any_point_;
  std::size_t selectors_dealt_ = 0;
  std::size_t actions_dealt_ = 0;
  std::size_t rules_dealt_ = 0;
};

}  // namespace mobmind::testing
