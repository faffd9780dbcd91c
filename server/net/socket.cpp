#include "net/socket.h"

#include <fmt/core.h>
#include <linux/sockios.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <memory>
#include <system_error>

#include "core/input_error.h"
#include "core/text.h"
#include "net/listener.h"

namespace mobmind::net {

namespace {

using Address = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

// It returns null unless it is a number or "localhost". No name server is asked.
Address parse_address(std::string_view text, std::uint16_t port) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const std::string host(text == "localhost" ? "127.0.0.1" : text);
  addrinfo hints{};
  hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) found = nullptr;
  return {found, freeaddrinfo};
}

void set_option(int socket, int level, int name, int value) {
  setsockopt(socket, level, name, &value, sizeof value);
}

std::string name_of(const sockaddr_storage& address, socklen_t size) {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(reinterpret_cast<const sockaddr*>(&address), size, host.data(), host.size(),
              port.data(), port.size(), NI_NUMERICHOST | NI_NUMERICSERV);
  if (address.ss_family == AF_INET6) return fmt::format("[{}]:{}", host.data(), port.data());
  return fmt::format("{}:{}", host.data(), port.data());
}

Transfer transfer_of(ssize_t result) {
  if (result >= 0) return {.bytes = static_cast<std::size_t>(result)};
  return {.error = errno == EAGAIN || errno == EINTR ? 0 : errno};
}

}  // namespace

int listen_on(const std::string& address, std::uint16_t port) {
  const Address parsed = parse_address(address, port);
  if (!parsed) {
    throw InputError(fmt::format(
        "cannot listen on {}: give an IP address, such as 127.0.0.1 or 0.0.0.0", quote(address)));
  }
  const int listener = socket(parsed->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (listener >= 0) {
    set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
    if (parsed->ai_family == AF_INET6) set_option(listener, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    const bool bound = bind(listener, parsed->ai_addr, parsed->ai_addrlen) == 0;
    if (bound && listen(listener, SOMAXCONN) == 0) return listener;
  }
  const std::string cause = error_text(errno);
  if (listener >= 0) close(listener);
  throw InputError(fmt::format("cannot listen on {} port {}: {}", address, port, cause));
}

std::uint16_t local_port(int socket) {
  // The port lies at the same place in an IPv4 address.
  sockaddr_in6 address{};
  socklen_t size = sizeof address;
  getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

Accepted accept_from(int listener, std::size_t send_buffer_bytes) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  const int socket =
      accept4(listener, reinterpret_cast<sockaddr*>(&address), &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (socket < 0) return {.error = errno};
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  // What cannot go out yet should wait in the connection's queue, where it counts and can be
  // dropped.
  constexpr int kMostUnsentBytes = 64 * 1024;
  set_option(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, kMostUnsentBytes);
  if (send_buffer_bytes > 0) {
    set_option(socket, SOL_SOCKET, SO_SNDBUF,
               static_cast<int>(std::min<std::size_t>(send_buffer_bytes, INT_MAX)));
  }
  return {.socket = socket, .peer = name_of(address, size)};
}

Transfer send_some(int socket, Bytes bytes) {
  return transfer_of(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
}

Transfer send_some(int socket, std::span<const Bytes> pieces) {
  std::array<iovec, kMostPieces> vectors;
  msghdr message{};
  message.msg_iov = vectors.data();
  message.msg_iovlen = std::min(pieces.size(), vectors.size());
  for (std::size_t i = 0; i < message.msg_iovlen; ++i) {
    vectors[i] = {const_cast<std::uint8_t*>(pieces[i].data()), pieces[i].size()};
  }
  return transfer_of(sendmsg(socket, &message, MSG_NOSIGNAL));
}

Transfer receive_some(int socket, std::span<std::uint8_t> buffer) {
  const ssize_t result = recv(socket, buffer.data(), buffer.size(), 0);
  return result == 0 ? Transfer{.ended = true} : transfer_of(result);
}

void end_sending(int socket) { shutdown(socket, SHUT_WR); }

std::size_t unacknowledged_bytes(int socket) {
  int bytes = 0;
  ioctl(socket, SIOCOUTQ, &bytes);
  return static_cast<std::size_t>(bytes);
}

std::string error_text(int error) { return std::generic_category().message(error); }

bool is_loopback(std::string_view address) {
  const Address parsed = parse_address(address, 0);
  if (!parsed) return false;
  if (parsed->ai_family == AF_INET) {
    return ntohl(reinterpret_cast<const sockaddr_in*>(parsed->ai_addr)->sin_addr.s_addr) >> 24U ==
           IN_LOOPBACKNET;
  }
  return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(parsed->ai_addr)->sin6_addr);
}

std::size_t raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

}  // namespace mobmind::net
