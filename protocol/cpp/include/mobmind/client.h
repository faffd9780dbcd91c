#pragma once

// This is the one header that a game includes. docs/cpp-client.md is its manual.

#include <memory>

#include "mobmind/session.h"

namespace mobmind::client {

// This runs any number of clients on the caller's thread, and must outlive them. Nothing here is
// safe to share between threads: give each thread its own loop.
class Loop {
 public:
  Loop();
  // This lets closed clients finish their goodbyes, for at most a second.
  ~Loop();
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  // This sends, receives and calls the callbacks. It waits up to `wait` for something to do.
  void poll(Clock::duration wait = {});
  // This polls until `done`, and returns false if `timeout` passes first.
  bool poll_until(const std::function<bool()>& done, Clock::duration timeout);

  struct Impl;
  Impl& impl() { return *impl_; }

 private:
  std::unique_ptr<Impl> impl_;
};

// This is a session over TCP or TLS that reconnects and resumes by itself. It starts to connect in
// the next poll, so there is time to set its callbacks.
class Client final : public Session {
 public:
  // This throws std::invalid_argument for a bad address or an unreadable CA file.
  Client(Loop& loop, Options options);
  // This closes, without calling any callback.
  ~Client() override;

  // This sends what is queued now, and not in the next poll.
  void flush();
  // This says goodbye and stops. What is pending is reported as lost.
  void close();
  // This starts again after it has stopped, as it does for an expired token.
  void restart();
  // This is true when it is closed, or stopped by an error without a retry.
  bool is_stopped() const;

  // These are for testing a server or a game. The first cuts the connection as a bad network would.
  void cut();
  void set_reading(bool reading);

 private:
  void on_output() override;

  struct Driver;
  std::unique_ptr<Driver> driver_;
};

}  // namespace mobmind::client
