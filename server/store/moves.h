#pragma once

// A mob on its way between two worlds, as recordings hold it and nodes send it. Fields are stored
// under these names: add some, but never rename one.

#include <string>
#include <vector>

#include "sim/api/commands.h"

namespace mobmind::store {

// Random, so that no world needs to know another's.
using MoveId = std::uint64_t;

struct MobTransfer {
  MoveId move = 0;
  std::string from;
  std::string to;
  // Its `mob` is empty until the mob has left.
  command::Admit arrival;
  // Where it was, in case it has to come back.
  EntityId mob = kNoEntity;
  Vec3 left_at{0};
  MOBMIND_FIELDS(move, from, to, arrival, mob, left_at)
};

// What the other world made of a transfer.
struct TransferResult {
  MoveId move = 0;
  // The protocol's number for it.
  std::uint32_t refusal = 0;
  std::string message;
  EntityId id = kNoEntity;
  MOBMIND_FIELDS(move, refusal, message, id)
};

// One of the three, as an input of a world.
struct MoveStep {
  std::optional<MobTransfer> depart;
  std::optional<MobTransfer> arrive;
  std::optional<TransferResult> settle;
  MOBMIND_FIELDS(depart, arrive, settle)
};

struct SavedMoves {
  // Mobs that have left, and have no result yet.
  std::vector<MobTransfer> departed;
  // Of the latest arrivals, oldest first.
  std::vector<TransferResult> verdicts;
  MOBMIND_FIELDS(departed, verdicts)
};

}  // namespace mobmind::store
