#pragma once

// A paced world is a running world with a schedule and an overload level of its own, so that no
// other world's load decides when it ticks. It belongs to one tick thread at a time.

#include "runtime/tick/pacing.h"
#include "runtime/tick/queries.h"

namespace mobmind::runtime {

struct PauseChanged {
  Epoch world = 0;
  bool paused = false;
};

// Something has thrown, and the world has been given up in whatever state that left.
struct WorldFailed {
  Epoch world = 0;
  std::string cause;
};

// This is what a world tells the network thread, in order.
using Output = std::variant<TickOutput, AddressedReply, PauseChanged, OutcomesChanged, WorldFailed>;

class PacedWorld {
 public:
  PacedWorld(const Context& context, std::shared_ptr<RunningWorld> world);
  ~PacedWorld();

  const std::shared_ptr<RunningWorld>& running() const { return world_; }
  std::uint32_t overload() const { return overload_.level(); }

  void step(const Caller& caller, const request::Step& step);
  void set_paused(const Caller& caller, bool paused);
  void ask(Query query);
  void drop_queries(SessionId session);
  void tell(Output output) { outputs_.push_back(std::move(output)); }
  std::vector<Output> take_outputs() { return std::exchange(outputs_, {}); }

  // It runs a tick if one is due or asked for, and returns how many ticks' time it gave up.
  std::uint64_t tick(bool may_tick);
  // It answers for about a millisecond, even when the next tick is already due.
  void answer_queries();
  Clock::time_point next_turn(bool may_tick) const;

 private:
  // These are what the world adds to the server's gauges.
  struct Gauges {
    TickCounts counts;
    std::size_t commands = 0;
    std::size_t frames = 0;
    std::size_t queries = 0;
  };

  Clock::duration period() const;
  bool can_step_on_request() const;
  bool may_answer_queries() const;
  void run_tick();
  void finish_steps();
  void change_pause(bool paused);
  void control_overload(Clock::duration busy);
  void publish(const Gauges& gauges);
  void reply(const Caller& caller, Refused refused = {WireRefusal::none});

  Context context_;
  std::shared_ptr<RunningWorld> world_;
  std::vector<Output> outputs_;

  // This is when its next tick is due, while it keeps time.
  Clock::time_point due_;
  Clock::time_point last_tick_ended_;
  OverloadControl overload_;

  // Sessions take turns, so that one with many queries does not starve the others.
  std::map<SessionId, std::deque<Query>> queries_;
  std::size_t query_count_ = 0;
  SessionId last_asker_ = 0;
  Clock::duration query_time_{};

  Gauges published_;
};

}  // namespace mobmind::runtime
