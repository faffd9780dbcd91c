#pragma once

// The cache holds the levels that are in use, so that each is read and baked once.

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "content/loading/world_loader.h"

namespace mobmind {

class LevelCache {
 public:
  LevelCache(const Workers& workers, LoadOptions options)
      : workers_(workers), options_(std::move(options)) {}

  // Doors, links and agent sizes depend on what the level's files hold, so the NavSpec is asked for
  // once those are read. A bad level throws InputError.
  std::shared_ptr<const Level> get(const SourceSpec& spec,
                                   const std::function<NavSpec(const LevelSource&)>& plan);

 private:
  std::shared_ptr<const Level> bake(LevelSource source, NavSpec nav, bool worth_keeping) const;

  const Workers& workers_;
  LoadOptions options_;
  std::mutex mutex_;
  std::multimap<std::string, std::weak_ptr<const Level>> by_source_;
};

}  // namespace mobmind
