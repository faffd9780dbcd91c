#include "app/serve_flags.h"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "app/cluster_flags.h"
#include "core/input_error.h"
#include "core/limits.h"
#include "core/text.h"
#include "net/listener.h"

namespace mobmind::app {

namespace {

constexpr double kKiB = 1024;
constexpr double kMiB = 1024 * kKiB;
constexpr double kDay = 86'400;
// Nothing replays a cluster's recordings, so more would only fill the broker.
constexpr std::size_t kMostCheckpointsInBroker = 3;

std::vector<Option> limit_options(runtime::Settings& s) {
  replication::Limits& r = s.replication;
  return {
      {"--max-frame-bytes", "A host's largest frame", &s.max_frame_bytes, kKiB, 256 * kMiB},
      {"--max-observer-frame-bytes", "An observer's largest frame, and the largest Hello",
       &s.max_observer_frame_bytes, kKiB, 256 * kMiB},
      {"--max-queue-bytes", "The most that is queued for one client", &r.max_queue_bytes, 4 * kKiB,
       1024 * kMiB},
      {"--max-total-queue-bytes",
       "The most in all queues and histories; 0 is a quarter of the memory",
       &s.max_total_queue_bytes},
      {"--max-lag", "Seconds behind at which a client starts again from a snapshot",
       &r.max_lag_seconds, 1, kDay},
      {"--cue-radius", "Metres from its player within which a thin client gets cues", &r.cue_radius,
       0, 10'000},

      {"--send-buffer-bytes", "The kernel's buffer for each client; 0 lets it choose",
       &s.send_buffer_bytes, 0, 1024 * kMiB},
      {"--max-resyncs", "Times in a window that a client may fall too far behind", &s.max_resyncs},
      {"--resync-window", "That window, in seconds", &s.resync_window, 0.01, kDay},
      {"--handshake-timeout", "Seconds for a Hello", &s.handshake_timeout, 0.01, kDay},
      {"--heartbeat", "Seconds between heartbeats", &s.heartbeat, 0.01, kDay},
      {"--heartbeat-timeout", "Seconds of silence that end a connection", &s.heartbeat_timeout,
       0.01, kDay},
      {"--max-connections", "Connections at once", &s.max_connections, 1},
      {"--resume-window", "Seconds within which a client can resume", &r.history_seconds, 0, kDay},
      {"--history-bytes", "Memory that each world keeps for resuming", &r.history_bytes},
      {"--max-detached", "Cut connections that each world keeps resumable", &r.max_detached},
      {"--max-hosts", "Host identities that each world remembers", &s.max_hosts, 1},
      {"--host-grace", "Seconds before a vanished host's players are removed", &s.host_grace, 0,
       kDay},
      {"--command-rate", "A host's commands, list entries and requests a second", &s.command_rate,
       1, 1e9},
      {"--max-queued-commands", "A host's commands and list entries that may wait for a tick",
       &s.max_queued_commands, 1},
      {"--kept-results", "Results kept for a host that sends commands again", &s.kept_results, 1},
      {"--message-rate", "Pings and subscriptions a second, and an observer's requests",
       &s.message_rate, 1, 1e9},
      {"--max-open-requests", "A client's requests that may wait for a reply", &s.max_open_requests,
       1},
      {"--query-budget", "Seconds between two ticks that queries may take", &s.query_budget, 1e-6,
       1},
      {"--max-random-points", "Points in one query", &s.max_random_points, 1, 1e6},
      {"--max-step-ticks", "Ticks in one Step", &s.max_step_ticks, 1, 1e8},
      {"--max-follow-radius", "The largest radius to follow, in metres", &s.max_follow_radius, 0,
       10'000},
      {"--scope-radius", "Metres, for a scoped token that names no radius", &s.scope_radius, 0,
       10'000},
      {"--max-entities", "Mobs and players in one world", &s.max_entities, 1, limits::kEntities},
      {"--max-outcomes", "Outcomes that one world keeps unacknowledged", &s.max_outcomes, 1},
      {"--max-worlds", "Worlds at once", &s.max_worlds, 1},
      {"--max-backlog-ticks", "Unsent ticks past which clients start again from a snapshot",
       &s.max_backlog_ticks, 1, 1e6},
      {"--max-backlog-events", "The same, in unsent events", &s.max_backlog_events, 1, 1e9}};
}

std::vector<Option> recording_options(store::Limits& limits) {
  return {
      {"--sync-interval", "Seconds between writes of the journals", &limits.sync_interval, 0.001,
       60},
      {"--checkpoint-interval", "Seconds between a world's checkpoints",
       &limits.checkpoint_interval, 0.01, kDay},
      {"--checkpoint-work", "Seconds spent on a world's ticks that bring its checkpoint forward",
       &limits.checkpoint_work, 0.01, kDay},
      {"--hash-ticks", "Ticks between the state hashes that a replay checks", &limits.hash_ticks,
       1},
      {"--keep-checkpoints", "Checkpoints kept of each world, with the journal after them",
       &limits.keep_checkpoints, 2},
      {"--keep-bytes", "The most that is kept of each world, beyond its last two checkpoints",
       &limits.keep_bytes},
      {"--max-journal-queue-bytes", "Memory for commands that wait to be written",
       &limits.max_queue_bytes, 4 * kKiB}};
}

// It returns MOBMIND_HTTP_PORT for --http-port.
std::string variable_for(std::string_view flag) {
  std::string variable = "MOBMIND_";
  for (const char c : flag.substr(flag.find_first_not_of('-'))) {
    variable += c == '-' ? '_' : static_cast<char>(std::toupper(c));
  }
  return variable;
}

// Commas let one environment variable hold several.
std::vector<std::string> split_at_commas(const std::vector<std::string>& values) {
  std::vector<std::string> parts;
  for (const std::string& value : values) {
    std::istringstream stream(value);
    for (std::string part; std::getline(stream >> std::ws, part, ',');) parts.push_back(part);
  }
  return parts;
}

std::string bundled_inspector() {
  std::error_code unknown;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", unknown);
  return (program.parent_path().parent_path() / "share/mobmind/inspector").string();
}

}  // namespace

std::vector<Option> ServeFlags::options() {
  std::vector<Option> all{
      {"WORLD", "World files or bare levels to run; each is a template too", &worlds},
      {"--template", "A world file that only hosts start instances of, or a folder of them",
       &templates},
      {"--data", "A folder to record the worlds in, and to recover them from", &data},
      {"--outcomes", "Keep deaths and signals until a host acknowledges them", &given.outcomes},
      {"--stepped", "Advance the worlds only when a host says so", &given.stepped},
      {"--no-watch", "Reload archetypes only on SIGHUP, not when their files change", &no_watch},
      {"--listen", "The address to listen on", &given.address},
      {"--port", "For TCP and WebSocket clients; 0 takes a free one", &given.port, 0, 65'535},
      {"--http-port", "For probes, metrics and the inspector; 0 takes a free one", &given.http_port,
       0, 65'535},
      {"--io-threads", "Threads that encrypt and send; 0 is one for every two of --threads",
       &given.io_threads, 0, 1024}};
  secret.add_to(all);
  all.insert(all.end(),
             {{"--second-secret-file",
               "Another key whose tokens are accepted, if the file is there", &second_secret_file},
              {"--end-on-expiry", "Close a connection whose token expires without being renewed",
               &given.end_on_expiry},
              {"--insecure", "Listen beyond loopback without a secret", &insecure},
              {"--tls-cert", "A PEM certificate chain, for TLS on both ports",
               &given.tls_certificate_file},
              {"--tls-key", "Its PEM key", &given.tls_key_file},
              {"--allow-origin", "A site whose pages may connect, such as https://game.example",
               &given.allowed_origins},
              {"--inspector-dir", "The inspector's files", &given.inspector_dir}});
  all = load.after(std::move(all));
  for (Option& option : limit_options(given)) all.push_back(std::move(option));
  for (Option& option : recording_options(given.recording)) all.push_back(std::move(option));
  for (Option& option : cluster_options(given.cluster)) all.push_back(std::move(option));
  for (Option& option : all) {
    if (option.name.starts_with('-')) option.variable = variable_for(option.name);
  }
  return all;
}

std::string ServeFlags::read_second_secret() const {
  std::error_code missing;
  if (std::filesystem::is_empty(second_secret_file, missing) ||
      missing == std::errc::no_such_file_or_directory)
    return {};
  return SecretFlags{.secret_file = second_secret_file}.read();
}

runtime::Settings ServeFlags::settings() const {
  runtime::Settings settings = given;
  settings.secret = secret.read();
  settings.second_secret = read_second_secret();
  settings.audience = secret.audience;
  if (settings.secret.empty() && !second_secret_file.empty())
    throw InputError("--second-secret-file needs --secret or --secret-file");
  settings.watch_files = !no_watch;
  if (!data.empty()) settings.recordings_folder = data;
  settings.allowed_origins = split_at_commas(given.allowed_origins);
  if (settings.secret.empty() && !insecure && !net::is_loopback(settings.address)) {
    throw InputError("--listen " + quote(settings.address) +
                     " would let anyone on the network command the worlds: give a secret with "
                     "--secret-file, or opt out with --insecure");
  }
  if (settings.tls_certificate_file.empty() != settings.tls_key_file.empty()) {
    throw InputError("--tls-cert and --tls-key go together");
  }
  if (settings.heartbeat_timeout <= settings.heartbeat) {
    throw InputError("--heartbeat-timeout must be longer than --heartbeat");
  }
  settings.cluster.urls = split_at_commas(given.cluster.urls);
  check_cluster_flags(settings.cluster, settings.address);
  if (settings.cluster.is_on()) {
    if (!data.empty())
      throw InputError("--data and --nats exclude each other: a cluster records in its broker");
    std::size_t& kept = settings.recording.keep_checkpoints;
    kept = std::min(kept, kMostCheckpointsInBroker);
  }
  std::error_code missing;
  for (const std::string& path : templates) {
    if (std::filesystem::is_directory(path, missing)) settings.template_folders.push_back(path);
  }
  if (settings.inspector_dir.empty()) {
    settings.inspector_dir = bundled_inspector();
  } else if (!std::filesystem::is_directory(settings.inspector_dir, missing)) {
    throw InputError("--inspector-dir: " + quote(settings.inspector_dir) + " is not a folder");
  }
  return settings;
}

}  // namespace mobmind::app
