#pragma once

// These wrap the kernel's calls for non-blocking TCP.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "net/bytes.h"

namespace mobmind::net {

// It returns the descriptor. It throws InputError.
int listen_on(const std::string& address, std::uint16_t port);
std::uint16_t local_port(int socket);

struct Accepted {
  // It is -1 if there is none, and then `error` is errno.
  int socket = -1;
  int error = 0;
  std::string peer;
};
Accepted accept_from(int listener, std::size_t send_buffer_bytes);

struct Transfer {
  std::size_t bytes = 0;
  // This is errno, or 0 when the socket is merely full or empty.
  int error = 0;
  // The peer will send no more.
  bool ended = false;
};
inline constexpr std::size_t kMostPieces = 64;
Transfer send_some(int socket, Bytes bytes);
Transfer send_some(int socket, std::span<const Bytes> pieces);
Transfer receive_some(int socket, std::span<std::uint8_t> buffer);
void end_sending(int socket);
// These bytes have been given to the kernel, and the peer has not acknowledged them.
std::size_t unacknowledged_bytes(int socket);

std::string error_text(int error);

}  // namespace mobmind::net
