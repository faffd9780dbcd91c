#include "net/listener.h"

#include <unistd.h>

#include <cerrno>
#include <map>
#include <system_error>
#include <utility>

#include "net/socket.h"
#include "net/socket_connection.h"

namespace mobmind::net {

namespace {

constexpr int kAcceptsPerTurn = 64;
// So many connections past the cap are told the reason at once; further ones are just closed.
constexpr std::size_t kMostSurplus = 256;
constexpr Duration kRestWithoutDescriptors{100};
// Connections leave a quarter of the process's descriptors to its files, up to this many.
constexpr std::size_t kMostReservedDescriptors = 512;

}  // namespace

struct Listener::Impl {
  Impl(EventLoop& loop, ListenerOptions options, AcceptHandler on_accept);

  void wait_for_peers() {
    socket.when_ready(Descriptor::kRead, [this] { accept_some(); });
  }
  void accept_some();
  void admit(Accepted accepted);
  void evict_oldest();
  void rest(int error);

  Port port;
  Descriptor socket;
  std::uint16_t number;
  Timer retry;
  bool is_starved = false;
  std::size_t surplus = 0;
  const std::size_t descriptor_limit = raise_descriptor_limit();
  // They go by their number, so the oldest is first.
  std::map<std::uint64_t, std::unique_ptr<SocketConnection>> connections;
  std::uint64_t last_number = 0;
};

Listener::Impl::Impl(EventLoop& loop, ListenerOptions options, AcceptHandler on_accept)
    : port{loop, std::move(options), std::move(on_accept)},
      socket(loop, listen_on(port.options.address, port.options.port)),
      number(local_port(socket.number())),
      retry(loop) {
  port.load_tls();
  if (port.options.io_threads > 1) port.senders.emplace(loop, port.options.io_threads);
  port.is_loopback = is_loopback(port.options.address);
  port.release = [this](SocketConnection& connection) {
    if (connection.is_surplus()) --surplus;
    if (port.senders) port.senders->forget(connection);
    connections.erase(connection.number());
  };
  wait_for_peers();
}

void Listener::Impl::accept_some() {
  for (int i = 0; i < kAcceptsPerTurn; ++i) {
    Accepted accepted = accept_from(socket.number(), port.options.send_buffer_bytes);
    if (accepted.error == EAGAIN) {
      is_starved = false;
      break;
    }
    if (accepted.error == ECONNABORTED || accepted.error == EINTR) continue;
    if (accepted.error != 0) return rest(accepted.error);
    try {
      admit(std::move(accepted));
    } catch (const std::system_error& error) {
      return rest(error.code().value());
    }
  }
  wait_for_peers();
}

// The kernel gives out the lowest free descriptor, so its number tells how few are left. A part of
// the reserve goes to telling peers that the server is full, and a part to short connections.
void Listener::Impl::admit(Accepted accepted) {
  const std::size_t reserve = std::min(descriptor_limit / 4, kMostReservedDescriptors);
  const std::size_t left = descriptor_limit - static_cast<std::size_t>(accepted.socket);
  const bool is_at_cap = connections.size() - surplus >= port.options.max_connections;
  if (port.options.evicts_oldest && (is_at_cap || left <= reserve / 2)) evict_oldest();
  const bool is_full = !port.options.evicts_oldest && (is_at_cap || left <= reserve);
  if (is_full && (surplus >= kMostSurplus || left <= reserve * 3 / 4)) {
    close(accepted.socket);
    return port.report(accepted.peer, "too many connections");
  }
  ++last_number;
  connections.emplace(last_number, std::make_unique<SocketConnection>(port, std::move(accepted),
                                                                      last_number, is_full));
  if (is_full) ++surplus;
}

void Listener::Impl::evict_oldest() {
  for (const auto& entry : connections) {
    if (!entry.second->is_closed()) return entry.second->abort();
  }
}

// The peer stays in the backlog, so the socket stays ready, and waiting on it would spin.
void Listener::Impl::rest(int error) {
  if (!std::exchange(is_starved, true)) {
    port.report("", "cannot accept connections for now: " + error_text(error));
  }
  retry.after(kRestWithoutDescriptors, [this] { accept_some(); });
}

Listener::Listener(EventLoop& loop, ListenerOptions options, AcceptHandler on_accept) {
  raise_descriptor_limit();
  impl_ = std::make_unique<Impl>(loop, std::move(options), std::move(on_accept));
}

Listener::~Listener() = default;

std::uint16_t Listener::port() const { return impl_->number; }

std::size_t Listener::connection_count() const { return impl_->connections.size(); }

void Listener::reload_tls() { impl_->port.load_tls(); }

void Listener::stop_accepting() {
  impl_->socket.close();
  impl_->retry.cancel();
  for (const auto& entry : impl_->connections) {
    if (!entry.second->has_handler()) entry.second->abort();
  }
}

}  // namespace mobmind::net
