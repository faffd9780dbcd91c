#pragma once

#include <random>
#include <set>

#include "net/event_loop.h"
#include "runtime/tick/running_world.h"

namespace mobmind::runtime {

class Hub;
struct WorldStream;

// The moves of one world, as the network thread knows them. All of it can be lost: the world's
// TransferLog has what matters.
struct Mailbox {
  struct Sent {
    store::MobTransfer transfer;
    Clock::time_point since;
    Clock::time_point next_try;
  };

  // The ticks before this one are in the archive.
  std::uint64_t durable_end = 0;
  // Each waits for its tick to be stored.
  std::deque<std::pair<Tick, TransferNews>> held;
  // Those that have no result yet.
  std::map<store::MoveId, Sent> sent;
  // Transfers that have come, and have not been answered.
  std::set<store::MoveId> arriving;
  std::map<store::MoveId, Caller> callers;
};

// Carries transfers and results between worlds, on this node or across the cluster. It sends
// nothing that a crash could undo, and sends each transfer until it has a result. Only the network
// thread may call it.
class TransferRouter {
 public:
  TransferRouter(Hub& hub, net::EventLoop& loop) : hub_(hub), timer_(loop) {}

  // Unless it returns a refusal, the caller will get a reply.
  std::optional<Refused> move(WorldStream& from, const Caller& caller,
                              const request::MoveMob& wanted);
  // Of a world that has been recovered.
  void resume(WorldStream& channel, const std::vector<store::MobTransfer>& departed);
  void take_news(WorldStream& channel, TransferNews news);
  // The ticks before this one have been stored.
  void take_durable(WorldStream& channel, std::uint64_t end_tick);
  // From another node.
  void take_message(std::string_view bytes);

 private:
  void dispatch(WorldStream& channel, const TransferNews& news);
  void send_due(WorldStream& channel);
  void send(const std::string& world, const store::MoveStep& step);
  void deliver(WorldStream& channel, const store::MoveStep& step);
  bool is_missing(const std::string& world, Clock::time_point since) const;
  void reply(WorldStream& channel, const store::TransferResult& result);
  void look_again_soon(const WorldStream& channel);

  Hub& hub_;
  std::mt19937_64 random_{std::uint64_t{std::random_device()()} << 32 | std::random_device()()};
  // The worlds that have transfers out.
  std::set<std::string> senders_;
  net::Timer timer_;
};

}  // namespace mobmind::runtime
