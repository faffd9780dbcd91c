#pragma once

// A ledger holds the numbers that one host has used and what became of them, so that a command is
// applied at most once however often it is sent.

#include <deque>

#include "runtime/wire/messages.h"
#include "store/records.h"

namespace mobmind::runtime {

class Ledger {
 public:
  explicit Ledger(std::size_t kept_results) : kept_results_(kept_results) {}
  Ledger(std::size_t kept_results, const store::SavedHost& saved);
  // It fills in its number and results. No command may be open.
  void save(store::SavedHost& saved) const;

  std::uint64_t last_sequence() const { return last_sequence_; }
  bool is_new(std::uint64_t sequence) const { return sequence > last_sequence_; }

  // A new command is on its way to a tick.
  void open(std::uint64_t sequence);
  // The result is for the oldest open command, or for a new one that was refused at once.
  void record(const NumberedResult& numbered);
  // The number must not be new. It returns nothing while the command is still open.
  std::optional<NumberedResult> recall(std::uint64_t sequence) const;

 private:
  using Run = store::SavedResults;
  std::deque<Run>::const_iterator run_after(std::uint64_t sequence) const;

  std::size_t kept_results_;
  std::uint64_t last_sequence_ = 0;
  std::deque<std::uint64_t> open_;
  // They are in order of number.
  std::deque<Run> runs_;
};

}  // namespace mobmind::runtime
