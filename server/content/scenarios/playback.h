#pragma once

// A Playback runs a world and its script without a clock, for `simulate` and `test`.

#include "content/json/json_lines.h"
#include "content/loading/loaded_world.h"
#include "sim/api/world.h"

namespace mobmind {

// The loaded world must outlive the playback.
class Playback {
 public:
  // It runs the ticks from 0 to `seconds`, both included.
  Playback(const LoadedWorld& loaded, double seconds, WorldOptions options = {});

  // This returns false once the last tick has been run.
  bool step();

  const World& world() const { return world_; }
  // These three describe the tick that was just run.
  const Frame& frame() const { return frame_; }
  Moment moment() const { return {frame_.tick, world_.tick_rate()}; }
  struct Refused {
    const ScriptCommand* entry = nullptr;
    const CommandResult* result = nullptr;

    // The description names the command's file and line.
    std::string describe() const;
  };
  std::span<const Refused> refused() const { return refused_; }

 private:
  World world_;
  ScriptPlayer script_;
  Tick last_tick_;
  std::vector<Command> commands_;
  Frame frame_;
  std::vector<Refused> refused_;
};

}  // namespace mobmind
