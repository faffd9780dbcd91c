#include "runtime/transfer/transfer_router.h"

#include <fmt/core.h>

#include "core/input_error.h"
#include "core/named.h"
#include "core/text.h"
#include "runtime/worlds/cluster_placement.h"
#include "runtime/worlds/hub.h"

namespace mobmind::runtime {

namespace {

constexpr std::size_t kMostMoves = 4096;
constexpr std::chrono::milliseconds kLookInterval{100};
constexpr std::chrono::seconds kResendInterval{1};

// What goes from node to node.
struct NodeMessage {
  std::string world;
  store::MoveStep step;
  MOBMIND_FIELDS(world, step)
};

std::string no_such_world(const std::string& name) {
  return "move_mob.world: there is no world " + quote(name);
}

}  // namespace

std::optional<Refused> TransferRouter::move(WorldStream& from, const Caller& caller,
                                            const request::MoveMob& wanted) {
  if (wanted.world.empty() || wanted.world == from.info.name) {
    return Refused{WireRefusal::bad_value, "move_mob.world: must name another world"};
  }
  if (is_server_id(wanted.id)) {
    return Refused{WireRefusal::bad_value, "move_mob.id: is in the server's range"};
  }
  if (is_missing(wanted.world, Clock::now())) {
    return Refused{WireRefusal::unknown_name, no_such_world(wanted.world)};
  }
  if (std::max(from.mailbox.callers.size(), from.mailbox.sent.size()) >= kMostMoves) {
    return Refused{WireRefusal::busy,
                   fmt::format("move_mob: {} mobs of this world are on their way", kMostMoves)};
  }
  const store::MobTransfer transfer{
      .move = random_(),
      .from = from.info.name,
      .to = wanted.world,
      .arrival = {.id = wanted.id, .at = wanted.at, .yaw = wanted.yaw},
      .mob = wanted.mob};
  from.mailbox.callers[transfer.move] = caller;
  hub_.ticker().push(from.info.epoch, {input_of({.depart = transfer})});
  return std::nullopt;
}

void TransferRouter::resume(WorldStream& channel, const std::vector<store::MobTransfer>& departed) {
  dispatch(channel, {.departed = departed});
}

void TransferRouter::take_news(WorldStream& channel, TransferNews news) {
  for (const store::TransferResult& failure : news.failures) {
    ++hub_.context().stats.refused_moves;
    reply(channel, failure);
  }
  if (news.departed.empty() && news.answers.empty()) return;
  if (channel.recording && channel.info.tick >= channel.mailbox.durable_end) {
    channel.mailbox.held.emplace_back(channel.info.tick, std::move(news));
  } else {
    dispatch(channel, news);
  }
}

void TransferRouter::take_durable(WorldStream& channel, std::uint64_t end_tick) {
  Mailbox& mailbox = channel.mailbox;
  mailbox.durable_end = std::max(mailbox.durable_end, end_tick);
  while (!mailbox.held.empty() && mailbox.held.front().first < mailbox.durable_end) {
    dispatch(channel, mailbox.held.front().second);
    mailbox.held.pop_front();
  }
}

void TransferRouter::dispatch(WorldStream& channel, const TransferNews& news) {
  for (const auto& [world, result] : news.answers) {
    channel.mailbox.arriving.erase(result.move);
    send(world, {.settle = result});
  }
  for (const store::MobTransfer& transfer : news.departed) {
    channel.mailbox.sent[transfer.move] = {transfer, Clock::now()};
  }
  send_due(channel);
}

void TransferRouter::send_due(WorldStream& channel) {
  const Clock::time_point now = Clock::now();
  std::vector<store::TransferResult> unknown;
  for (auto& [move, sent] : channel.mailbox.sent) {
    if (is_missing(sent.transfer.to, sent.since)) {
      unknown.push_back(
          refusal_of(move, WireRefusal::unknown_name, no_such_world(sent.transfer.to)));
    } else if (now >= sent.next_try) {
      sent.next_try = now + kResendInterval;
      send(sent.transfer.to, {.arrive = sent.transfer});
    }
  }
  for (const store::TransferResult& result : unknown) deliver(channel, {.settle = result});
  if (!channel.mailbox.sent.empty()) look_again_soon(channel);
}

void TransferRouter::look_again_soon(const WorldStream& channel) {
  const bool is_waiting = !senders_.empty();
  senders_.insert(channel.info.name);
  if (is_waiting) return;
  timer_.after(kLookInterval, [this] {
    for (const std::string& name : std::exchange(senders_, {})) {
      if (WorldStream* sender = hub_.find_world(name)) send_due(*sender);
    }
  });
}

// True only if it is certain, since the mob then comes back.
bool TransferRouter::is_missing(const std::string& world, Clock::time_point since) const {
  if (const ClusterPlacement* member = hub_.member()) return member->is_missing(world, since);
  return hub_.is_ready() && !hub_.knows_world(world);
}

void TransferRouter::send(const std::string& world, const store::MoveStep& step) {
  if (WorldStream* channel = hub_.find_world(world)) {
    deliver(*channel, step);
  } else if (ClusterPlacement* member = hub_.member()) {
    member->send(world, encode_named(NodeMessage{world, step}));
  }
}

void TransferRouter::take_message(std::string_view bytes) {
  try {
    const auto message = decode_named<NodeMessage>(bytes);
    WorldStream* channel = message.world.empty() ? nullptr : hub_.find_world(message.world);
    if (channel != nullptr) deliver(*channel, message.step);
  } catch (const InputError& error) {
    hub_.log_sparingly(fmt::format("a message from another node is malformed: {}", error.what()));
  }
}

// A repeat is dropped here, or it would pile up in a world that is paused.
void TransferRouter::deliver(WorldStream& channel, const store::MoveStep& step) {
  Mailbox& mailbox = channel.mailbox;
  if (step.arrive && mailbox.arriving.insert(step.arrive->move).second) {
    hub_.ticker().push(channel.info.epoch, {input_of({.arrive = step.arrive})});
  } else if (step.settle && mailbox.sent.erase(step.settle->move) > 0) {
    hub_.ticker().push(channel.info.epoch, {input_of({.settle = step.settle})});
    if (step.settle->refusal != 0) return;
    ++hub_.context().stats.moved_mobs;
    reply(channel, *step.settle);
  }
}

void TransferRouter::reply(WorldStream& channel, const store::TransferResult& result) {
  const auto caller = channel.mailbox.callers.extract(result.move);
  if (!caller) return;
  Reply reply{caller.mapped().request, static_cast<WireRefusal>(result.refusal), result.message,
              channel.info.tick};
  if (result.refusal == 0) reply.body = MovedMob{result.id};
  hub_.send_reply({caller.mapped().session, std::move(reply)});
}

}  // namespace mobmind::runtime
