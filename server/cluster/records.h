#pragma once

// This is what the broker's key-value bucket holds: one record for each node and one for each
// world.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cluster/settings.h"

namespace mobmind::cluster {

using Epoch = std::uint64_t;

// An epoch is the time in microseconds, so it stays below 2^53 and rises across restarts.
inline Epoch epoch_after(Epoch last) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::max<Epoch>(last + 1, now / std::chrono::microseconds(1));
}

// A term is one unbroken run of a node's lease. It is random, and never 0.
using Term = std::uint64_t;

enum class NodeState { serving, draining, gone };

// This is a node's lease, which covers every world that names its term. Writing it again renews it.
struct NodeRecord {
  std::string name;
  Term term = 0;
  NodeState state = NodeState::serving;
  std::string address;
  double lease_seconds = 0;
  std::vector<std::string> templates;
  std::uint32_t threads = 1;
  std::uint64_t max_worlds = 0;
  std::uint32_t overload = 0;
  // It gives no world away to even out the load.
  bool keeps_worlds = false;
};

enum class WorldState { waiting, starting, running, destroyed };

// A large world's owner asks an heir to load it, and ticks on until the heir has answered.
enum class Succession { none, asked, ready, declined };

// These are a world's figures as its owner last noted them.
struct WorldFacts {
  std::uint32_t tick = 0;
  std::uint32_t tick_rate = 0;
  std::uint32_t mobs = 0;
  std::uint32_t players = 0;
  bool paused = false;
  std::string content;
  bool ending = false;
};

struct WorldRecord {
  std::string name;
  std::string template_name;
  std::uint64_t seed = 0;
  bool stepped = false;
  // It tells it from an earlier world of the same name, and names its recording.
  std::uint64_t incarnation = 0;

  WorldState state = WorldState::waiting;
  // It grows with every claim.
  Epoch epoch = 0;
  std::string node;
  Term term = 0;
  // These are the terms of the nodes that could not start it.
  std::vector<Term> failed_terms;
  WorldFacts facts;
  // This is the whole request that made it, in a form that only the runtime reads. It may be empty.
  std::string order;
  std::string heir;
  Succession succession = Succession::none;
};

template <class Record>
struct Stored : Record {
  std::uint64_t revision = 0;
  // This is for how long this node has watched it stay unchanged, counting only time in which the
  // broker answered. No two clocks are ever compared.
  Clock::duration quiet{};
};

inline bool has_lapsed(const Stored<NodeRecord>& node) {
  return node.quiet >= std::chrono::duration<double>(node.lease_seconds);
}

// It has missed a few renewals, so it is sent neither worlds nor clients.
inline bool is_overdue(const Stored<NodeRecord>& node) {
  return node.quiet >= std::chrono::duration<double>(0.3 * node.lease_seconds);
}

// A roster is the bucket, as one node last read it.
struct Roster {
  std::map<std::string, Stored<NodeRecord>> nodes;
  std::map<std::string, Stored<WorldRecord>> worlds;
  // It has every change that was made before this.
  Clock::time_point as_of;

  // It returns null unless a node holds it under a lease that has not been ended.
  const Stored<NodeRecord>* owner_of(const WorldRecord& world) const {
    const auto found = nodes.find(world.node);
    const bool holds = found != nodes.end() && found->second.term == world.term &&
                       found->second.state != NodeState::gone;
    return holds && world.state != WorldState::destroyed ? &found->second : nullptr;
  }

  // It returns null unless it has started, on a node that is renewing its lease.
  const Stored<NodeRecord>* runner_of(const WorldRecord& world) const {
    const Stored<NodeRecord>* owner = owner_of(world);
    const bool runs = owner != nullptr && world.state == WorldState::running && !is_overdue(*owner);
    return runs ? owner : nullptr;
  }

  // It returns null if there is none, or it was destroyed.
  const Stored<WorldRecord>* find_world(const std::string& name) const {
    const auto found = worlds.find(name);
    const bool exists = found != worlds.end() && found->second.state != WorldState::destroyed;
    return exists ? &found->second : nullptr;
  }
};

}  // namespace mobmind::cluster
