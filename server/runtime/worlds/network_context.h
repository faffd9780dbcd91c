#pragma once

// The parts that run on the network thread all need these. No other thread may use them.

#include "net/event_loop.h"
#include "runtime/tick/ticker.h"
#include "runtime/worlds/queue_memory.h"

namespace mobmind::runtime {

struct NetworkContext : Context {
  net::EventLoop& loop;
  Ticker& ticker;
  // It does nothing if the session has gone.
  std::function<void(AddressedReply)> send_reply;
  TokenBucket log_rate{10};
  bool has_warned_of_wide_token = false;
  QueueMemory queue_memory{loop, settings.max_total_queue_bytes};

  // Clients can cause these lines, so a storm of them must not flood the log.
  void log_sparingly(std::string_view text) {
    const Clock::time_point now = Clock::now();
    if (log_rate.is_overdrawn(now)) return;
    log_rate.spend(1, now);
    log.info(text);
  }
};

}  // namespace mobmind::runtime
