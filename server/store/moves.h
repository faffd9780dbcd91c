#pragma once

// This is a mob on its way between two worlds, as recordings hold it and nodes send it. Fields are
// stored under these names: add some, but never rename one.

#include <string>
#include <vector>

#include "sim/api/commands.h"

namespace mobmind::store {

// An id is random, so that no world needs to know another's.
using MoveId = std::uint64_t;

struct MobTransfer {
  MoveId move = 0;
  std::string from;
  std::string to;
  // Its `mob` is empty until the mob has left.
  command::Admit arrival;
  // This is where it was, in case it has to come back.
  EntityId mob = kNoEntity;
  Vec3 left_at{0};
  MOBMIND_FIELDS(move, from, to, arrival, mob, left_at)
};

// This is what the other world made of a transfer.
struct TransferResult {
  MoveId move = 0;
  // This is the protocol's number for it.
  std::uint32_t refusal = 0;
  std::string message;
  EntityId id = kNoEntity;
  MOBMIND_FIELDS(move, refusal, message, id)
};

// A step holds one of the three, and is an input of a world.
struct MoveStep {
  std::optional<MobTransfer> depart;
  std::optional<MobTransfer> arrive;
  std::optional<TransferResult> settle;
  MOBMIND_FIELDS(depart, arrive, settle)
};

struct SavedMoves {
  // These mobs have left, and have no result yet.
  std::vector<MobTransfer> departed;
  // These are the results of the latest arrivals, oldest first.
  std::vector<TransferResult> verdicts;
  MOBMIND_FIELDS(departed, verdicts)
};

}  // namespace mobmind::store
