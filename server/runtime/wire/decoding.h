#pragma once

// This turns a client's bytes into checked values. Nothing else reads what a client sent.

#include "runtime/wire/messages.h"

namespace mobmind::runtime {

struct Resume {
  std::uint64_t epoch = 0;
  Tick tick = 0;
  std::uint64_t stream = 0;
};

struct Hello {
  Role role = Role::observer;
  std::string token;
  std::string world;
  bool lobby = false;
  std::string host;
  std::optional<Subscription> subscription;
  std::optional<Resume> resume;
  std::string client;
  replication::Encoding encoding = replication::Encoding::plain;
};

struct NumberedCommand {
  std::uint64_t sequence = 0;
  std::variant<Refused, Command> body;
};

struct Commands {
  std::vector<NumberedCommand> commands;
};

struct Request {
  std::uint64_t id = 0;
  std::variant<Refused, RequestBody> body;
  std::string world;
  // These are the bytes that it came in, in case another node has to answer it.
  std::string frame;
};

// This is the client's Close.
struct Goodbye {};

// It ends the connection.
struct Violation {
  CloseReason reason = CloseReason::bad_message;
  std::string message;
};

using ClientMessage =
    std::variant<Violation, Hello, Subscription, Commands, Request, Ping, Pong, Goodbye>;

// The frame has its size prefix, and starts at a multiple of 8. What comes out is in proportion to
// its size, however it shares its tables and strings.
ClientMessage decode(Bytes frame);

}  // namespace mobmind::runtime
