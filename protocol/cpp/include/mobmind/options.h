#pragma once

// These are a client's options, and the errors that it reports.

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mobmind/wire.h"

namespace mobmind::client {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::milliseconds;

struct Subscription {
  static Subscription none() { return with(wire::Interest::none); }
  static Subscription world() { return with(wire::Interest::world); }
  static Subscription area(Vec3 min, Vec3 max) {
    return {wire::Interest::area, min, max, 0, 0, {}};
  }
  static Subscription follow(EntityId player, float radius) {
    return {wire::Interest::follow, {}, {}, player, radius, {}};
  }

  // This is a copy for a thin client, with a budget in bytes a second or none.
  Subscription thinned(std::uint32_t bytes_a_second = 0) const {
    Subscription copy = *this;
    copy.thin = true;
    copy.budget = bytes_a_second;
    return copy;
  }

  wire::Interest interest = wire::Interest::world;
  Vec3 min;
  Vec3 max;
  EntityId player = 0;
  float radius = 0;
  // Empty is every kind. What the other kinds would have changed in the replica goes stale.
  std::vector<wire::EventBody> kinds;
  // See Subscription in the schema.
  bool thin = false;
  std::uint32_t budget = 0;

 private:
  static Subscription with(wire::Interest interest) { return {interest, {}, {}, 0, 0, {}}; }
};

struct TlsOptions {
  // These are PEM certificates to trust in place of the system's.
  std::string ca_file;
  // This is the name that the certificate must hold, if it is not the address's.
  std::string server_name;
};

struct Options {
  // Each is "host", "host:port" or "[::1]:port", tried in turn.
  std::vector<std::string> servers{"127.0.0.1:7777"};
  std::optional<TlsOptions> tls;

  wire::Role role = wire::Role::observer;
  // Empty is the token's world, or else the server's first.
  std::string world;
  // This joins no world, to list, create and destroy worlds.
  bool lobby = false;
  // This is a host's identity. Give a lasting one to keep your players across a restart of your
  // process.
  std::string host;
  std::string token;
  // This takes the place of `token`, and is asked before every handshake, since tokens expire.
  std::function<std::string()> fresh_token;
  // Absent is all that the token allows.
  std::optional<Subscription> subscription;
  // This goes into the server's log.
  std::string client_name = "mobmind-cpp";
  // Without it, only the callbacks that take no Entity are called.
  bool keep_replica = true;

  bool reconnect = true;
  // This is the wait after every server has failed. It doubles each round, less up to half at
  // random.
  Duration first_backoff{100};
  Duration longest_backoff{5000};
  // This runs from the start of an attempt until the Welcome.
  Duration connect_timeout{5000};
  // It gives up at the first failure this long after it last had a connection. Zero never does.
  Duration give_up_after{0};

  std::size_t max_frame_bytes = std::size_t{64} << 20U;
  // These are commands and requests without an answer. Further ones are refused as busy.
  std::size_t max_pending = 16'384;
  // Without it, positions and angles are exact, and events take several times the bytes.
  bool compact = true;
};

enum class ErrorKind {
  // No connection could be made.
  unreachable,
  // The TLS handshake failed, or the certificate is not trusted.
  tls,
  // The connection ended without a reason.
  connection_lost,
  // The server stayed silent.
  timeout,
  // The server closed the connection: see Error::reason.
  closed_by_server,
  // What came is not this protocol.
  protocol,
};

struct Error {
  ErrorKind kind = ErrorKind::connection_lost;
  // This is for people. With closed_by_server, these are the server's words.
  std::string message;
  // If false, the client has stopped.
  bool will_retry = false;
  // This is set with closed_by_server.
  wire::CloseReason reason = wire::CloseReason::normal;
  // This is the address that was tried.
  std::string server;
  // This is where the server sent the client, with the reason `redirect`.
  std::string redirect;
};

// This gives a line such as "127.0.0.1:7777 closed the connection (bad_token): the token's
// signature is wrong".
std::string describe(const Error& error);

}  // namespace mobmind::client
