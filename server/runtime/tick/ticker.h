#pragma once

// The ticker is the tick threads. Whichever is free gives a turn to the world that has waited
// longest: its tasks, its tick, and some of its queries. None ever waits for the network. Any
// thread may call these functions, which for one world take effect in order.

#include <condition_variable>
#include <functional>
#include <set>
#include <thread>

#include "runtime/tick/paced_world.h"

namespace mobmind::runtime {

class Ticker {
 public:
  // Any tick thread may call these.
  struct Hooks {
    std::function<void(std::vector<Output>)> deliver;
    // It takes a world that has been removed, whose destruction may be slow.
    std::function<void(std::shared_ptr<RunningWorld>)> dispose;
    // While it says no, every world stands still.
    std::function<bool(Clock::time_point)> may_tick;
  };
  // The world is null if it has failed.
  using LastVisit = std::function<void(RunningWorld*)>;

  Ticker(const Context& context, const Workers& workers, Hooks hooks);
  ~Ticker() { stop(); }
  void stop();

  void add(std::shared_ptr<RunningWorld> world);
  // `last_visit` is called after its last tick, before it is disposed of.
  void remove(
      Epoch world, LastVisit last_visit = [](RunningWorld*) {});

  // These do nothing if the world has gone.
  void push(Epoch world, std::vector<Input> inputs);
  void step(Epoch world, const Caller& caller, const request::Step& step);
  void set_paused(Epoch world, const Caller& caller, bool paused);
  void ask(Query query);
  // It drops those of a session that has ended, so that reconnecting cannot pile them up.
  void drop_queries(Epoch world, SessionId session);
  void acknowledge(Epoch world, std::vector<std::uint64_t> outcomes);
  void end(Epoch world);
  // A stepped world's backlog has shrunk.
  void wake(Epoch world);
  // A visitor runs between two ticks.
  void visit(Epoch world, std::function<void(RunningWorld&)> visitor);
  // This makes every world wait for the longest tick that is under way, so it is for rare work.
  void visit_all(std::function<void(const std::vector<RunningWorld*>&)> visitor);

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Task = std::function<void(PacedWorld&)>;

  struct Entry {
    Entry(const Context& context, std::shared_ptr<RunningWorld> running)
        : epoch(running->info().epoch), world(context, std::move(running)) {}

    const Epoch epoch;
    // These three belong to the thread that has taken the entry.
    PacedWorld world;
    std::vector<Task> taken_tasks;
    bool has_failed = false;

    // The rest needs the lock.
    std::vector<Task> tasks;
    LastVisit last_visit;
    Clock::time_point next_turn;
    std::uint32_t overload = 0;
    bool is_taken = false;
    bool is_urgent = false;
  };

  void post(Epoch world, Task task, bool is_urgent = true);
  void run();
  bool may_tick();
  void attempt(Entry& entry, const std::function<void()>& work);
  void run_tasks(Entry& entry);
  void note_skips(std::uint64_t ticks);

  // These are called with the lock.
  void schedule(Entry& entry, Clock::time_point time);
  void hurry(Entry& entry);
  void take(Entry& entry);
  void give_turn(Entry& entry, Lock& lock);
  void visit_all_now(Lock& lock);
  void give_back(Entry& entry, Clock::time_point next_turn, Lock& lock);
  void note_overload(Entry& entry, std::uint32_t level);

  Context context_;
  Hooks hooks_;
  std::atomic<bool> could_tick_ = true;

  std::mutex mutex_;
  std::condition_variable woken_;
  std::map<Epoch, Entry> entries_;
  // It lists every entry that is not taken, by its next turn.
  std::set<std::pair<Clock::time_point, Epoch>> agenda_;
  std::deque<std::function<void(const std::vector<RunningWorld*>&)>> visitors_of_all_;
  std::size_t busy_threads_ = 0;
  std::array<std::size_t, command::kMaxOverload + 1> worlds_by_overload_{};
  std::uint64_t skips_to_log_ = 0;
  Clock::time_point last_skip_log_;
  bool stopping_ = false;

  std::vector<std::thread> threads_;
};

}  // namespace mobmind::runtime
