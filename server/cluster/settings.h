#pragma once

// These are the cluster's flags of `mobmind serve`, which docs/cluster.md explains.

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace mobmind::cluster {

using Clock = std::chrono::steady_clock;

struct Settings {
  // With no URL, the server runs by itself.
  std::vector<std::string> urls;
  std::string user;
  std::string password;
  std::string token;
  std::string credentials_file;
  std::string ca_file;
  std::string certificate_file;
  std::string key_file;
  // A value of 0 means three on a clustered broker, and otherwise one.
  int replicas = 0;

  // The name begins every subject and stream, so that clusters can share a broker.
  std::string name = "mobmind";
  std::string node;
  // This is where clients reach this node. If it is empty, that is the address that it listens on.
  std::string address;
  double lease_seconds = 5;
  double drain_seconds = 20;
  double forget_seconds = 600;
  double create_seconds = 30;
  // A world that has failed waits this long, also without a cluster. Other retries wait multiples.
  double retry_seconds = 5;
  // This names the port of the Agones GameServer that leads to this node.
  std::string agones_port;
  bool pause_without_lease = false;
  bool keep_worlds = false;

  bool is_on() const { return !urls.empty(); }
};

// It makes "host:port" or "[::1]:port", from a host with or without a port. It returns nothing if
// it is neither.
std::optional<std::string> address_of(std::string_view text, int default_port);

}  // namespace mobmind::cluster
