#include "runtime/wire/messages.h"

#include "mobmind_generated.h"
#include "replication/tables.h"

namespace mobmind::runtime {

namespace {

using replication::Builder;
using replication::TableOffset;

// They stand in the order of ServerMessage.
constexpr std::array<wire::ServerBody, std::variant_size_v<ServerMessage>> kKinds{
    wire::ServerBody::Welcome,     wire::ServerBody::Results, wire::ServerBody::Reply,
    wire::ServerBody::WorldStatus, wire::ServerBody::Ping,    wire::ServerBody::Pong,
    wire::ServerBody::Close};

struct Writer {
  Builder& builder;

  template <HasFields T>
  TableOffset operator()(const T& table) const {
    return replication::write_table(builder, table);
  }

  TableOffset operator()(std::monostate) const { return {}; }

  TableOffset operator()(const Reply& reply) const {
    const TableOffset body = std::visit(*this, reply.body);
    return wire::CreateReply(builder, reply.id, static_cast<wire::Refusal>(reply.refusal),
                             builder.CreateString(reply.message), reply.tick,
                             static_cast<wire::ReplyBody>(reply.body.index()), body)
        .Union();
  }
};

}  // namespace

bool is_worth_retrying(CloseReason reason) {
  switch (reason) {
    case CloseReason::shutting_down:
    case CloseReason::redirect:
    case CloseReason::handshake_timeout:
    case CloseReason::heartbeat_timeout:
    case CloseReason::slow_reader:
    case CloseReason::flooding:
    case CloseReason::server_full:
    case CloseReason::not_ready:
    case CloseReason::internal_error:
      return true;
    default:
      return false;
  }
}

Bytes encode(const ServerMessage& message) {
  thread_local Builder builder;
  builder.Clear();
  if (const auto* reply = std::get_if<Reply>(&message); reply && !reply->relayed.empty()) {
    builder.PushBytes(reinterpret_cast<const std::uint8_t*>(reply->relayed.data()),
                      reply->relayed.size());
    return {builder.GetCurrentBufferPointer(), builder.GetSize()};
  }
  const TableOffset body = std::visit(Writer{builder}, message);
  builder.FinishSizePrefixed(wire::CreateServerMessage(builder, kKinds[message.index()], body));
  return {builder.GetBufferPointer(), builder.GetSize()};
}

}  // namespace mobmind::runtime
