#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "content/loading/world_text.h"
#include "content/toml/origin.h"
#include "sim/api/commands.h"
#include "sim/api/setup.h"

namespace mobmind {

struct Expectation;

struct ScriptCommand {
  // The first tick at or after its time.
  Tick tick = 0;
  Command command;
  Origin origin;
};

// A world file, or a bare level file, read and checked.
struct LoadedWorld {
  std::string name;
  // Seconds, for `simulate` and `test`.
  double duration = 10;
  WorldSetup setup;
  // By tick, and within a tick in file order.
  std::vector<ScriptCommand> script;
  std::vector<std::shared_ptr<const Expectation>> expectations;
  // Each names its file.
  std::vector<std::string> warnings;
  // The file itself, then those that it includes: all that its Rules were read from.
  std::vector<std::filesystem::path> files;
  // For recordings: what those files held, and the hashes of content/loading/hashes.h.
  WorldTexts texts;
  std::uint64_t level_hash = 0;
  std::uint64_t layout_hash = 0;
};

// Hands out a script's commands tick by tick. The script must outlive it.
class ScriptPlayer {
 public:
  explicit ScriptPlayer(const std::vector<ScriptCommand>& script) : script_(&script) {}

  // Passes over the commands of earlier ticks.
  void skip_to(Tick tick) {
    while (next_ < script_->size() && (*script_)[next_].tick < tick) ++next_;
  }

  // Appends the commands that are due by this tick, and returns their entries.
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
