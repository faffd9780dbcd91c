#pragma once

// This is what to pass to Session::send() and Session::ask(). The schema documents each field.

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mobmind/types.h"

namespace mobmind::client {

// This writes a table. It may run more than once, and later, so it must own what it captures.
using TableWriter = std::function<flatbuffers::Offset<void>(flatbuffers::FlatBufferBuilder&)>;

struct Command {
  wire::CommandBody kind = wire::CommandBody::NONE;
  TableWriter write;
};

// `Body` is the table that answers it, or void.
template <class Body>
struct Request {
  // This is the same request, for a world other than the connection's own.
  Request in(std::string name) const { return {kind, write, std::move(name)}; }

  wire::RequestBody kind = wire::RequestBody::NONE;
  TableWriter write;
  std::string world = {};
};

// This declares a function for each command, such as command::set_door(), and for each request,
// such as request::sight(). Its arguments are the fields of the table, in the schema's order.
#include "mobmind_helper_declarations.inc"

namespace request {

// Unlike step(), this is safe to send again when its reply was lost.
Request<void> step_to(Tick tick);

}  // namespace request

struct RefusedEntry {
  std::uint32_t index = 0;
  EntityId id = 0;
  wire::Refusal refusal = wire::Refusal::none;
  std::string message;
};

// This is the fate of a command or a request.
struct Result {
  bool ok() const { return refusal == wire::Refusal::none && !lost; }

  // `busy` and `limit` can also come from the library, for what it cannot queue or send.
  wire::Refusal refusal = wire::Refusal::none;
  // No answer will come. A lost command may or may not have been applied.
  bool lost = false;
  std::string message;
  Tick tick = 0;
  // This is the mob that a spawn made.
  EntityId id = 0;
  // These entries of a set_players() with `each_alone` were left out.
  std::vector<RefusedEntry> refused = {};
};

using ResultCallback = std::function<void(const Result&)>;

}  // namespace mobmind::client
