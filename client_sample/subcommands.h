#pragma once

// These are the subcommands and their flags. Each returns an exit code, or throws Failure.

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace mobmind::sample {

enum ExitCode { kSuccess = 0, kFailedCheck = 1, kBadInput = 2 };

struct Failure : std::runtime_error {
  Failure(ExitCode exit_code, const std::string& message)
      : std::runtime_error(message), code(exit_code) {}

  ExitCode code;
};

struct ServerFlags {
  std::vector<std::string> servers{"127.0.0.1:7777"};
  std::string world;
  std::string token;
  bool tls = false;
  std::string tls_ca;
  std::string tls_name;
  double connect_seconds = 5;
  double reconnect_seconds = 30;
};

struct WatchFlags {
  // 0 is until interrupted, here and below.
  double seconds = 0;
  bool json = false;
  std::vector<std::string> events;
  std::uint64_t follow = 0;
  double radius = 30;
  std::vector<double> area;
};

inline constexpr std::size_t kMostPlayers = 60'000;
inline constexpr std::size_t kMostClients = 60'000;

struct PartyFlags {
  std::size_t players = 4;
  // 0 lets the party choose.
  std::uint64_t first_id = 0;
  std::uint64_t seed = 1;
  double speed = 4.5;
  double damage = 10;
  double update_rate = 20;
};

struct BotsFlags {
  PartyFlags party;
  double seconds = 0;
};

struct LoadFlags {
  PartyFlags party{.players = 20};
  std::size_t clients = 100;
  double seconds = 30;
  std::optional<double> ramp_seconds;
  double radius = 30;
  std::uint32_t budget = 0;
  // The clients take every event in the plain encoding, as those of release 0.1.0 do.
  bool plain = false;
  std::optional<std::size_t> probes;
  double probe_timeout_seconds = 3;

  std::size_t slow_readers = 0;
  double slow_pause_seconds = 10;
  double storm_every_seconds = 0;
  double storm_share = 0.5;

  std::optional<double> max_reaction_p99_ms;
  std::optional<double> max_tick_p99_ms;
  std::size_t max_disconnects = 0;
  std::size_t max_unanswered = 0;
  std::size_t max_resyncs = 0;
  int max_overload = 0;
  bool find_capacity = false;

  bool json = false;
  std::string html_file;
  bool quiet = false;
};

// These serve the subcommands that ask one thing and end.
struct ControlFlags {
  // This is a world's name, or for `do` the command's.
  std::string name;
  std::uint64_t id = 0;
  std::uint64_t candidate = 0;
  std::vector<std::string> keys;
  std::string host = "mobmind-client";
  std::string template_name;
  std::uint64_t seed = 0;
  bool stepped = false;
  double expire_after = 0;
  std::vector<std::pair<std::string, float>> multiply;
};

ExitCode list_entities(const ServerFlags& server, const ControlFlags& flags);
ExitCode explain_mob(const ServerFlags& server, const ControlFlags& flags);
ExitCode run_command(const ServerFlags& server, const ControlFlags& flags);
ExitCode list_worlds(const ServerFlags& server, const ControlFlags& flags);
ExitCode create_world(const ServerFlags& server, const ControlFlags& flags);
ExitCode destroy_world(const ServerFlags& server, const ControlFlags& flags);
ExitCode reload_worlds(const ServerFlags& server, const ControlFlags& flags);
ExitCode kick(const ServerFlags& server, const ControlFlags& flags);
ExitCode watch(const ServerFlags& server, const WatchFlags& flags);
ExitCode bots(const ServerFlags& server, const BotsFlags& flags);
ExitCode load(const ServerFlags& server, const LoadFlags& flags);

}  // namespace mobmind::sample
