#include "app/loading.h"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "app/log.h"

namespace mobmind::app {

namespace {

// It logs twice a second, and nothing at all of a quick bake.
class BakeLog {
 public:
  void operator()(const std::string& level, std::size_t done, std::size_t all) {
    const auto now = std::chrono::steady_clock::now();
    if (!std::exchange(is_baking_, done < all)) {
      last_ = now;
      has_logged_ = false;
    }
    if (now - last_ < std::chrono::milliseconds(500) && (is_baking_ || !has_logged_)) return;
    log_info(fmt::format("baking the navmesh of {}: {} of {} tiles", level, done, all));
    last_ = now;
    has_logged_ = true;
  }

 private:
  std::chrono::steady_clock::time_point last_;
  bool is_baking_ = false;
  bool has_logged_ = false;
};

}  // namespace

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
  LoadOptions options{.progress = BakeLog()};
  if (!no_cache) options.cache_dir = cache_dir.empty() ? default_cache_dir().string() : cache_dir;
  return options;
}

void log_warnings(const LoadedWorld& world) {
  for (const std::string& warning : world.warnings) log_warning(warning);
}

}  // namespace mobmind::app
