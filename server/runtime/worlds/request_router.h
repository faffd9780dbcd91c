#pragma once

// The request router takes a request to the world that it is for, on this node or on another, and
// brings the reply back. Sessions have checked the caller's rights. Only the network thread may use
// it.

#include "runtime/wire/decoding.h"
#include "runtime/worlds/placement.h"

namespace mobmind::runtime {

class RequestRouter {
 public:
  RequestRouter(NetworkContext& context, WorldRegistry& worlds, Placement& placement,
                TransferRouter& transfers);

  // Unless these two return a refusal, the caller will get a reply. The first is for a session that
  // has joined the world, and so ends with it.
  std::optional<Refused> ask_joined(const Caller& caller, WorldStream& world, RequestBody& body,
                                    bool is_scoped);
  // For outcomes, an empty `request.world` stands for every world.
  std::optional<Refused> ask(const Caller& caller, Request& request);

  // It returns false, and leaves the reply alone, unless the reply is to one of its tickets.
  bool take_reply(AddressedReply& answer);
  // It takes a message from another node. It throws InputError if it is malformed.
  void take_message(std::string_view bytes);

 private:
  // A ticket stands in for the caller of a request, so that the request gets exactly one reply even
  // if its world stops or its node dies.
  struct Ticket {
    explicit Ticket(net::EventLoop& loop) : deadline(loop) {}

    // If another node asked, this is a ticket of that node.
    Caller caller;
    std::string node;
    std::string world;
    net::Timer deadline;
    // A reader of outcomes takes `most` in all and `share` from each node, and gathers them here.
    std::size_t most = 0;
    std::size_t share = 0;
    bool has_read_here = false;
    OutcomeList gathered;
  };
  // This is what goes from node to node.
  struct Message {
    std::string from;
    SessionId ticket = 0;
    std::string world;
    // It holds one of these three.
    std::string request;
    std::string reply;
    std::vector<store::Outcome> outcomes;
    MOBMIND_FIELDS(from, ticket, world, request, reply, outcomes)
  };

  std::optional<Refused> route(SessionId id, Request& request);
  SessionId open_ticket(const Caller& caller, const std::string& node, const std::string& world);
  void finish(SessionId id, Reply reply);
  void fail_tickets_for(const std::string& world);
  void send(const std::string& node, Message message);
  std::optional<Refused> run_commands(const Caller& caller, WorldStream& world,
                                      request::RunCommands& run);
  std::optional<Refused> kick(const Caller& caller, WorldStream& world, EntityId player);
  std::optional<Refused> read_outcomes(SessionId id, const request::ReadOutcomes& read);
  void serve_readers();
  void serve_reader(SessionId id);
  void gather(SessionId id, std::vector<store::Outcome> outcomes);
  void finish_reading_after(SessionId id, double seconds);

  NetworkContext& context_;
  WorldRegistry& worlds_;
  Placement& placement_;
  TransferRouter& transfers_;
  // Their ids have the top bit set, which no session's has.
  std::map<SessionId, Ticket> tickets_;
  SessionId last_ticket_;
};

}  // namespace mobmind::runtime
