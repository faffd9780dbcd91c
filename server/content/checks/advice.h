#pragma once

// `mobmind check` warns of what loads but cannot be meant. docs/world-files.md lists the warnings.

#include <tuple>

#include "content/checks/in_play.h"

namespace mobmind::content {

// The warnings come in the order of their files and lines.
std::vector<std::string> advise_on_file(const InPlay& play);

class Advice {
 public:
  // What many archetypes inherit is told once.
  void add(const Node& node, const std::string& text);
  bool is_full() const;
  std::vector<std::string> lines() const;

 private:
  std::set<std::tuple<std::string, std::size_t, std::string>> warnings_;
};

void advise_on_values(const InPlay& play, Advice& advice);
void advise_on_names(const InPlay& play, Advice& advice);
void advise_on_conditions(const InPlay& play, Advice& advice);
void advise_on_script(const InPlay& play, Advice& advice);

}  // namespace mobmind::content
