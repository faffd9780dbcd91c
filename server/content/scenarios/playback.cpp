#include "content/scenarios/playback.h"

#include "content/scenarios/clock.h"

namespace mobmind {

Playback::Playback(const LoadedWorld& loaded, double seconds, WorldOptions options)
    : world_(loaded.setup, std::move(options)),
      script_(loaded.script),
      last_tick_(last_tick_until(seconds, loaded.setup.tick_rate)) {}

bool Playback::step() {
  if (world_.next_tick() > last_tick_) return false;
  commands_.clear();
  const std::span<const ScriptCommand> entries = script_.take(world_.next_tick(), commands_);
  world_.step(commands_, frame_);
  refused_.clear();
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (frame_.results[i].refusal != Refusal::none)
      refused_.push_back({&entries[i], &frame_.results[i]});
  }
  return true;
}

std::string Playback::Refused::describe() const {
  return entry->origin.describe("refused: " + result->message);
}

}  // namespace mobmind
