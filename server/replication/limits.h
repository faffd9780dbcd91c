#pragma once

// These limits bound what replication keeps for each client and each world.

#include <cstddef>

namespace mobmind::replication {

struct Limits {
  std::size_t max_queue_bytes = std::size_t{8} << 20;
  // A client whose oldest undelivered batch is older than this starts again from a snapshot.
  double max_lag_seconds = 5;
  // A thin client gets the cues of what is within so many metres of the player that it follows.
  double cue_radius = 15;
  // This is how far back a client can resume.
  double history_seconds = 30;
  std::size_t history_bytes = std::size_t{64} << 20;
  // This bounds the views that wait for their client to come back. Past this, new ones are not
  // kept.
  std::size_t max_detached = 4096;
};

}  // namespace mobmind::replication
