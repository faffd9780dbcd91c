#pragma once

// This header holds the result of loading a world file: the setup of the simulation, its script and
// its expectations.

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "content/loading/world_text.h"
#include "core/origin.h"
#include "sim/api/commands.h"
#include "sim/api/setup.h"

namespace mobmind {

struct Expectation;

struct ScriptCommand {
  // This is the first tick at or after the command's time.
  Tick tick = 0;
  Command command;
  Origin origin;
};

// A LoadedWorld is a world file, or a bare level file, that has been read and checked.
struct LoadedWorld {
  std::string name;
  // `simulate` and `test` run for this many seconds.
  double duration = 10;
  WorldSetup setup;
  // The commands are sorted by tick, and within a tick they keep the file's order.
  std::vector<ScriptCommand> script;
  std::vector<std::shared_ptr<const Expectation>> expectations;
  // Each warning names its file.
  std::vector<std::string> warnings;
  // The rules were read from these: first the file itself, then those that it includes.
  std::vector<std::filesystem::path> files;
  // A recording keeps what those files held, and the hashes of content/loading/hashes.h.
  WorldTexts texts;
  std::uint64_t level_hash = 0;
  std::uint64_t layout_hash = 0;
};

// A ScriptPlayer hands out a script's commands tick by tick. The script must outlive it.
class ScriptPlayer {
 public:
  explicit ScriptPlayer(const std::vector<ScriptCommand>& script) : script_(&script) {}

  // This passes over the commands of earlier ticks.
  void skip_to(Tick tick) {
    while (next_ < script_->size() && (*script_)[next_].tick < tick) ++next_;
  }

  // This appends the commands that are due by the tick, and returns their entries.
  std::span<const ScriptCommand> take(Tick tick, std::vector<Command>& commands) {
    const std::size_t first = next_;
    for (; next_ < script_->size() && (*script_)[next_].tick <= tick; ++next_) {
      commands.push_back((*script_)[next_].command);
    }
    return std::span(*script_).subspan(first, next_ - first);
  }

 private:
  const std::vector<ScriptCommand>* script_;
  std::size_t next_ = 0;
};

}  // namespace mobmind
