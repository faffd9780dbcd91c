#pragma once

// Worlds and registries see a session through this interface, so they do not depend on sessions.

#include "runtime/tick/queries.h"

namespace mobmind::runtime {

// A location says where a world is. A Close sends the client to another node, or tells it to retry.
struct RunsHere {};
struct NoSuchWorld {};
using Location = std::variant<RunsHere, NoSuchWorld, Close>;

class Client {
 public:
  virtual ~Client() = default;

  // The client leaves its world at once, but lasts until its connection has closed.
  virtual void close(CloseReason reason, std::string message, std::string address = {}) = 0;
  // The client leaves its world. If the reason is `not_ready`, it waits to learn where that went.
  virtual void world_stopped(const Close& farewell) = 0;
  virtual void world_located(const std::string& name, const Location& location) = 0;
  // This is the player that its token is scoped to, or 0.
  virtual EntityId scope_player() const = 0;
  virtual void send_results(std::vector<NumberedResult> results) = 0;
  // The host's durable mark has risen.
  virtual void send_durable() = 0;
  virtual void send_reply(AddressedReply answer) = 0;
  virtual void send_status(const WorldStatus& status) = 0;
  // It is called twice in each heartbeat interval, and returns the bytes that wait to be sent.
  virtual std::size_t check_health(Clock::time_point now) = 0;
};

}  // namespace mobmind::runtime
