#pragma once

// A send queue holds frames that wait for the kernel, oldest first.

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "net/bytes.h"
#include "net/connection.h"

namespace mobmind::net {

class SendQueue {
 public:
  // It queues `header` and `body` as one frame, less the `sent` bytes that have gone already.
  void push(Bytes header, Bytes body, std::uint64_t tag, std::size_t sent);
  // It fills `pieces` with the oldest bytes, and returns how many pieces it filled.
  std::size_t peek(std::span<Bytes> pieces) const;
  void consume(std::size_t count);
  // See Connection::drop_unsent().
  Connection::Dropped drop_unsent();

  bool empty() const { return frames_.empty(); }
  std::size_t bytes() const { return bytes_; }
  // The queue must not be empty.
  Clock::time_point oldest_time() const { return frames_.front().queued_at; }

 private:
  struct Frame {
    std::vector<std::uint8_t> bytes;
    std::size_t sent = 0;
    Clock::time_point queued_at;
    // The tag is set to 0 once a byte has gone, since half a frame would corrupt the stream.
    std::uint64_t tag = 0;
  };

  std::deque<Frame> frames_;
  std::size_t bytes_ = 0;
};

}  // namespace mobmind::net
