#pragma once

// A running world is a world with its way in and its place in time. It belongs to one thread at a
// time.

#include <memory>
#include <mutex>

#include "runtime/stats.h"
#include "runtime/tick/recorder.h"

namespace mobmind::runtime {

class JournalPlayer;

// A pipe counts a world's frames on their way from the tick thread to the network thread, and back
// for reuse.
class FramePipe {
 public:
  std::unique_ptr<Frame> take_empty();
  void count_in(const Frame& frame);
  void count_out(const Frame& frame);
  void give_back(std::unique_ptr<Frame> frame);

  std::size_t frames() const { return frames_; }
  // It returns whether more than `times` the limits of a backlog is waiting. One huge frame is no
  // backlog.
  bool exceeds(const Settings& settings, std::size_t times) const;

 private:
  std::atomic<std::size_t> frames_{0};
  std::atomic<std::size_t> events_{0};
  std::mutex mutex_;
  std::vector<std::unique_ptr<Frame>> spares_;
};

struct TickOutput {
  Epoch world = 0;
  std::shared_ptr<FramePipe> pipe;
  std::unique_ptr<Frame> frame;
  std::uint32_t micros = 0;
  std::uint8_t overload = 0;
  // It was stepped by a host, who waits for the network thread and so never outruns it.
  bool on_request = false;
  std::vector<HostResult> results;
  TransferNews transfers;
  // They are not durable yet.
  std::vector<store::Outcome> outcomes;
  std::string content;
  // A world that has a past brings these with its first frame.
  std::vector<EntityState> restored;
};

// This is a world's ledger of outcomes after it has changed between two ticks.
struct OutcomesChanged {
  Epoch world = 0;
  std::vector<store::Outcome> added;
  std::uint64_t last_number = 0;
  bool is_empty = false;
  bool is_ending = false;
};

class RunningWorld {
 public:
  // `info` gives the name, the epoch and whether it is stepped or paused. With a `playback`, of the
  // same simulation, the world plays a recording and takes no input.
  RunningWorld(const Context& context, std::shared_ptr<Simulation> simulation,
               const WorldInfo& info, std::shared_ptr<JournalPlayer> playback = nullptr);

  const World& world() const { return simulation_->world(); }
  const WorldInfo& info() const { return info_; }
  const std::shared_ptr<const LoadedWorld>& source() const { return simulation_->shared_source(); }
  // It is null unless the world is a replay.
  const std::shared_ptr<JournalPlayer>& playback() const { return playback_; }
  const TickCounts& counts() const { return counts_; }
  const FramePipe& pipe() const { return *pipe_; }
  Tick last_tick() const { return world().next_tick() - 1; }
  std::size_t queued() const { return simulation_->gate().queued(); }
  void push(Input input);

  // The recording has been opened with the world's present state.
  void record(store::Writer& writer, std::shared_ptr<store::Recording> recording);
  // It returns null unless it is recorded.
  Recorder* recorder() { return recorder_.get(); }
  // A replay has played its last tick.
  bool has_ended() const { return has_ended_; }

  bool keeps_time() const { return !info_.stepped && !info_.paused && !info_.ending; }
  void set_paused(bool paused);
  void set_overload(std::uint32_t level);

  const store::InstanceOptions& instance() const { return simulation_->instance(); }
  OutcomesChanged acknowledge(const std::vector<std::uint64_t>& numbers);
  // The world has been destroyed, and runs no further tick.
  OutcomesChanged end();

  void request_step(const Caller& caller, const request::Step& step);
  bool has_step_to_run() const { return !steps_.empty() && !info_.ending; }
  // It returns the oldest request, if its last tick has run.
  std::optional<Caller> take_finished_step();

  TickOutput step();
  // A world that has a past starts with this in place of tick 0.
  TickOutput full_state();

 private:
  struct StepRequest {
    Caller caller;
    Tick last_tick = 0;
    // This was the gate's mark when the request came. Later commands wait for a later request.
    std::uint64_t mark = 0;
  };

  Settled run_tick(Frame& frame);
  void report(const Settled& settled) const;
  std::optional<store::OutcomeChanges> note_outcomes(const Frame& frame);
  OutcomesChanged record_outcomes();
  const std::string& content();

  Context context_;
  WorldInfo info_;
  std::shared_ptr<Simulation> simulation_;
  std::unique_ptr<Recorder> recorder_;
  std::shared_ptr<JournalPlayer> playback_;
  bool has_ended_ = false;
  std::shared_ptr<FramePipe> pipe_ = std::make_shared<FramePipe>();
  std::deque<StepRequest> steps_;
  TickCounts counts_;
  // `info_.content` was worked out from these.
  std::shared_ptr<const WorldTexts> reloaded_texts_;
  std::uint8_t overload_ = 0;
  Clock::time_point phase_start_;
};

}  // namespace mobmind::runtime
