#pragma once

// The router carries mobs and the results of their transfers between worlds, on this node or across
// the cluster. It sends nothing that a crash could undo, and repeats each transfer until it has a
// result. Only the network thread may use it.

#include <random>
#include <set>

#include "net/event_loop.h"
#include "runtime/settings.h"
#include "runtime/stats.h"
#include "runtime/transfer/transfer_log.h"

namespace mobmind::runtime {

class TransferRouter {
 public:
  struct Hooks {
    // It queues a step as an input of a world that runs here.
    std::function<void(Epoch, store::MoveStep)> push;
    std::function<void(SessionId, Reply)> reply;
    // These two are Placement's.
    std::function<bool(const std::string& world, Clock::time_point since)> is_missing;
    std::function<void(const std::string& world, std::string message)> send_away;
  };

  TransferRouter(Stats& stats, net::EventLoop& loop, Hooks hooks)
      : stats_(stats), hooks_(std::move(hooks)), timer_(loop) {}

  // `world` must stay up to date until close(). `departed` are the transfers of its checkpoint.
  void open(const WorldInfo& world, bool is_recorded, std::vector<store::MobTransfer> departed);
  void close(const std::string& world) { mailboxes_.erase(world); }

  // Unless it returns a refusal, the caller will get a reply.
  std::optional<Refused> move(const std::string& from, const Caller& caller,
                              const request::MoveMob& wanted);
  void take_news(const std::string& world, TransferNews news);
  // The world's ticks before this one have been stored.
  void take_durable(const std::string& world, std::uint64_t end_tick);
  // It takes a message from another node. It throws InputError if it is malformed.
  void take_message(std::string_view bytes);

 private:
  struct Sent {
    store::MobTransfer transfer;
    Clock::time_point since;
    Clock::time_point next_try;
  };

  // All of a mailbox can be lost, since the world's TransferLog has what matters.
  struct Mailbox {
    const WorldInfo& world;
    // The ticks before this one are in the archive, or need not be.
    std::uint64_t durable_end = 0;
    // Each of these waits for its tick to be stored.
    std::deque<std::pair<Tick, TransferNews>> held;
    // These have no result yet.
    std::map<store::MoveId, Sent> sent;
    // These have come, and have not been answered.
    std::set<store::MoveId> arriving;
    std::map<store::MoveId, Caller> callers;
  };

  Mailbox* find(const std::string& world);
  void dispatch(Mailbox& mailbox, const TransferNews& news);
  void send_due(Mailbox& mailbox);
  void send(const std::string& world, const store::MoveStep& step);
  void deliver(Mailbox& mailbox, const store::MoveStep& step);
  void reply(Mailbox& mailbox, const store::TransferResult& result);
  void look_again_soon(const Mailbox& mailbox);

  Stats& stats_;
  Hooks hooks_;
  std::mt19937_64 random_{std::uint64_t{std::random_device()()} << 32 | std::random_device()()};
  std::map<std::string, Mailbox> mailboxes_;
  // These worlds have transfers under way.
  std::set<std::string> senders_;
  net::Timer timer_;
};

}  // namespace mobmind::runtime
