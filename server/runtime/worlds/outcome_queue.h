#pragma once

// The outcome queue is the network thread's copy of the ledgers of all worlds that run here. It
// lets nobody read an outcome before that is durable. All of it can be lost, since each world's
// OutcomeLog has what matters.

#include <deque>
#include <functional>
#include <map>
#include <unordered_map>

#include "runtime/stats.h"

namespace mobmind::runtime {

class OutcomeQueue {
 public:
  // Without a recording, an outcome is as durable as it will ever be.
  OutcomeQueue(Stats& stats, bool is_recorded) : stats_(stats), is_recorded_(is_recorded) {}

  void add(Epoch world, std::vector<store::Outcome> outcomes);
  void take_durable(Epoch world, std::uint64_t number);
  bool is_durable(Epoch world, std::uint64_t number) const;
  // The world no longer runs here.
  void forget(Epoch world);

  // In these two, an empty name stands for every world. The oldest outcomes come first.
  std::vector<store::Outcome> read(const std::string& world, std::size_t most) const;
  // It returns the numbers of those that it held, for each world's log.
  std::map<Epoch, std::vector<std::uint64_t>> remove(const std::string& world,
                                                     const std::vector<std::string>& ids);
  bool is_empty() const { return released_.empty(); }

  std::function<void()> on_release = [] {};

 private:
  struct Held {
    std::uint64_t durable = 0;
    std::deque<store::Outcome> outcomes;
  };

  Stats& stats_;
  bool is_recorded_;
  std::map<Epoch, Held> held_;
  // These are numbered in the order of their release, over all worlds.
  std::map<std::uint64_t, std::pair<Epoch, store::Outcome>> released_;
  std::unordered_map<std::string, std::uint64_t> places_by_id_;
  std::uint64_t last_place_ = 0;
};

}  // namespace mobmind::runtime
