#include "app/loading.h"

#include <fmt/core.h>

#include <chrono>

#include "app/log.h"

namespace mobmind::app {

std::vector<Option> LoadFlags::after(std::vector<Option> options) {
  options.push_back({"--threads", "Worker threads; 0 is one a core", &threads, 0, 1024});
  options.push_back({.name = "--cache-dir",
                     .help = "Where baked navmeshes are kept, in place of $XDG_CACHE_HOME/mobmind",
                     .value = &cache_dir,
                     .variable = "MOBMIND_CACHE_DIR"});
  options.push_back({"--no-cache", "Neither read nor write baked navmeshes", &no_cache});
  return options;
}

LoadOptions LoadFlags::load_options() const {
  using Clock = std::chrono::steady_clock;
  LoadOptions options;
  if (!no_cache) options.cache_dir = cache_dir.empty() ? default_cache_dir().string() : cache_dir;
  options.progress = [last = Clock::now(), shown = false](
                         const std::string& level, std::size_t done, std::size_t all) mutable {
    const bool is_end = done == all;
    if (is_end ? !shown : Clock::now() - last < std::chrono::milliseconds(500)) return;
    log_info(fmt::format("baking the navmesh of {}: {} of {} tiles", level, done, all));
    last = Clock::now();
    shown = !is_end;
  };
  return options;
}

void log_warnings(const LoadedWorld& world) {
  for (const std::string& warning : world.warnings) log_warning(warning);
}

}  // namespace mobmind::app
