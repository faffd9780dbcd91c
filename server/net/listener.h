#pragma once

// A listener accepts connections and owns them. Destroying it drops them all without calling
// on_closed(); do not do that from inside one of their callbacks.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "net/connection.h"
#include "net/event_loop.h"

namespace mobmind::net {

struct ListenerOptions {
  // It is an IPv4 or IPv6 address, or "localhost".
  std::string address = "127.0.0.1";
  // Port 0 takes a free port.
  std::uint16_t port = 0;

  // These are PEM files. With both, the port speaks only TLS (and so wss, not ws).
  std::string tls_certificate_file;
  std::string tls_key_file;

  // WebSocket shares the port: a peer whose first bytes are "GET " is taken for one.
  bool websocket = true;
  // Without this, ConnectionHandler::on_frame() gets bytes as they come.
  bool framed = true;
  // These pages may connect besides those on loopback and on the server's own host, such as
  // "https://game.example". "*" allows every page.
  std::vector<std::string> allowed_origins;

  // Past this, or when the process has few descriptors left, a new connection gets
  // Fault::too_many_connections.
  std::size_t max_connections = 16'384;
  // Or else it takes the place of the oldest, which suits connections that should be short.
  bool evicts_oldest = false;
  // With more than one, what is sent in one turn of the loop is then encrypted and written in
  // parallel.
  int io_threads = 1;
  // This holds until Connection::set_max_frame_bytes().
  std::size_t max_frame_bytes = std::size_t{64} * 1024;
  // This runs from the accept until Connection::finish_handshake(), with TLS and WebSocket's own
  // handshakes.
  Duration handshake_timeout{5000};
  // This holds until Connection::set_idle_timeout(); zero is for ever.
  Duration idle_timeout{0};
  Duration close_timeout{5000};
  // This is the kernel's send buffer for each connection; 0 lets the kernel choose, up to several
  // MiB. A small one makes queued_bytes() show a slow reader sooner.
  std::size_t send_buffer_bytes = 0;

  // It is told of peers that never reach a handler (a refused origin, failed TLS), and of a lack of
  // descriptors, for which `peer` is empty. `why` is safe to log.
  std::function<void(std::string_view peer, std::string_view why)> on_refused;
};

// It is called once a peer's transport is known, which is when its first bytes have come (one that
// stays silent counts as plain TCP, in time for Fault::handshake_timeout). The connection owns the
// handler that is returned, and outlives it.
using AcceptHandler = std::function<std::unique_ptr<ConnectionHandler>(Connection&)>;

class Listener {
 public:
  // It throws InputError if the address is bad or taken, or the TLS files are unusable.
  Listener(EventLoop& loop, ListenerOptions options, AcceptHandler on_accept);
  ~Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  std::uint16_t port() const;
  // The count includes those that are still shaking hands or closing.
  std::size_t connection_count() const;
  // It reads the TLS files again, for later connections. Any thread may call it. It throws
  // InputError, and then keeps the old certificate.
  void reload_tls();

  // It frees the port and drops peers that have no handler yet. For a clean stop, call this,
  // close() every connection, and run the loop until connection_count() is 0.
  void stop_accepting();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

// It is true for "localhost", 127.0.0.0/8 and ::1.
bool is_loopback(std::string_view address);

// It raises the process's soft limit on open files to its hard limit, and returns it. A listener
// does this by itself.
std::size_t raise_descriptor_limit();

}  // namespace mobmind::net
