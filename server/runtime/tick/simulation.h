#pragma once

// A simulation is a world, its gate and its outcomes, without a clock: all that a checkpoint holds.

#include <limits>

#include "runtime/tick/gate.h"
#include "runtime/tick/outcome_log.h"

namespace mobmind::runtime {

class Simulation {
 public:
  // The world stands before tick 0. A seed of 0 is the world file's.
  Simulation(const Settings& settings, const Workers& workers,
             std::shared_ptr<const LoadedWorld> source, std::uint64_t seed,
             const store::InstanceOptions& instance = {});
  // It runs under the rules of `reload`, if that has any. Without the checkpoint's image, what is
  // no longer valid is added to `losses`. It throws InputError.
  Simulation(const Settings& settings, const Workers& workers,
             std::shared_ptr<const LoadedWorld> source, const Reload& reload,
             store::Checkpoint checkpoint, std::vector<std::string>& losses);

  const LoadedWorld& source() const { return *source_; }
  const std::shared_ptr<const LoadedWorld>& shared_source() const { return source_; }
  const World& world() const { return *world_; }
  Gate& gate() { return gate_; }
  OutcomeLog& outcomes() { return outcomes_; }
  const store::InstanceOptions& instance() const { return instance_; }

  // It takes inputs from before `mark`, until their weight reaches `most_weight`.
  Settled step(Frame& frame, std::uint64_t mark,
               std::size_t most_weight = std::numeric_limits<std::size_t>::max());
  store::Checkpoint save(const WorldInfo& info) const;
  // This is for the writer. A large world is saved in the background, and may tick again at once.
  store::Checkpoint begin_checkpoint(const WorldInfo& info,
                                     std::optional<std::uint64_t> starting_seed = {}) const;

  std::function<void(Phase)> on_phase_end = [](Phase) {};

 private:
  WorldOptions options_with(const Workers& workers);
  store::Checkpoint save_all_but_world(const WorldInfo& info) const;
  store::Checkpoint with_world(store::Checkpoint checkpoint) const;

  std::shared_ptr<const LoadedWorld> source_;
  Gate gate_;
  OutcomeLog outcomes_;
  store::InstanceOptions instance_;
  std::unique_ptr<World> world_;
};

}  // namespace mobmind::runtime
