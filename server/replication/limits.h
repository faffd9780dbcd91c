#pragma once

#include <cstddef>

namespace mobmind::replication {

struct Limits {
  std::size_t max_queue_bytes = std::size_t{8} << 20;
  // How far back a client can resume.
  double history_seconds = 30;
  std::size_t history_bytes = std::size_t{64} << 20;
  // Views that wait for their client to come back. Past this, new ones are not kept.
  std::size_t max_detached = 4096;
};

}  // namespace mobmind::replication
