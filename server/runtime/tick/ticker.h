#pragma once

// The ticker is the tick thread. It steps the worlds that are due, side by side, and answers
// queries in between. It never waits for the network. Any thread may call its functions, which take
// effect in order.

#include <condition_variable>
#include <functional>
#include <thread>

#include "runtime/tick/pacing.h"
#include "runtime/tick/queries.h"

namespace mobmind::runtime {

struct PauseChanged {
  Epoch world = 0;
  bool paused = false;
};

// This is what the tick thread tells the network thread, in order.
using Output = std::variant<TickOutput, AddressedReply, PauseChanged, OutcomesChanged>;

class Ticker {
 public:
  struct Hooks {
    std::function<void(std::vector<Output>)> deliver;
    // It takes a world that has been removed, whose destruction may be slow.
    std::function<void(std::shared_ptr<RunningWorld>)> dispose;
    // While it says no, every world stands still.
    std::function<bool(Clock::time_point)> may_tick;
  };

  Ticker(const Context& context, const Workers& workers, Hooks hooks);
  ~Ticker() { stop(); }
  void stop();

  void add(std::shared_ptr<RunningWorld> world);
  // `last_visit` is called after its last tick, before it is disposed of.
  void remove(Epoch world, std::function<void(RunningWorld&)> last_visit = {});

  // These do nothing if the world has gone.
  void push(Epoch world, std::vector<Input> inputs);
  void step(Epoch world, const Caller& caller, const request::Step& step);
  void set_paused(Epoch world, const Caller& caller, bool paused);
  void ask(Query query);
  void acknowledge(Epoch world, std::vector<std::uint64_t> outcomes);
  void end(Epoch world);
  // A visitor runs between two ticks.
  void visit_all(std::function<void(const std::vector<RunningWorld*>&)> visitor);
  void visit(Epoch world, std::function<void(RunningWorld&)> visitor);

  // It drops those of a session that has ended, so that reconnecting cannot pile them up.
  void drop_queries(SessionId session);
  // A stepped world's backlog has shrunk.
  void wake();

 private:
  void post(std::function<void()> task, bool urgent = true);
  void run();
  bool run_posted_tasks();
  void change_pause(RunningWorld& world, bool paused);
  void finish_steps(RunningWorld& world);
  bool can_step_on_request(const RunningWorld& world) const;
  void run_due_worlds();
  void keep_time(RunningWorld& world, Clock::time_point now);
  void control_overload(Clock::duration busy);
  void answer_queries();
  bool may_answer_queries() const;
  void publish_gauges();
  void plan_next_round();
  void reply(const RunningWorld& world, const Caller& caller,
             Refused refused = {WireRefusal::none});
  void flush();

  Context context_;
  const Workers& workers_;
  Hooks hooks_;

  std::mutex mutex_;
  std::condition_variable woken_;
  std::vector<std::function<void()>> tasks_;
  bool urgent_ = false;
  bool stopping_ = false;

  // The rest is the tick thread's own.
  std::map<Epoch, std::shared_ptr<RunningWorld>> worlds_;
  std::vector<Output> outputs_;
  // This is the due time of the earliest of the worlds that keep time.
  std::optional<Clock::time_point> next_due_;
  bool has_step_ready_ = false;
  bool may_tick_ = true;
  // Sessions take turns, so that one with many queries does not starve the others.
  std::map<SessionId, std::deque<Query>> queries_;
  SessionId last_asker_ = 0;
  Clock::duration query_time_{};
  OverloadControl overload_;
  std::uint64_t skips_to_log_ = 0;
  Clock::time_point last_skip_log_;

  std::thread thread_;
};

}  // namespace mobmind::runtime
