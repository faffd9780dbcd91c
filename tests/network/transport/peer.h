#pragma once

#include <optional>
#include <string>

#include "net/event_loop.h"

struct ssl_st;

namespace mobmind::testing {

// With its size prefix.
std::string frame_of(std::string_view payload);
// As a client writes it. `head` holds the final bit and the opcode.
std::string websocket_frame(std::string_view payload, unsigned head = 0x82);
std::string upgrade_request(std::string_view more_headers = "");

// Polls until `done`. Throws after a long wait.
void run_until(net::EventLoop& loop, const std::function<bool()>& done);
void run_for(net::EventLoop& loop, net::Duration time);

// A bare client on loopback that shares no code with the server. It polls the server's loop
// whenever it has to wait.
class Peer {
 public:
  Peer(net::EventLoop& loop, std::uint16_t port, bool tls);
  ~Peer();
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;

  // From here on, frames go as WebSocket messages.
  void upgrade();
  std::string wrapped(std::string_view payload) const;
  void write(std::string_view bytes);
  // Returns how much the kernel took.
  std::size_t write_some(std::string_view bytes);
  void send(std::string_view payload) { write(wrapped(payload)); }
  // Shorter if the connection ends first.
  std::string read(std::size_t count);
  // The next frame's payload; empty at the end of the connection.
  std::optional<std::string> receive();
  void end_sending() const;

 private:
  net::EventLoop& loop_;
  int socket_;
  ssl_st* ssl_ = nullptr;
  bool is_websocket_ = false;
};

}  // namespace mobmind::testing
