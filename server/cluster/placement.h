#pragma once

// Where worlds should run. These depend on the roster alone, so nodes that have read the same
// records agree without talking. When they have not, the compare-and-set of a claim decides.

#include <optional>

#include "cluster/records.h"

namespace mobmind::cluster {

std::uint64_t weight_of(const WorldFacts& facts);

struct Assignment {
  std::string world;
  std::string node;
  bool operator==(const Assignment&) const = default;
};

// A node for each world that has none, heaviest first. It leaves out those that no node can take.
std::vector<Assignment> place_orphans(const Roster& roster);

// A world whose owner should let go of it, because another node has clearly less to do. Nothing
// while any world is on the move.
std::optional<std::string> world_to_shed(const Roster& roster);

// Whether a node could take this world if its owner let go of it.
bool has_heir(const Roster& roster, const WorldRecord& world);

}  // namespace mobmind::cluster
