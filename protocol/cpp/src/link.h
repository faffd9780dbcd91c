#pragma once

// These are the library's sockets and timers. asio stays behind this header.

#include <memory>

#include "mobmind/client.h"

namespace mobmind::client {

struct Address {
  // The result is empty unless it is "host", "host:port" or "[address]:port".
  static std::optional<Address> parse(std::string_view text);
  std::string text() const;

  std::string host;
  std::uint16_t port = 7777;
};

// This runs one task in a later poll. Setting it again, cancelling or destroying it forgets that
// task.
class Alarm {
 public:
  explicit Alarm(Loop& loop);
  ~Alarm();

  void after(Clock::duration delay, std::function<void()> task);
  void cancel();
  bool is_set() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// This is one connection. It calls its owner only from a poll, and never after finish() or abort().
class Link {
 public:
  struct Owner {
    virtual ~Owner() = default;
    virtual void link_opened() = 0;
    virtual void link_received(Bytes bytes) = 0;
    virtual void link_failed(Error error) = 0;
  };

  // This throws std::invalid_argument if the certificates cannot be read.
  static void prepare_tls(Loop& loop, const TlsOptions& tls);
  static std::shared_ptr<Link> open(Loop& loop, const Address& address,
                                    const std::optional<TlsOptions>& tls, Owner& owner);
  virtual ~Link() = default;

  virtual void write(Bytes bytes) = 0;
  virtual void set_reading(bool reading) = 0;
  // This sends what was written, then waits briefly for the server to close.
  virtual void finish() = 0;
  virtual void abort() = 0;
};

}  // namespace mobmind::client
