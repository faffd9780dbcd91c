#include "runtime/worlds/request_router.h"

#include <fmt/core.h>

#include "cluster/registry.h"
#include "content/schema/script.h"
#include "core/named.h"
#include "core/text.h"
#include "runtime/worlds/area_query.h"

namespace mobmind::runtime {

namespace {

constexpr SessionId kTicketBit = SessionId{1} << 63;
// A broker takes messages of up to twice this size.
constexpr std::size_t kMostRelayedBytes = std::size_t{512} << 10;
constexpr float kLongestOutcomeWait = 60;
constexpr std::size_t kMostOutcomesAtOnce = 1024;
// Once one node has outcomes for a reader, the others get this many seconds to add theirs.
constexpr double kGathering = 0.03;

}  // namespace

RequestRouter::RequestRouter(NetworkContext& context, WorldRegistry& worlds, Placement& placement,
                             TransferRouter& transfers)
    : context_(context),
      worlds_(worlds),
      placement_(placement),
      transfers_(transfers),
      // A late answer to an earlier process of this node must match no ticket.
      last_ticket_(kTicketBit | cluster::random_id()) {
  worlds.outcomes.on_release = [this] { serve_readers(); };
  worlds.on_closed = [this](const std::string& world) { fail_tickets_for(world); };
  placement.on_request = [this](std::string_view bytes) { take_message(bytes); };
}

std::optional<Refused> RequestRouter::ask_joined(const Caller& caller, WorldStream& world,
                                                 RequestBody& body, bool is_scoped) {
  const Epoch epoch = world.info.epoch;
  if (const auto* move = std::get_if<request::MoveMob>(&body)) {
    if (world.is_replay) return Refused{WireRefusal::forbidden, "move_mob: the world is a replay"};
    return transfers_.move(world.info.name, caller, *move);
  }
  if (auto* run = std::get_if<request::RunCommands>(&body))
    return run_commands(caller, world, *run);
  if (const auto* out = std::get_if<request::Kick>(&body)) return kick(caller, world, out->player);
  if (const auto* step = std::get_if<request::Step>(&body)) {
    context_.ticker.step(epoch, caller, *step);
  } else if (const auto* pause = std::get_if<request::SetPaused>(&body)) {
    context_.ticker.set_paused(epoch, caller, pause->paused);
  } else if (const auto* area = std::get_if<request::Area>(&body)) {
    auto found = find_in_area(world.replicator, world.info.tick_rate, *area);
    if (const auto* refused = std::get_if<Refused>(&found)) return *refused;
    context_.ticker.ask({epoch, caller, *area, is_scoped, std::get<AreaAnswer>(std::move(found))});
  } else {
    context_.ticker.ask({epoch, caller, std::move(body), is_scoped});
  }
  return std::nullopt;
}

std::optional<Refused> RequestRouter::run_commands(const Caller& caller, WorldStream& world,
                                                   request::RunCommands& run) {
  if (world.is_replay)
    return Refused{WireRefusal::forbidden, "run_commands: the world is a replay"};
  try {
    if (!run.script.empty()) run.commands.push_back(content::parse_command(run.script));
  } catch (const InputError& error) {
    return Refused{WireRefusal::bad_value, error.what()};
  }
  return world.hosts.run(caller, run);
}

std::optional<Refused> RequestRouter::kick(const Caller& caller, WorldStream& world,
                                           EntityId player) {
  if (world.is_replay) return Refused{WireRefusal::forbidden, "kick: the world is a replay"};
  bool is_known = world.replicator.has_player(player);
  if (is_known) context_.ticker.push(world.info.epoch, {Input{.what = command::Remove{player}}});
  for (Client* client : std::set<Client*>(world.clients)) {
    if (player == kNoEntity || client->scope_player() != player) continue;
    client->close(CloseReason::forbidden, "a host has kicked the player");
    is_known = true;
  }
  if (!is_known) {
    return Refused{WireRefusal::unknown_id,
                   fmt::format("kick.player: there is no player {}", player)};
  }
  context_.send_reply({caller.session, {.id = caller.request, .tick = world.info.tick}});
  return std::nullopt;
}

std::optional<Refused> RequestRouter::ask(const Caller& caller, Request& request) {
  // A reload answers without fail, and may take longer than any ticket lasts.
  if (request.world.empty() &&
      std::holds_alternative<request::Reload>(std::get<RequestBody>(request.body))) {
    worlds_.reload(caller);
    return std::nullopt;
  }
  const SessionId id = open_ticket(caller, "", request.world);
  std::optional<Refused> refused = route(id, request);
  if (refused) tickets_.erase(id);
  return refused;
}

std::optional<Refused> RequestRouter::route(SessionId id, Request& request) {
  auto& body = std::get<RequestBody>(request.body);
  const Caller caller{id, request.id};
  // A request that has come from another node goes no further.
  const bool may_relay = tickets_.at(id).node.empty();
  const Message relayed{.ticket = id, .world = request.world, .request = std::move(request.frame)};
  const auto tell_all_nodes = [&] {
    if (!may_relay) return;
    for (const std::string& node : placement_.other_nodes()) send(node, relayed);
  };
  if (const auto* read = std::get_if<request::ReadOutcomes>(&body)) {
    std::optional<Refused> refused = read_outcomes(id, *read);
    if (!refused) tell_all_nodes();
    return refused;
  }
  if (const auto* done = std::get_if<request::AcknowledgeOutcomes>(&body)) {
    for (auto& [epoch, numbers] : worlds_.outcomes.remove(request.world, done->ids)) {
      context_.ticker.acknowledge(epoch, std::move(numbers));
    }
    tell_all_nodes();
    finish(id, {.id = request.id});
    return std::nullopt;
  }

  WorldStream* world = worlds_.find_world(request.world);
  if (world == nullptr || world->is_leaving) {
    const std::variant<Refused, std::string> node = placement_.node_of(request.world);
    if (const auto* refused = std::get_if<Refused>(&node)) return *refused;
    if (!may_relay) return Refused{WireRefusal::not_ready, "the world has moved to another node"};
    if (relayed.request.size() > kMostRelayedBytes) {
      return Refused{
          WireRefusal::limit,
          fmt::format("a request for another node takes at most {} bytes", kMostRelayedBytes)};
    }
    tickets_.at(id).world.clear();
    send(std::get<std::string>(node), relayed);
    return std::nullopt;
  }
  if (world->info.ending) {
    return Refused{WireRefusal::unknown_name,
                   "world " + quote(request.world) + " has been destroyed"};
  }
  if (std::holds_alternative<request::DestroyWorld>(body)) {
    worlds_.end_world(*world, caller);
  } else if (std::holds_alternative<request::Reload>(body)) {
    worlds_.reload(caller);
  } else {
    return ask_joined(caller, *world, body, false);
  }
  return std::nullopt;
}

SessionId RequestRouter::open_ticket(const Caller& caller, const std::string& node,
                                     const std::string& world) {
  const SessionId id = ++last_ticket_;
  Ticket& ticket = tickets_.try_emplace(id, context_.loop).first->second;
  ticket.caller = caller;
  ticket.node = node;
  ticket.world = world;
  ticket.deadline.after(duration_of(context_.settings.heartbeat_timeout), [this, id, caller] {
    finish(id, {caller.request, WireRefusal::not_ready,
                "the world has not answered in time, and may or may not have done it"});
  });
  return id;
}

bool RequestRouter::take_reply(AddressedReply& answer) {
  if ((answer.session & kTicketBit) == 0) return false;
  finish(answer.session, std::move(answer.reply));
  return true;
}

void RequestRouter::finish(SessionId id, Reply reply) {
  const auto entry = tickets_.extract(id);
  if (!entry) return;
  const Ticket& ticket = entry.mapped();
  if (ticket.node.empty()) return context_.send_reply({ticket.caller.session, std::move(reply)});
  const Bytes frame = encode(std::move(reply));
  send(ticket.node, {.ticket = ticket.caller.session, .reply = {frame.begin(), frame.end()}});
}

void RequestRouter::fail_tickets_for(const std::string& world) {
  std::vector<Caller> failed;
  for (const auto& [id, ticket] : tickets_) {
    if (ticket.world == world && ticket.share == 0) failed.push_back({id, ticket.caller.request});
  }
  for (const auto& [id, request] : failed) {
    finish(id, {request, WireRefusal::not_ready,
                "the world has stopped here, and may or may not have done it"});
  }
}

void RequestRouter::send(const std::string& node, Message message) {
  message.from = context_.settings.cluster.node;
  placement_.send_request(node, encode_named(message));
}

void RequestRouter::take_message(std::string_view bytes) {
  auto message = decode_named<Message>(bytes);
  if (!message.outcomes.empty()) return gather(message.ticket, std::move(message.outcomes));
  if (!message.reply.empty()) return finish(message.ticket, {.relayed = std::move(message.reply)});
  ClientMessage decoded = decode(
      {reinterpret_cast<const std::uint8_t*>(message.request.data()), message.request.size()});
  auto* request = std::get_if<Request>(&decoded);
  if (request == nullptr) throw InputError("it holds no request");
  request->world = message.world;
  const SessionId id = open_ticket({message.ticket, request->id}, message.from, message.world);
  // A node of an earlier release may not know the request.
  const auto* unknown = std::get_if<Refused>(&request->body);
  if (std::optional<Refused> refused = unknown != nullptr ? *unknown : route(id, *request)) {
    finish(id, {request->id, refused->refusal, std::move(refused->message)});
  }
}

std::optional<Refused> RequestRouter::read_outcomes(SessionId id,
                                                    const request::ReadOutcomes& read) {
  Ticket& ticket = tickets_.at(id);
  if (!context_.settings.outcomes && worlds_.outcomes.is_empty() && ticket.node.empty()) {
    return Refused{WireRefusal::unsupported, "read_outcomes: the server runs without --outcomes"};
  }
  if (read.wait < 0 || read.wait > kLongestOutcomeWait) {
    return Refused{WireRefusal::bad_value,
                   fmt::format("read_outcomes.wait: must be from 0 to {}", kLongestOutcomeWait)};
  }
  if (read.most == 0 || read.most > kMostOutcomesAtOnce) {
    return Refused{WireRefusal::bad_value,
                   fmt::format("read_outcomes.most: must be from 1 to {}", kMostOutcomesAtOnce)};
  }
  ticket.most = read.most;
  ticket.share = std::max<std::size_t>(read.most / (placement_.other_nodes().size() + 1), 1);
  finish_reading_after(id, std::max<double>(read.wait, kGathering));
  serve_reader(id);
  return std::nullopt;
}

void RequestRouter::finish_reading_after(SessionId id, double seconds) {
  tickets_.at(id).deadline.after(duration_of(seconds), [this, id] {
    Ticket& ticket = tickets_.at(id);
    if (ticket.node.empty()) {
      finish(id, {.id = ticket.caller.request, .body = std::move(ticket.gathered)});
    } else {
      tickets_.erase(id);
    }
  });
}

void RequestRouter::serve_readers() {
  std::vector<SessionId> readers;
  for (const auto& [id, ticket] : tickets_) {
    if (ticket.share > 0 && !ticket.has_read_here) readers.push_back(id);
  }
  for (const SessionId id : readers) serve_reader(id);
}

void RequestRouter::serve_reader(SessionId id) {
  Ticket& ticket = tickets_.at(id);
  std::vector<store::Outcome> outcomes = worlds_.outcomes.read(ticket.world, ticket.share);
  if (outcomes.empty()) return;
  ticket.has_read_here = true;
  if (ticket.node.empty()) return gather(id, std::move(outcomes));
  send(ticket.node, {.ticket = ticket.caller.session, .outcomes = std::move(outcomes)});
  tickets_.erase(id);
}

void RequestRouter::gather(SessionId id, std::vector<store::Outcome> outcomes) {
  const auto found = tickets_.find(id);
  if (found == tickets_.end()) return;
  std::vector<store::Outcome>& gathered = found->second.gathered.outcomes;
  if (gathered.empty())
    finish_reading_after(id, context_.settings.cluster.is_on() ? kGathering : 0);
  outcomes.resize(std::min(outcomes.size(), found->second.most - gathered.size()));
  std::ranges::move(outcomes, std::back_inserter(gathered));
}

}  // namespace mobmind::runtime
