#pragma once

// A connection is a peer over TCP, TLS or WebSocket. Its listener owns it; use it only on the
// loop's thread. After close(), abort() or the loss of the peer, every call is harmless and does
// nothing.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "net/bytes.h"
#include "net/event_loop.h"

namespace mobmind::net {

// A fault says why a connection can deliver no more frames, although it can still send.
enum class Fault {
  frame_too_large,
  // The peer sent an empty frame, or a WebSocket message that is not exactly one binary frame.
  malformed_frame,
  handshake_timeout,
  idle_timeout,
  // The listener is full. It comes right after the accept, before any frame.
  too_many_connections,
};

enum class CloseCause {
  // This side closed it, with close() or abort().
  local,
  // The peer closed its side in order.
  peer,
  // There was a reset, or a failure of TLS or WebSocket.
  broken,
};

// A handler is called on the loop's thread, and never from inside a call to the connection, so a
// handler may send to or close any connection while it walks a list of them.
class ConnectionHandler {
 public:
  virtual ~ConnectionHandler() = default;
  // It gets one whole aligned frame, which is valid during the call.
  virtual void on_frame(Bytes frame) = 0;
  // This is the moment to call close() with a message that gives the reason. If the handler does
  // not, the connection closes without one. `detail` is a sentence for that message or the log.
  virtual void on_fault(Fault fault, std::string_view detail) = 0;
  // The queue held bytes and is now empty, so this is the moment for the next piece of a large
  // snapshot.
  virtual void on_drained() {}
  // This is the last call, made exactly once unless the listener is destroyed first. After it the
  // connection and the handler are both destroyed.
  virtual void on_closed(CloseCause cause, std::string_view detail) = 0;
};

class Connection {
 public:
  virtual ~Connection() = default;

  // It sends one whole frame, and never blocks. With an empty queue on TCP or WebSocket this is one
  // write and no copy; what the kernel does not take is copied to the queue. The queue has no bound
  // of its own: watch queued_bytes(). `tag` is for drop_unsent().
  virtual void send(Bytes frame, std::uint64_t tag = 0) = 0;
  // These bytes have not yet been taken by the kernel.
  virtual std::size_t queued_bytes() const = 0;
  // This is how long the oldest byte that the peer has not acknowledged has waited, in the queue or
  // in the kernel. Less than half a second reads as zero.
  virtual Duration lag() = 0;

  struct Dropped {
    std::size_t frames = 0;
    std::size_t bytes = 0;
    // This is the tag of the oldest frame that was dropped.
    std::uint64_t first_tag = 0;
  };
  // It forgets the queued frames of which no byte has gone out, except those with the tag 0, which
  // are always kept. So tag what may be dropped (batches, snapshots) with a tick or any other
  // number.
  virtual Dropped drop_unsent() = 0;

  // It applies from the next frame, also when called in on_frame().
  virtual void set_max_frame_bytes(std::size_t bytes) = 0;
  // It lifts the handshake deadline.
  virtual void finish_handshake() = 0;
  // It sets the longest wait for the next whole frame, from now; zero is for ever. Paused time is
  // free.
  virtual void set_idle_timeout(Duration timeout) = 0;
  // No frame is delivered until resume_reading(), not even one already received, and TCP pushes
  // back on the sender. A paused connection notices a vanished peer only when it sends.
  virtual void pause_reading() = 0;
  virtual void resume_reading() = 0;

  // It delivers no more frames, sends the queue and then `last_frame` (which may be empty), and
  // waits for the peer to close, discarding what it still sends, since a reset could destroy the
  // last frame on its way. It gives up after the listener's close_timeout. Call drop_unsent() first
  // for a slow reader.
  virtual void close(Bytes last_frame = {}) = 0;
  // It closes now, and loses the queue.
  virtual void abort() = 0;

  // The text is such as "127.0.0.1:50312".
  virtual const std::string& peer() const = 0;
  virtual bool is_websocket() const = 0;
  virtual bool is_tls() const = 0;
};

}  // namespace mobmind::net
