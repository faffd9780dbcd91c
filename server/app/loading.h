#pragma once

#include <string>
#include <vector>

#include "app/subcommand.h"
#include "content/loading/world_loader.h"

namespace mobmind::app {

// The flags of every subcommand that loads a world.
struct LoadFlags {
  // 0 is one a core.
  int threads = 0;
  std::string cache_dir;
  bool no_cache = false;

  // `options`, followed by --threads, --cache-dir and --no-cache.
  std::vector<Option> after(std::vector<Option> options);
  // Logs the progress of long bakes.
  LoadOptions load_options() const;
};

void log_warnings(const LoadedWorld& world);

}  // namespace mobmind::app
