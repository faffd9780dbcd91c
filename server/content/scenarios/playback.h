#pragma once

#include "content/json/json_lines.h"
#include "content/loading/loaded_world.h"
#include "sim/api/world.h"

namespace mobmind {

// Runs a world and its script without a clock. The loaded world must outlive it.
class Playback {
 public:
  // It runs the ticks from 0 to `seconds`, both included.
  Playback(const LoadedWorld& loaded, double seconds, WorldOptions options = {});

  // False once the last tick has been run.
  bool step();

  const World& world() const { return world_; }
  // These three are of the tick just run.
  const Frame& frame() const { return frame_; }
  Moment moment() const { return {frame_.tick, world_.tick_rate()}; }
  struct Refused {
    const ScriptCommand* entry = nullptr;
    const CommandResult* result = nullptr;

    // With its file and line.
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
