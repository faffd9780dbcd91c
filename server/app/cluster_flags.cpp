#include "app/cluster_flags.h"

#include <algorithm>
#include <fstream>

#include "core/input_error.h"
#include "core/text.h"

namespace mobmind::app {

namespace {

constexpr std::size_t kLongestClusterName = 64;
constexpr std::size_t kLongestHostName = 253;

bool is_made_of(std::string_view text, std::size_t most_bytes, std::string_view marks) {
  const auto is_allowed = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || marks.find(c) != marks.npos;
  };
  return !text.empty() && text.size() <= most_bytes && std::ranges::all_of(text, is_allowed);
}

void check_names(const cluster::Settings& settings, const std::string& listen) {
  if (!is_made_of(settings.node, kLongestHostName, "-_.")) {
    throw InputError("--nats needs --node, a name of 1 to 253 letters, digits, -, _ and .");
  }
  if (!is_made_of(settings.name, kLongestClusterName, "-_")) {
    throw InputError("--cluster: must be 1 to 64 letters, digits, - and _");
  }
  if (settings.address.empty() && settings.agones_port.empty() &&
      (listen == "0.0.0.0" || listen == "::")) {
    throw InputError("--listen " + listen + " is no address to send clients to: give --advertise");
  }
  if (!cluster::address_of(settings.address.empty() ? listen : settings.address, 1)) {
    throw InputError("--advertise: " + quote(settings.address) + " is not HOST or HOST:PORT");
  }
}

void check_access(const cluster::Settings& settings) {
  for (const std::string& url : settings.urls) {
    // The URL is not repeated, since it may hold a password. Without a host, the library would
    // guess.
    const std::string_view host = std::string_view(url).substr(url.find_last_of("/@") + 1);
    const bool has_scheme = url.starts_with("nats://") || url.starts_with("tls://");
    if (!has_scheme || !cluster::address_of(host, 1)) {
      throw InputError("--nats: each URL must be nats://HOST:PORT or tls://HOST:PORT");
    }
  }
  if (settings.user.empty() != settings.password.empty()) {
    throw InputError("--nats-user and --nats-password go together");
  }
  if (settings.certificate_file.empty() != settings.key_file.empty()) {
    throw InputError("--nats-cert and --nats-key go together");
  }
  for (const std::string* file : {&settings.credentials_file, &settings.ca_file,
                                  &settings.certificate_file, &settings.key_file}) {
    if (!file->empty() && !std::ifstream(*file)) throw InputError(*file, 0, "cannot be read");
  }
}

}  // namespace

std::vector<Option> cluster_options(cluster::Settings& s) {
  return {{"--nats", "A NATS server's URL, which makes this a node of a cluster", &s.urls},
          {"--node", "This node's name, which no other running node has", &s.node},
          {"--advertise", "HOST or HOST:PORT, where other nodes send clients to reach this one",
           &s.address},
          {"--cluster", "Tells apart clusters that share a broker", &s.name},
          {"--lease", "Seconds of a node's silence after which others take its worlds",
           &s.lease_seconds, 1, 3600},
          {"--pause-without-lease", "Stop ticking while the lease cannot be renewed",
           &s.pause_without_lease},
          {"--no-rebalance", "Keep running worlds here when other nodes have less to do",
           &s.keep_worlds},
          {"--drain-timeout", "Seconds for handing worlds over", &s.drain_seconds, 0.1, 3600},
          {"--forget-after", "Seconds for which destroyed worlds and gone nodes keep their records",
           &s.forget_seconds, 1, 604'800},
          {"--create-timeout", "Seconds for which CreateWorld waits for a node to start the world",
           &s.create_seconds, 0.1, 3600},
          {"--retry-after", "Seconds before a world that has failed starts again", &s.retry_seconds,
           0.01, 3600},
          {"--agones-port", "The name of the GameServer's port, whose address is then advertised",
           &s.agones_port},
          {"--nats-replicas", "Copies in the broker; 0 is three, or one on a single server",
           &s.replicas, 0, 5},
          {"--nats-user", "The broker's user", &s.user},
          {"--nats-password", "That user's password", &s.password},
          {"--nats-token", "The broker's token", &s.token},
          {"--nats-creds", "A NATS credentials file", &s.credentials_file},
          {"--nats-ca", "PEM certificates to trust for the broker; it turns TLS on", &s.ca_file},
          {"--nats-cert", "A PEM certificate chain to show the broker", &s.certificate_file},
          {"--nats-key", "Its PEM key", &s.key_file}};
}

void check_cluster_flags(const cluster::Settings& settings, const std::string& listen) {
  if (!settings.is_on()) {
    if (!settings.node.empty()) throw InputError("--node needs --nats");
    return;
  }
  check_names(settings, listen);
  check_access(settings);
}

}  // namespace mobmind::app
