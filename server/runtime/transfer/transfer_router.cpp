#include "runtime/transfer/transfer_router.h"

#include <fmt/core.h>

#include "core/named.h"
#include "core/text.h"

namespace mobmind::runtime {

namespace {

constexpr std::size_t kMostMoves = 4096;
constexpr std::chrono::milliseconds kLookInterval{100};
constexpr std::chrono::seconds kResendInterval{1};

// This is what goes from node to node.
struct NodeMessage {
  std::string world;
  store::MoveStep step;
  MOBMIND_FIELDS(world, step)
};

std::string no_such_world(const std::string& name) {
  return "move_mob.world: there is no world " + quote(name);
}

}  // namespace

void TransferRouter::open(const WorldInfo& world, bool is_recorded,
                          std::vector<store::MobTransfer> departed) {
  const Mailbox empty{world, is_recorded ? 0 : std::numeric_limits<std::uint64_t>::max()};
  dispatch(mailboxes_.emplace(world.name, empty).first->second, {.departed = std::move(departed)});
}

TransferRouter::Mailbox* TransferRouter::find(const std::string& world) {
  const auto found = mailboxes_.find(world);
  return found != mailboxes_.end() ? &found->second : nullptr;
}

std::optional<Refused> TransferRouter::move(const std::string& from, const Caller& caller,
                                            const request::MoveMob& wanted) {
  Mailbox& mailbox = mailboxes_.at(from);
  if (wanted.world.empty() || wanted.world == from) {
    return Refused{WireRefusal::bad_value, "move_mob.world: must name another world"};
  }
  if (is_server_id(wanted.id)) {
    return Refused{WireRefusal::bad_value, "move_mob.id: is in the server's range"};
  }
  if (hooks_.is_missing(wanted.world, Clock::now())) {
    return Refused{WireRefusal::unknown_name, no_such_world(wanted.world)};
  }
  if (std::max(mailbox.callers.size(), mailbox.sent.size()) >= kMostMoves) {
    return Refused{WireRefusal::busy,
                   fmt::format("move_mob: {} mobs of this world are on their way", kMostMoves)};
  }
  const store::MobTransfer transfer{
      .move = random_(),
      .from = from,
      .to = wanted.world,
      .arrival = {.id = wanted.id, .at = wanted.at, .yaw = wanted.yaw},
      .mob = wanted.mob};
  mailbox.callers[transfer.move] = caller;
  hooks_.push(mailbox.world.epoch, {.depart = transfer});
  return std::nullopt;
}

void TransferRouter::take_news(const std::string& world, TransferNews news) {
  for (const store::TransferResult& failure : news.failures) {
    ++stats_.refused_moves;
    if (Mailbox* mailbox = find(world)) reply(*mailbox, failure);
  }
  Mailbox* mailbox = news.departed.empty() && news.answers.empty() ? nullptr : find(world);
  if (mailbox == nullptr) return;
  mailbox->held.emplace_back(mailbox->world.tick, std::move(news));
  take_durable(world, mailbox->durable_end);
}

void TransferRouter::take_durable(const std::string& world, std::uint64_t end_tick) {
  Mailbox& mailbox = mailboxes_.at(world);
  mailbox.durable_end = std::max(mailbox.durable_end, end_tick);
  while (!mailbox.held.empty() && mailbox.held.front().first < mailbox.durable_end) {
    dispatch(mailbox, mailbox.held.front().second);
    mailbox.held.pop_front();
  }
}

void TransferRouter::dispatch(Mailbox& mailbox, const TransferNews& news) {
  for (const auto& [world, result] : news.answers) {
    mailbox.arriving.erase(result.move);
    send(world, {.settle = result});
  }
  for (const store::MobTransfer& transfer : news.departed) {
    mailbox.sent[transfer.move] = {transfer, Clock::now()};
  }
  send_due(mailbox);
}

void TransferRouter::send_due(Mailbox& mailbox) {
  const Clock::time_point now = Clock::now();
  std::vector<store::TransferResult> unknown;
  for (auto& [move, sent] : mailbox.sent) {
    if (hooks_.is_missing(sent.transfer.to, sent.since)) {
      unknown.push_back(
          refusal_of(move, WireRefusal::unknown_name, no_such_world(sent.transfer.to)));
    } else if (now >= sent.next_try) {
      sent.next_try = now + kResendInterval;
      send(sent.transfer.to, {.arrive = sent.transfer});
    }
  }
  for (const store::TransferResult& result : unknown) deliver(mailbox, {.settle = result});
  if (!mailbox.sent.empty()) look_again_soon(mailbox);
}

void TransferRouter::look_again_soon(const Mailbox& mailbox) {
  const bool is_waiting = !senders_.empty();
  senders_.insert(mailbox.world.name);
  if (is_waiting) return;
  timer_.after(kLookInterval, [this] {
    for (const std::string& name : std::exchange(senders_, {})) {
      if (Mailbox* sender = find(name)) send_due(*sender);
    }
  });
}

void TransferRouter::send(const std::string& world, const store::MoveStep& step) {
  if (Mailbox* mailbox = find(world)) return deliver(*mailbox, step);
  hooks_.send_away(world, encode_named(NodeMessage{world, step}));
}

void TransferRouter::take_message(std::string_view bytes) {
  const auto message = decode_named<NodeMessage>(bytes);
  if (Mailbox* mailbox = find(message.world)) deliver(*mailbox, message.step);
}

// A repeat is dropped here, or it would pile up in a world that is paused.
void TransferRouter::deliver(Mailbox& mailbox, const store::MoveStep& step) {
  if (step.arrive && mailbox.arriving.insert(step.arrive->move).second) {
    hooks_.push(mailbox.world.epoch, {.arrive = step.arrive});
  } else if (step.settle && mailbox.sent.erase(step.settle->move) > 0) {
    hooks_.push(mailbox.world.epoch, {.settle = step.settle});
    if (step.settle->refusal != 0) return;
    ++stats_.moved_mobs;
    reply(mailbox, *step.settle);
  }
}

void TransferRouter::reply(Mailbox& mailbox, const store::TransferResult& result) {
  const auto caller = mailbox.callers.extract(result.move);
  if (!caller) return;
  Reply reply{caller.mapped().request, static_cast<WireRefusal>(result.refusal), result.message,
              mailbox.world.tick};
  if (result.refusal == 0) reply.body = MovedMob{result.id};
  hooks_.reply(caller.mapped().session, std::move(reply));
}

}  // namespace mobmind::runtime
