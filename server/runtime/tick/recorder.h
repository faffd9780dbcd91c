#pragma once

// A recorder is the ticking side of a world's recording: it passes each tick to the writer,
// and decides when to take a checkpoint.

#include "runtime/tick/simulation.h"
#include "store/writer.h"

namespace mobmind::runtime {

class Recorder {
 public:
  // It keeps all of the references.
  Recorder(store::Writer& writer, std::shared_ptr<store::Recording> recording,
           const store::Limits& limits, Simulation& simulation, const WorldInfo& info);

  // `work` is how long it took.
  void add_tick(std::vector<store::Input> inputs, std::optional<store::OutcomeChanges> outcomes,
                Clock::duration work);
  void add_outcomes(store::OutcomeChanges outcomes) {
    writer_.add_outcomes(*recording_, std::move(outcomes));
  }
  void meet(const store::NewHost& host);
  void note_pause();
  void take_checkpoint();

 private:
  bool is_checkpoint_due();

  store::Writer& writer_;
  std::shared_ptr<store::Recording> recording_;
  const store::Limits& limits_;
  Simulation& simulation_;
  const WorldInfo& info_;
  Clock::time_point next_checkpoint_;
  // This is the work since the last checkpoint, and so about what a recovery would take to run its
  // ticks again.
  Clock::duration work_{};
};

}  // namespace mobmind::runtime
