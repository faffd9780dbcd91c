#pragma once

// These are the flags of `mobmind serve`, which docs/serving.md and docs/protocol.md explain.
// Durations are seconds.

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/settings.h"
#include "core/duration.h"
#include "replication/limits.h"
#include "store/limits.h"

namespace mobmind::runtime {

struct Settings {
  std::string address = "127.0.0.1";
  int port = 7777;
  int http_port = 7780;
  // This is the port as clients outside a container see it, or 0 if that is the same.
  int public_port = 0;
  // With 0, there is one for every two workers.
  int io_threads = 0;
  // An empty secret lets everyone in.
  std::string secret;
  // Its tokens are accepted too, while one secret replaces another.
  std::string second_secret;
  std::string audience;
  bool end_on_expiry = false;
  std::string tls_certificate_file;
  std::string tls_key_file;
  std::vector<std::string> allowed_origins;
  std::string inspector_dir;
  // The timeline reads the past from this folder. Without one, there is no looking back.
  std::string recordings_folder;
  // A reload looks in these for new templates.
  std::vector<std::string> template_folders;

  // This applies to the worlds that run from the start.
  bool stepped = false;
  bool watch_files = true;
  bool outcomes = false;
  std::size_t max_outcomes = 100'000;

  std::size_t max_frame_bytes = std::size_t{1} << 20;
  std::size_t max_observer_frame_bytes = std::size_t{64} << 10;
  std::size_t send_buffer_bytes = 0;
  double handshake_timeout = 5;
  double heartbeat = 5;
  double heartbeat_timeout = 15;
  std::size_t max_connections = 16'384;
  replication::Limits replication;
  std::size_t max_resyncs = 3;
  double resync_window = 60;
  // This bounds all queues and histories together. With 0, the memory at hand decides.
  std::size_t max_total_queue_bytes = 0;

  std::size_t max_hosts = 1024;
  double host_grace = 30;
  double command_rate = 200'000;
  std::size_t max_queued_commands = 65'536;
  std::size_t kept_results = 4096;
  double message_rate = 1000;
  std::size_t max_open_requests = 256;
  double query_budget = 0.01;
  std::size_t max_random_points = 4096;
  std::size_t max_step_ticks = 100'000;

  double max_follow_radius = 500;
  double scope_radius = 50;
  std::size_t max_entities = 2'000'000;
  std::size_t max_worlds = 4096;
  std::size_t max_backlog_ticks = 40;
  std::size_t max_backlog_events = 500'000;

  store::Limits recording;
  cluster::Settings cluster;
};

// Any thread may call these.
struct Log {
  std::function<void(std::string_view)> info = [](std::string_view) {};
  std::function<void(std::string_view)> warning = [](std::string_view) {};
  std::function<void(std::string_view)> error = [](std::string_view) {};
};

using Clock = std::chrono::steady_clock;

inline std::chrono::milliseconds milliseconds_of(double seconds) {
  return std::chrono::round<std::chrono::milliseconds>(duration_of(seconds));
}

inline double seconds_of(Clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

}  // namespace mobmind::runtime
