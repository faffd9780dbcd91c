#include <fmt/core.h>

#include <algorithm>

#include "app/loading.h"
#include "app/log.h"
#include "app/output.h"
#include "content/scenarios/scenario.h"

namespace mobmind::app {

namespace {

struct TestFlags {
  std::vector<std::string> files;
  bool no_sleep = false;
  LoadFlags load;
};

int test_world(const std::string& file, const LoadedWorld& world, const WorldOptions& options) {
  log_warnings(world);
  if (world.expectations.empty()) {
    print(fmt::format("FAIL {}: it has no [[expect]], so nothing was checked\n", file));
    return kFailedCheck;
  }
  const ScenarioResult result = run_scenario(world, options);
  for (const std::string& refusal : result.refusals) log_warning(refusal);
  for (const std::string& failure : result.failures) print(failure);
  const std::size_t all = world.expectations.size();
  print(fmt::format("{} {}: {} of {} expectations hold\n",
                    result.failures.empty() ? "ok  " : "FAIL", file, all - result.failures.size(),
                    all));
  return result.failures.empty() ? kSuccess : kFailedCheck;
}

int test(const TestFlags& flags) {
  const Workers workers(flags.load.threads);
  WorldLoader loader(workers, flags.load.load_options());
  // The world is kept while the next one loads, which may then share its level.
  LoadedWorld world;
  int exit_code = kSuccess;
  std::size_t passed = 0;
  for (const std::string& file : flags.files) {
    int outcome = kBadInput;
    try {
      world = loader.load(file);
      outcome = test_world(file, world, {.workers = &workers, .sleep = !flags.no_sleep});
    } catch (const InputError& error) {
      std::fprintf(stderr, "error: %s\n", error.what());
      print(fmt::format("FAIL {}: it does not load\n", file));
    }
    passed += outcome == kSuccess ? 1 : 0;
    exit_code = std::max(exit_code, outcome);
  }
  if (flags.files.size() > 1)
    print(fmt::format("{} of {} worlds pass\n", passed, flags.files.size()));
  return exit_code;
}

}  // namespace

Subcommand test_subcommand() {
  const auto flags = std::make_shared<TestFlags>();
  return {"test", "Simulate worlds and check each [[expect]]",
          flags->load.after({
              {"WORLD", "World files", &flags->files},
              {"--no-sleep", "Keep every mob awake, which changes no event", &flags->no_sleep},
          }),
          [flags] { return test(*flags); }};
}

}  // namespace mobmind::app
