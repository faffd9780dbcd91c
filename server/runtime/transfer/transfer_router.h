#pragma once

#include <random>
#include <set>

#include "net/event_loop.h"
#include "runtime/tick/running_world.h"

namespace mobmind::runtime {

class Hub;
struct Channel;

// The moves of one world, as the network thread knows them. All of it can be lost: the world's
// Border has what matters.
struct Mailbox {
  struct Sent {
    store::Parcel parcel;
    Clock::time_point since;
    Clock::time_point next_try;
  };

  // The ticks before this one are in the archive.
  std::uint64_t durable_end = 0;
  // Each waits for its tick to be stored.
  std::deque<std::pair<Tick, BorderNews>> held;
  // Those that have no verdict yet.
  std::map<store::MoveId, Sent> sent;
  // Parcels that have come, and have not been answered.
  std::set<store::MoveId> arriving;
  std::map<store::MoveId, Caller> callers;
};

// Carries parcels and verdicts between worlds, on this node or across the cluster. It sends nothing
// that a crash could undo, and sends each parcel until it has a verdict. Only the network thread
// may call it.
class Courier {
 public:
  Courier(Hub& hub, net::EventLoop& loop) : hub_(hub), timer_(loop) {}

  // Unless it returns a refusal, the caller will get a reply.
  std::optional<Refused> move(Channel& from, const Caller& caller, const request::MoveMob& wanted);
  // Of a world that has been recovered.
  void resume(Channel& channel, const std::vector<store::Parcel>& departed);
  void take_news(Channel& channel, BorderNews news);
  // The ticks before this one have been stored.
  void take_durable(Channel& channel, std::uint64_t end_tick);
  // From another node.
  void take_letter(std::string_view bytes);

 private:
  void dispatch(Channel& channel, const BorderNews& news);
  void send_due(Channel& channel);
  void send(const std::string& world, const store::MoveStep& step);
  void deliver(Channel& channel, const store::MoveStep& step);
  bool is_missing(const std::string& world, Clock::time_point since) const;
  void reply(Channel& channel, const store::Verdict& verdict);
  void look_again_soon(const Channel& channel);

  Hub& hub_;
  std::mt19937_64 random_{std::uint64_t{std::random_device()()} << 32 | std::random_device()()};
  // The worlds that have parcels out.
  std::set<std::string> senders_;
  net::Timer timer_;
};

}  // namespace mobmind::runtime
