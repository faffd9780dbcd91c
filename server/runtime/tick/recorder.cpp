#include "runtime/tick/recorder.h"

#include "core/random.h"

namespace mobmind::runtime {

namespace {

// A segment's journal is read back whole.
constexpr std::size_t kSegmentBytes = std::size_t{128} << 20;

}  // namespace

Recorder::Recorder(store::Writer& writer, std::shared_ptr<store::Recording> recording,
                   const store::Limits& limits, Simulation& simulation, const WorldInfo& info)
    : writer_(writer),
      recording_(std::move(recording)),
      limits_(limits),
      simulation_(simulation),
      info_(info),
      // Worlds that start together do not all take their checkpoints in the same tick.
      next_checkpoint_(Clock::now() + duration_of(limits.checkpoint_interval *
                                                  Random(info.epoch).between(0.5F, 1))) {
  simulation_.gate().keep_record();
}

void Recorder::add_tick(std::vector<store::Input> inputs,
                        std::optional<store::OutcomeChanges> outcomes, Clock::duration work) {
  work_ += work;
  const World& world = simulation_.world();
  const bool is_due = is_checkpoint_due();
  // A checkpoint brings a hash of its own.
  const bool is_hashed = !is_due && (world.next_tick() - 1) % limits_.hash_ticks == 0;
  writer_.add_tick(*recording_, std::move(inputs), simulation_.gate().max_entities(),
                   is_hashed ? std::optional(world.state_hash()) : std::nullopt,
                   std::move(outcomes));
  if (is_due) take_checkpoint();
}

bool Recorder::is_checkpoint_due() {
  return (Clock::now() >= next_checkpoint_ || work_ >= duration_of(limits_.checkpoint_work) ||
          writer_.segment_bytes(*recording_) >= kSegmentBytes) &&
         writer_.is_ready_for_checkpoint(*recording_);
}

void Recorder::meet(const store::NewHost& host) {
  simulation_.gate().meet(host);
  writer_.add_host(*recording_, host);
}

void Recorder::note_pause() { writer_.set_paused(*recording_, info_.paused); }

void Recorder::take_checkpoint() {
  writer_.add_checkpoint(*recording_, simulation_.begin_checkpoint(info_));
  next_checkpoint_ = Clock::now() + duration_of(limits_.checkpoint_interval);
  work_ = {};
}

}  // namespace mobmind::runtime
