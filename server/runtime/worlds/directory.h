#pragma once

// The directory lists the worlds that run, by name. The network thread writes it, and any thread
// may read it.

#include <map>
#include <memory>
#include <mutex>

#include "content/loading/loaded_world.h"
#include "geometry/level.h"
#include "runtime/wire/messages.h"

namespace mobmind::runtime {

class JournalPlayer;

class Directory {
 public:
  struct Entry {
    WorldInfo info;
    std::shared_ptr<const Level> level;
    std::shared_ptr<const LoadedWorld> source;
    // These are the rules of the latest reload, or null if there has been none.
    std::shared_ptr<const Rules> reloaded_rules;
    // It is null unless the world is a replay.
    std::shared_ptr<const JournalPlayer> playback;
  };

  void add(Entry entry) {
    const std::lock_guard lock(mutex_);
    entries_[entry.info.name] = entry;
  }

  void update(const WorldInfo& info) {
    const std::lock_guard lock(mutex_);
    entries_.at(info.name).info = info;
  }

  void set_rules(const std::string& template_name, const std::shared_ptr<const Rules>& rules) {
    const std::lock_guard lock(mutex_);
    for (auto& [name, entry] : entries_) {
      if (entry.info.template_name == template_name) entry.reloaded_rules = rules;
    }
  }

  void remove(const std::string& name) {
    const std::lock_guard lock(mutex_);
    entries_.erase(name);
  }

  std::optional<Entry> find(const std::string& name) const {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(name);
    return found == entries_.end() ? std::nullopt : std::optional(found->second);
  }

  // It returns all of them, or the one with this name.
  std::vector<WorldInfo> list(const std::optional<std::string>& only = {}) const {
    const std::lock_guard lock(mutex_);
    std::vector<WorldInfo> worlds;
    for (const auto& [name, entry] : entries_) {
      if (!only || name == *only) worlds.push_back(entry.info);
    }
    return worlds;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace mobmind::runtime
