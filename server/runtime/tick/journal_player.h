#pragma once

// A journal player runs a journal's ticks again, through the gate as when they were recorded, from
// the checkpoint that the reader has just opened until the recording breaks or ends.

#include <atomic>

#include "runtime/tick/simulation.h"
#include "store/recording_reader.h"

namespace mobmind::runtime {

// It reads the rules of a recorded reload. They are null if there are no texts. It throws
// InputError.
Reload read_reload(const WorldTexts& texts, const Level& level);

class JournalPlayer {
 public:
  struct Options {
    // It is false where the world files are not those of the recording: its reloads are then left
    // out, and its hashes mean nothing.
    bool has_same_content = true;
    // After a wrong hash, it ends with the segment, so that the next checkpoint can put it right.
    bool ends_when_diverged = false;
    Tick last_tick = kNever;
    // It is called with the tick of the first wrong hash.
    std::function<void(Tick)> on_diverged = [](Tick) {};
    // It is called when the journal cannot be read, which ends the run. Without it, has_tick()
    // throws.
    std::function<void(std::string_view)> on_error;
    std::function<void()> on_end = [] {};
  };

  // The simulation stands at the checkpoint whose header this is. The reader must outlive it.
  JournalPlayer(store::RecordingReader& reader, std::shared_ptr<Simulation> simulation,
                const store::Header& header, Options options);

  bool has_tick();
  // The reader has been refreshed, so there may be ticks past the old end.
  void resume() { has_ended_ = false; }
  // Call it after has_tick() has said yes.
  void step(Frame& frame);

  const std::shared_ptr<Simulation>& simulation() const { return simulation_; }
  bool is_paused() const { return block_.header.paused; }
  // Any thread may ask this.
  bool has_ended() const { return has_ended_; }
  bool has_diverged() const { return has_diverged_; }
  std::size_t checked_hashes() const { return checked_hashes_; }
  // These two count the commands of hosts.
  std::size_t commands() const { return commands_; }
  std::size_t refused_commands() const { return refused_commands_; }

 private:
  bool find_tick();
  bool take_block();
  void push(store::Input& input);
  void check_hash();

  store::RecordingReader& reader_;
  std::shared_ptr<Simulation> simulation_;
  Options options_;
  store::Block block_;
  // These are the next tick by the recording's count, and its place in `block_.ticks`.
  Tick next_tick_;
  std::size_t next_inputs_ = 0;
  bool is_tick_ready_ = false;
  std::atomic<bool> has_ended_ = false;
  bool has_diverged_ = false;
  std::size_t checked_hashes_ = 0;
  std::size_t commands_ = 0;
  std::size_t refused_commands_ = 0;
};

}  // namespace mobmind::runtime
