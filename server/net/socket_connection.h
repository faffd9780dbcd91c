#pragma once

// This is the one implementation of Connection. Bytes pass socket -> TLS (if any) -> WebSocket (if
// any) -> frames, and back. It is destroyed only by its own timer or with its listener, so no
// callback can pull it from under a caller.

#include <array>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "net/connection.h"
#include "net/frame_reader.h"
#include "net/listener.h"
#include "net/send_queue.h"
#include "net/senders.h"
#include "net/socket.h"
#include "net/tls.h"
#include "net/websocket.h"
#include "net/websocket_handshake.h"

namespace mobmind::net {

class SocketConnection;

// This is what the connections of one listener share.
struct Port {
  EventLoop& loop;
  ListenerOptions options;
  AcceptHandler on_accept;
  // Another thread may replace the identity.
  std::shared_ptr<const TlsIdentity> tls;
  std::mutex tls_mutex;
  std::optional<Senders> senders;
  bool is_loopback = false;
  // Destroys the connection.
  std::function<void(SocketConnection&)> release;
  // There is one read at a time, so an idle connection needs no buffer of its own.
  alignas(kFrameAlignment) std::array<std::uint8_t, std::size_t{64} * 1024> received;

  void load_tls();
  // It returns null on a port without TLS.
  std::unique_ptr<TlsSession> begin_tls();
  void report(std::string_view peer, std::string_view why) const {
    if (options.on_refused) options.on_refused(peer, why);
  }
};

class SocketConnection final : public Connection {
 public:
  SocketConnection(Port& port, Accepted accepted, std::uint64_t number, bool is_surplus);

  void send(Bytes frame, std::uint64_t tag) override;
  std::size_t queued_bytes() const override;
  Duration lag() override;
  Dropped drop_unsent() override;
  void set_max_frame_bytes(std::size_t bytes) override;
  void finish_handshake() override;
  void set_idle_timeout(Duration timeout) override;
  void pause_reading() override;
  void resume_reading() override;
  void close(Bytes last_frame) override;
  void abort() override;
  const std::string& peer() const override { return peer_; }
  bool is_websocket() const override { return websocket_ != nullptr; }
  bool is_tls() const override { return tls_ != nullptr; }

  // These are for Senders. The first writes what the kernel takes and leaves the loop alone, so
  // another thread may call it. The second then does what follows from that.
  void pour();
  void finish_pouring();
  bool is_enlisted() const { return is_enlisted_; }

  std::uint64_t number() const { return number_; }
  bool is_closed() const { return phase_ == Phase::closed; }
  bool has_handler() const { return handler_ != nullptr; }
  // It came when the listener was full, and is here only to be told so.
  bool is_surplus() const { return is_surplus_; }

 private:
  enum class Phase { sniffing, upgrading, open, closing, closed };

  void wait_for_input();
  void receive();
  void decrypt(Bytes encrypted);
  void take(Bytes input);
  void take_held();
  void sniff(Bytes& input);
  void upgrade(Bytes& input);
  void open();
  bool deliver_from_stream(Bytes& input);
  bool deliver_from_websocket(Bytes& input);
  void deliver(Bytes frame);
  void peer_ended();

  void write(Bytes header, Bytes body, std::uint64_t tag);
  void note_sent(std::size_t bytes, Clock::time_point queued_at);
  void wait_for_room();
  void flush();
  bool pour_once();
  void go_on_sending();

  void watch_deadlines();
  void check_deadlines();
  void fault(Fault fault, std::string_view detail);
  void begin_closing(CloseCause cause);
  void continue_closing();
  void fail(std::string why);
  void finish(CloseCause cause, std::string detail);

  Port& port_;
  Descriptor socket_;
  std::uint64_t number_;
  Phase phase_ = Phase::sniffing;
  std::unique_ptr<TlsSession> tls_;
  std::unique_ptr<WebSocketReader> websocket_;
  SendQueue queue_;
  bool is_enlisted_ = false;
  std::string send_failure_;
  // A stretch is some bytes that the kernel took, and may still hold.
  struct Stretch {
    std::uint64_t end = 0;
    Clock::time_point queued_at;
  };
  std::deque<Stretch> stretches_;
  std::uint64_t sent_bytes_ = 0;

  std::unique_ptr<WebSocketHandshake> handshake_;
  FrameReader frames_;
  // These bytes are received and not yet read: the first bytes, or what came before a pause.
  std::vector<std::uint8_t> held_;
  bool is_paused_ = false;
  bool is_surplus_;
  bool has_peer_ended_ = false;
  bool has_ended_sending_ = false;
  CloseCause close_cause_ = CloseCause::local;

  Timer deadline_;
  Timer resumption_;
  Clock::time_point handshake_deadline_;
  Clock::time_point last_frame_at_;
  Duration idle_timeout_;
  std::string peer_;
  // The handler comes last, so that its destructor may still call the connection.
  std::unique_ptr<ConnectionHandler> handler_;
};

}  // namespace mobmind::net
