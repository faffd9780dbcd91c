#include "network/transport/peer.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

namespace mobmind::testing {

namespace {

std::string big_endian(std::uint64_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
  return text;
}

std::uint64_t from_big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) value = value << 8U | static_cast<unsigned char>(byte);
  return value;
}

}  // namespace

std::string frame_of(std::string_view payload) {
  const std::string size = big_endian(payload.size(), 4);
  return std::string(size.rbegin(), size.rend()).append(payload);
}

std::string websocket_frame(std::string_view payload, unsigned head) {
  const std::string mask = "mask";
  const std::size_t size = payload.size();
  std::string frame = big_endian(head, 1);
  frame += size < 126      ? big_endian(0x80 | size, 1)
           : size < 65'536 ? "\xFE" + big_endian(size, 2)
                           : "\xFF" + big_endian(size, 8);
  frame += mask;
  for (std::size_t i = 0; i < size; ++i) frame += static_cast<char>(payload[i] ^ mask[i % 4]);
  return frame;
}

// The key is the example of RFC 6455.
std::string upgrade_request(std::string_view more_headers) {
  return "GET /any HTTP/1.1\r\nHost: mobs.example:7777\r\nUPGRADE: WebSocket\r\n"
         "Connection: keep-alive, Upgrade\r\nSec-WebSocket-Version: 13\r\n"
         "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n" +
         std::string(more_headers) + "\r\n";
}

void run_until(net::EventLoop& loop, const std::function<bool()>& done) {
  const auto deadline = net::Clock::now() + std::chrono::seconds(60);
  while (!done()) {
    if (net::Clock::now() > deadline) throw std::runtime_error("waited in vain");
    loop.poll(net::Duration(1));
  }
}

void run_for(net::EventLoop& loop, net::Duration time) {
  run_until(loop, [end = net::Clock::now() + time] { return net::Clock::now() >= end; });
}

Peer::Peer(net::EventLoop& loop, std::uint16_t port, bool tls)
    : loop_(loop), socket_(socket(AF_INET, SOCK_STREAM, 0)) {
  const int on = 1;
  setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  // Fixed, so that a few megabytes are sure to back up in the server.
  const int buffer_bytes = 128 * 1024;
  setsockopt(socket_, SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    close(socket_);
    throw std::runtime_error("cannot connect");
  }
  fcntl(socket_, F_SETFL, O_NONBLOCK);
  if (!tls) return;
  // OpenSSL writes without MSG_NOSIGNAL.
  std::signal(SIGPIPE, SIG_IGN);
  SSL_CTX* context = SSL_CTX_new(TLS_client_method());
  ssl_ = SSL_new(context);
  SSL_CTX_free(context);
  SSL_set_mode(ssl_, SSL_MODE_ENABLE_PARTIAL_WRITE);
  SSL_set_fd(ssl_, socket_);
  run_until(loop_, [this] { return SSL_connect(ssl_) == 1; });
}

Peer::~Peer() {
  SSL_free(ssl_);
  close(socket_);
}

void Peer::upgrade() {
  write(upgrade_request());
  std::string response;
  while (!response.ends_with("\r\n\r\n")) response += read(1).at(0);
  if (!response.starts_with("HTTP/1.1 101")) throw std::runtime_error(response);
  is_websocket_ = true;
}

std::string Peer::wrapped(std::string_view payload) const {
  return is_websocket_ ? websocket_frame(frame_of(payload)) : frame_of(payload);
}

std::size_t Peer::write_some(std::string_view bytes) {
  const ssize_t sent = ssl_ != nullptr
                           ? SSL_write(ssl_, bytes.data(), static_cast<int>(bytes.size()))
                           : ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (sent < 0 && errno != EAGAIN) throw std::runtime_error("the connection was reset");
  return sent > 0 ? sent : 0;
}

void Peer::write(std::string_view bytes) {
  run_until(loop_, [&] {
    for (std::size_t sent = 1; sent > 0 && !bytes.empty(); bytes.remove_prefix(sent)) {
      sent = write_some(bytes);
    }
    return bytes.empty();
  });
}

std::string Peer::read(std::size_t count) {
  std::string bytes(count, '\0');
  std::size_t have = 0;
  run_until(loop_, [&] {
    while (have < count) {
      errno = 0;
      const int wanted = static_cast<int>(count - have);
      const ssize_t got = ssl_ != nullptr ? SSL_read(ssl_, &bytes[have], wanted)
                                          : recv(socket_, &bytes[have], wanted, 0);
      if (got <= 0) return errno != EAGAIN;
      have += got;
    }
    return true;
  });
  bytes.resize(have);
  return bytes;
}

std::optional<std::string> Peer::receive() {
  if (!is_websocket_) {
    const std::string size = read(4);
    if (size.size() < 4) return {};
    return read(from_big_endian(std::string(size.rbegin(), size.rend())));
  }
  const std::string head = read(2);
  if (head.size() < 2 || head[0] == '\x88') return {};
  const std::string frame =
      read(head[1] < 126 ? head[1] : from_big_endian(read(head[1] == 126 ? 2 : 8)));
  if (head[0] != '\x82' || frame != frame_of(frame.substr(4)))
    throw std::runtime_error("bad message");
  return frame.substr(4);
}

void Peer::end_sending() const { shutdown(socket_, SHUT_WR); }

}  // namespace mobmind::testing
