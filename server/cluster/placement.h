#pragma once

// These functions decide where worlds should run. They depend on the roster alone, so nodes that
// have read the same records agree without talking. When they have not, the compare-and-set of a
// claim decides.

#include <optional>

#include "cluster/records.h"

namespace mobmind::cluster {

std::uint64_t weight_of(const WorldFacts& facts);

struct Assignment {
  std::string world;
  std::string node;
  bool operator==(const Assignment&) const = default;
};

// It chooses a node for each world that has none, heaviest first. It leaves out those that no node
// can take.
std::vector<Assignment> place_orphans(const Roster& roster);

// It returns a world whose owner should let go of it, because another node has clearly less to do.
// It returns nothing while any world is on the move.
std::optional<std::string> world_to_shed(const Roster& roster);

// It chooses the node that should load a world which its owner is about to let go of.
std::optional<std::string> choose_heir(const Roster& roster, const WorldRecord& world);
// It returns whether the world's heir is still there to take it.
bool is_heir_alive(const Roster& roster, const WorldRecord& world);

// It returns whether a node could take this world if its owner let go of it.
bool has_heir(const Roster& roster, const WorldRecord& world);

}  // namespace mobmind::cluster
