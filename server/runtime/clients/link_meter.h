#pragma once

// A link meter learns how far behind a thin client is, and how much its link carries. It puts pings
// among the client's batches and times the pongs, so it also sees what waits in proxies, in the
// network and in the client itself.

#include <deque>
#include <optional>

#include "replication/subscription.h"
#include "runtime/settings.h"

namespace mobmind::runtime {

class LinkMeter {
 public:
  // It returns the value of a ping that should go ahead of these bytes, if one is due.
  std::optional<std::uint64_t> note_sending(std::size_t bytes, Clock::time_point now);
  // It returns false if this answers none of its pings.
  bool note_pong(std::uint64_t value, Clock::time_point now);
  // This is for when the server itself keeps the pongs waiting.
  void forget_pings() { pings_.clear(); }

  // This is the queueing delay in seconds, without the link's own round trip.
  double lag(Clock::time_point now) const;
  // These bytes a second keep the lag short. It is unlimited while the link keeps up.
  double rate(Clock::time_point now) const;

 private:
  // A mark is a place in the stream, and the time at which it was sent or confirmed.
  struct Mark {
    std::uint64_t bytes = 0;
    Clock::time_point time;
  };

  // A heartbeat's ping has the value 0, so the count starts above that.
  std::uint64_t sent_ = 1;
  Mark last_ping_;
  std::deque<Mark> pings_;
  std::deque<Mark> pongs_;
  std::optional<double> round_trip_;
  double capacity_ = replication::kUnlimited;
  Clock::time_point congested_at_;
};

}  // namespace mobmind::runtime
