#pragma once

// A transfer log is the part of a gate that lets mobs leave and arrive. A mob that has left stays
// here, and so in every checkpoint, until the other world's result comes. That world remembers its
// results, so a transfer can be sent any number of times.

#include <deque>
#include <map>

#include "runtime/wire/messages.h"
#include "sim/api/world.h"
#include "store/moves.h"

namespace mobmind::runtime {

// This is what a tick did to transfers, for the TransferRouter.
struct TransferNews {
  // They wait for a result.
  std::vector<store::MobTransfer> departed;
  // Each comes with the world that its transfer came from.
  std::vector<std::pair<std::string, store::TransferResult>> answers;
  // These are the results of this world's own moves that have failed.
  std::vector<store::TransferResult> failures;
};

class TransferLog {
 public:
  void save(store::SavedMoves& saved) const;
  void restore(const store::SavedMoves& saved);

  // It adds at most one command to `sealed`. `has_room` is whether the world may take another mob.
  void take(const World& world, store::MoveStep step, bool has_room, std::vector<Command>& sealed);
  // Call it after the step.
  TransferNews settle(const Frame& frame);

 private:
  struct Open {
    store::MoveStep step;
    // The place is among the sealed commands.
    std::size_t place = 0;
  };

  std::optional<Command> depart(const World& world, store::MobTransfer& transfer);
  std::optional<Command> arrive(const store::MobTransfer& transfer, bool has_room);
  std::optional<Command> come_back(const World& world, const store::TransferResult& result);
  void answer(const store::MobTransfer& transfer, const store::TransferResult& result);
  void remember(const store::TransferResult& result);

  std::map<store::MoveId, store::MobTransfer> departed_;
  std::map<store::MoveId, store::TransferResult> results_;
  std::deque<store::MoveId> result_order_;

  // These belong to the current tick.
  std::vector<Open> open_;
  TransferNews news_;
};

store::TransferResult refusal_of(store::MoveId move, WireRefusal refusal, std::string message);

}  // namespace mobmind::runtime
