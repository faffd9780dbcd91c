#pragma once

// These are outcomes as recordings hold them and nodes send them. Fields are stored under these
// names: add some, but never rename one.

#include <string>
#include <vector>

#include "sim/api/events.h"

namespace mobmind::store {

MOBMIND_ENUM(OutcomeKind, died, player_died, signal, lost)

// It mirrors the protocol's table of this name.
struct Outcome {
  std::string id;
  std::uint64_t number = 0;
  OutcomeKind kind = OutcomeKind::died;
  std::string world;
  Tick tick = 0;
  EntityId entity = kNoEntity;
  std::string archetype;
  std::string label;
  Vec3 at{0};
  EntityId killer = kNoEntity;
  std::vector<event::Contribution> contributors;
  std::string signal;
  std::uint64_t count = 0;
  MOBMIND_FIELDS(id, number, kind, world, tick, entity, archetype, label, at, killer, contributors,
                 signal, count)
};

// A journal holds a row of these, and a checkpoint the one that leads from an empty ledger to its
// own. Outcomes are stored as they are, since a later build might not replay the same deaths.
struct OutcomeChanges {
  std::vector<Outcome> added;
  std::vector<std::uint64_t> acknowledged;
  // The rest holds after the change.
  std::uint64_t last_number = 0;
  // So many found the ledger full, and no `lost` outcome has said so yet.
  std::uint64_t dropped = 0;
  bool is_ending = false;
  MOBMIND_FIELDS(added, acknowledged, last_number, dropped, is_ending)
};

}  // namespace mobmind::store
