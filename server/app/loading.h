#pragma once

// These are the flags of every subcommand that loads a world.

#include <string>
#include <vector>

#include "app/subcommand.h"
#include "content/loading/world_loader.h"

namespace mobmind::app {

struct LoadFlags {
  // With 0 there is one thread for each core.
  int threads = 0;
  std::string cache_dir;
  bool no_cache = false;

  // It returns `options`, followed by --threads, --cache-dir and --no-cache.
  std::vector<Option> after(std::vector<Option> options);
  // It logs the progress of long bakes.
  LoadOptions load_options() const;
};

void log_warnings(const LoadedWorld& world);

}  // namespace mobmind::app
