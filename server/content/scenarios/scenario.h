#pragma once

#include <string>
#include <vector>

#include "content/loading/loaded_world.h"
#include "sim/api/world.h"

namespace mobmind {

struct ScenarioResult {
  // For each expectation that failed: its file and line, and then what happened instead.
  std::vector<std::string> failures;
  // The script's refused commands that no expectation asked for.
  std::vector<std::string> refusals;
};

// Runs a world for its duration and checks its expectations.
ScenarioResult run_scenario(const LoadedWorld& world, WorldOptions options = {});

}  // namespace mobmind
