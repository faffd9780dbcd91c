#pragma once

// An outcome log is one world's ledger of deaths and signals that no host has acknowledged yet. It
// stands beside the world and never affects it. Each change is taken once, for the recording and
// for the network thread.

#include <map>

#include "sim/api/world.h"
#include "store/outcomes.h"

namespace mobmind::runtime {

class OutcomeLog {
 public:
  explicit OutcomeLog(std::size_t most);

  // It returns how many outcomes found the ledger full.
  std::size_t add_tick(const World& world, const Frame& frame, const std::string& name);
  void acknowledge(const std::vector<std::uint64_t>& numbers, Tick tick, const std::string& name);
  // The world has been destroyed. This takes a number, so that it has a durable mark too.
  void end();
  std::optional<store::OutcomeChanges> take_changes();

  // This repeats a change that was recorded.
  void apply(store::OutcomeChanges changes);
  store::OutcomeChanges save() const;

  bool is_empty() const { return outcomes_.empty(); }
  bool is_ending() const { return is_ending_; }
  std::uint64_t last_number() const { return last_number_; }
  std::uint64_t dropped() const { return dropped_; }

 private:
  void add(store::Outcome outcome);
  store::OutcomeChanges& changes() { return changes_ ? *changes_ : changes_.emplace(); }

  std::size_t most_;
  // This is new for each run of a world, so no id comes twice even if a recording loses its end.
  std::string id_prefix_;
  std::map<std::uint64_t, store::Outcome> outcomes_;
  std::uint64_t last_number_ = 0;
  std::uint64_t dropped_ = 0;
  bool is_ending_ = false;
  std::optional<store::OutcomeChanges> changes_;
};

}  // namespace mobmind::runtime
