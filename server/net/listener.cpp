#include "net/listener.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <unordered_map>
#include <utility>

#include "net/socket.h"
#include "net/socket_connection.h"

namespace mobmind::net {

namespace {

constexpr int kAcceptsPerTurn = 64;
// So many connections past the cap are told the reason at once; further ones are just closed.
constexpr std::size_t kMostSurplus = 256;
constexpr Duration kRestWithoutDescriptors{100};

}  // namespace

struct Listener::Impl {
  Impl(EventLoop& loop, ListenerOptions options, AcceptHandler on_accept);

  void wait_for_peers() {
    socket.when_ready(Descriptor::kRead, [this] { accept_some(); });
  }
  void accept_some();
  void admit(Accepted accepted);
  void rest(int error);

  Port port;
  Descriptor socket;
  std::uint16_t number;
  Timer retry;
  bool is_starved = false;
  std::size_t surplus = 0;
  std::unordered_map<SocketConnection*, std::unique_ptr<SocketConnection>> connections;
};

Listener::Impl::Impl(EventLoop& loop, ListenerOptions options, AcceptHandler on_accept)
    : port{loop, std::move(options), std::move(on_accept)},
      socket(loop, listen_on(port.options.address, port.options.port)),
      number(local_port(socket.number())),
      retry(loop) {
  if (!port.options.tls_certificate_file.empty() || !port.options.tls_key_file.empty()) {
    port.tls.emplace(port.options.tls_certificate_file, port.options.tls_key_file);
  }
  port.is_loopback = is_loopback(port.options.address);
  port.release = [this](SocketConnection& connection) {
    if (connection.is_surplus()) --surplus;
    connections.erase(&connection);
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

void Listener::Impl::admit(Accepted accepted) {
  const bool is_full = connections.size() - surplus >= port.options.max_connections;
  if (is_full && surplus >= kMostSurplus) {
    close(accepted.socket);
    return port.report(accepted.peer, "too many connections");
  }
  auto connection = std::make_unique<SocketConnection>(port, std::move(accepted), is_full);
  if (is_full) ++surplus;
  SocketConnection* key = connection.get();
  connections.emplace(key, std::move(connection));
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

void Listener::stop_accepting() {
  impl_->socket.close();
  impl_->retry.cancel();
  for (const auto& entry : impl_->connections) {
    if (!entry.second->has_handler()) entry.second->abort();
  }
}

}  // namespace mobmind::net
