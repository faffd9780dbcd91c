#pragma once

// Most of the cost of a client is encrypting and writing to its socket. Senders share that out
// among threads while the loop's thread works with them, so a connection still has one user at a
// time, and nothing needs a lock.

#include <vector>

#include "core/parallel.h"
#include "net/event_loop.h"

namespace mobmind::net {

class SocketConnection;

class Senders {
 public:
  Senders(EventLoop& loop, int threads) : workers_(threads), timer_(loop) {}

  // Its queue goes out once the loop has run the tasks that are waiting now.
  void enlist(SocketConnection& connection);
  void forget(const SocketConnection& connection);

 private:
  void send_all();

  Workers workers_;
  Timer timer_;
  std::vector<SocketConnection*> enlisted_;
};

}  // namespace mobmind::net
