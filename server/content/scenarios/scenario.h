#pragma once

// This header runs a world for its duration and checks its expectations, for `mobmind test`.

#include <string>
#include <vector>

#include "content/loading/loaded_world.h"
#include "sim/api/world.h"

namespace mobmind {

struct ScenarioResult {
  // Each failure gives the expectation's file and line, and then what happened instead.
  std::vector<std::string> failures;
  // These are the script's refused commands that no expectation asked for.
  std::vector<std::string> refusals;
};

ScenarioResult run_scenario(const LoadedWorld& world, WorldOptions options = {});

}  // namespace mobmind
